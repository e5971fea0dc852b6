"""Checks a stored split against its name: the manifest's checksum only says that the two were changed together."""

import hashlib
import re

import msgspec
import pyarrow

from unified_factuality.errors import UserError
from unified_factuality.schema.records import Document, Split
from unified_factuality.store.manifest import PARQUET, shard_path
from unified_factuality.store.reading import Store


def verified(store: Store, config: str, split: Split) -> list[Document]:
    """The rows of a split, if they are the ones that the conversion wrote."""
    shard, hint = store.info(config).shards[split], f"Convert {config} again to repair it."
    try:
        documents = list(store.stream(config, split))
    except (pyarrow.ArrowException, msgspec.ValidationError, LookupError, TypeError) as error:
        raise UserError(f"the file does not hold documents: {error}", store.folder / shard.path, hint=hint) from error
    digest = hashlib.sha256(msgspec.json.Encoder().encode_lines(documents)).hexdigest()
    if shard.path != shard_path(config, split, digest) or len(documents) != shard.documents:
        raise UserError(f"the rows are not those written for {config}", store.folder / shard.path, hint=hint)
    return documents


def files_named_by(card: str) -> set[str]:
    """The Parquet files in a card's header: those that `datasets` loads."""
    header = card.partition("\n---")[0]
    return {match[1] for match in re.finditer(rf"^ +path: ({PARQUET})$", header, re.MULTILINE)}
