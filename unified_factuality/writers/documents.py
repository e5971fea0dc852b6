"""JSON Lines in our own schema, which holds everything."""

from collections.abc import Sequence

import msgspec

from unified_factuality.schema.recipes import ExportedDocument, Licence, Origin, known_configs
from unified_factuality.schema.records import Document


def origin_of(config: str, licence: Licence, sample: bool) -> Origin | None:
    """What a reader could not tell from the name of the config. None for most real corpora."""
    is_ours = config in known_configs() and known_configs()[config].licence.terms == licence.terms
    origin = Origin(Licence() if is_ours else licence, sample)
    return None if origin == Origin() else origin


def jsonl_bytes(documents: Sequence[Document], origin: Origin | None = None) -> bytes:
    """Every line holds the `origin`, so that it survives when the file is cut or shuffled."""
    if origin:
        documents = [ExportedDocument(**msgspec.structs.asdict(document), origin=origin) for document in documents]
    lines = msgspec.json.Encoder().encode_lines(documents)
    for separator in "\x85\u2028\u2029":  # JSON allows them bare, but `str.splitlines` cuts there
        lines = lines.replace(separator.encode(), rb"\u%04x" % ord(separator))
    return lines
