"""Opens a store, and reads its documents."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.schema.recipes import how_to_get
from unified_factuality.schema.records import Document, Split, split_named
from unified_factuality.schema.versions import digest_line
from unified_factuality.store import card, manifest
from unified_factuality.store.manifest import Shard, Stored
from unified_factuality.text.fingerprints import short_hash

Folder = str | os.PathLike[str] | None


class Store:
    """The dataset folder: the one given, else `$UF_DATA`, else `./unified_factuality`. `configs` lists its content."""

    def __init__(self, folder: Folder = None) -> None:
        self.folder = Path(folder or os.environ.get("UF_DATA") or "unified_factuality").expanduser()

    def card_text(self) -> str | None:
        path = self.folder / manifest.CARD
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else None

    def committed_pending(self) -> bytes | None:
        # A conversion commits by renaming the card. If it was killed just then, its manifest is still pending.
        try:
            content = (self.folder / manifest.PENDING).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return content if card.manifest_named_by(self.card_text() or "") == short_hash(content) else None

    @cached_property
    def configs(self) -> dict[str, Stored]:
        """What has been converted; empty where there is no store yet."""
        path = self.folder / manifest.MANIFEST
        if (content := self.committed_pending()) is not None:
            return manifest.decode(content, path)
        if path.exists():
            return manifest.decode(path.read_bytes(), path)
        if card.manifest_named_by(self.card_text() or "") and not path.exists() and not self.committed_pending():
            hint = "Restore it from a copy, or convert your corpora again into a new folder (-o)."
            raise UserError("the store's manifest is missing", path, hint=hint)
        return {}

    def info(self, config: str) -> Stored:
        """A config's recipe, digest and counts."""
        if config not in self.configs:
            raise UserError(f"the store has no config {config!r}", self.folder, hint=how_to_get(config))
        return self.configs[config]

    def is_intact(self, shard: Shard) -> bool:
        if not (path := self.folder / shard.path).is_file():
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == shard.sha256

    def path(self, config: str, split: Split) -> Path:
        """A split's Parquet file, once its checksum holds."""
        shards = self.info(config).shards
        if split not in shards:
            raise UserError(f"{config} has no split {split!r}; it has {', '.join(shards)}", self.folder)
        path = self.folder / shards[split].path
        if not self.is_intact(shards[split]):
            cause = "damaged: its checksum is not the manifest's" if path.exists() else "missing"
            raise UserError(f"the Parquet file is {cause}", path, hint=f"Convert {config} again to repair it.")
        return path

    def stream(self, config: str, split: Split) -> Iterator[Document]:
        """A split's documents, a few at a time."""
        from unified_factuality.store import parquet

        return parquet.read(self.path(config, split))

    def splits(self, config: str) -> dict[Split, list[Document]]:
        """A config's documents by split."""
        return {split: list(self.stream(config, split)) for split in self.info(config).shards}

    def documents(self, config: str) -> list[Document]:
        """The documents of all a config's splits."""
        return [document for split in self.info(config).shards for document in self.stream(config, split)]


def verified(store: Store, config: str, split: Split) -> Iterator[Document]:
    """The rows of a split. After the last, raises unless they are the ones that the conversion wrote.

    The manifest's checksum would only say that the file and the manifest were changed together.
    """
    import pyarrow

    shard, hint = store.info(config).shards[split], f"Convert {config} again to repair it."
    digest, count = hashlib.sha256(), 0
    try:
        for document in store.stream(config, split):
            digest.update(digest_line(document))
            count += 1
            yield document
    except (pyarrow.ArrowException, msgspec.ValidationError, LookupError, TypeError) as error:
        raise UserError(f"the file does not hold documents: {error}", store.folder / shard.path, hint=hint) from error
    if (
        shard.path != manifest.shard_path(config, split, digest.hexdigest(), shard.format_version)
        or count != shard.documents
    ):
        raise UserError(f"the rows are not those written for {config}", store.folder / shard.path, hint=hint)


def chosen_configs(store: Store, names: str | Iterable[str] = ()) -> list[str]:
    """The configs that a user named, else all."""
    configs = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    for config in configs:
        store.info(config)
    if not store.configs:
        hint = "Convert a corpus first (uf-convert --download meantime), or name the store with --data."
        raise UserError("there is no store here", store.folder, hint=hint)
    return configs or list(store.configs)


def chosen_splits(store: Store, config: str, split: str | None = None) -> list[Split]:
    """The split that a user named, else all."""
    return [split_named(split)] if split else list(store.info(config).shards)
