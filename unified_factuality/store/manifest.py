"""What a store holds: its format version and, per config, files, input hashes and counts."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from unified_factuality.errors import UserError
from unified_factuality.schema.recipes import CorpusRecipe, Name
from unified_factuality.schema.records import Split
from unified_factuality.schema.versions import FORMAT_VERSION
from unified_factuality.text.fingerprints import short_hash

MANIFEST = "data/manifest.json"
PENDING = "data/manifest.pending.json"
CARD = "README.md"
PARQUET = r"data/[A-Za-z0-9_-]+/(train|validation|test)-[0-9a-f]{16}(\.v\d+)?\.parquet"


class Shard(Struct, frozen=True):
    """A split's file. Its name holds a digest of its rows, because `datasets` caches by name."""

    path: Annotated[str, Meta(pattern=f"^{PARQUET}$")]
    sha256: str
    documents: int
    format_version: int = 1

    @property
    def name(self) -> str:
        """The path without the format's version, which is the same for the same rows in every format."""
        return f"{self.path.partition('.')[0]}.parquet"


def shard_path(config: str, split: Split, rows_sha256: str, version: int = FORMAT_VERSION) -> str:
    suffix = ".parquet" if version == 1 else f".v{version}.parquet"
    return f"data/{config}/{split}-{rows_sha256[:16]}{suffix}"


def digest_of(shards: dict[Split, Shard]) -> str:
    """A config's digest. The names of its files hold those of their rows."""
    return short_hash(" ".join(shard.name for shard in shards.values()))


class Input(Struct, frozen=True):
    name: str
    sha256: str


class Stored(Struct, frozen=True):
    """A converted config. `differences` says how it departs from the published corpus; `source` is its address."""

    recipe: CorpusRecipe
    digest: str
    shards: dict[Split, Shard]
    counts: dict[str, int]
    left_out: dict[str, int]
    differences: tuple[str, ...]
    sample: bool
    inputs: tuple[Input, ...]
    source: str | None = None

    @property
    def format_version(self) -> int:
        """A config stays in the format that it was converted to, whatever is added to its store."""
        return next((shard.format_version for shard in self.shards.values()), FORMAT_VERSION)

    @property
    def caveat(self) -> str | None:
        """What the card and every score on this data must say."""
        if self.sample:
            return "invented sample, not the corpus"
        if not self.differences:
            return None
        more = f"; and {len(self.differences) - 3} more" if len(self.differences) > 3 else ""
        return f"differs from the published corpus ({'; '.join(self.differences[:3])}{more})"


class Manifest(Struct, frozen=True):
    format_version: int
    configs: dict[Name, Stored]


class _Version(Struct):
    format_version: int


def encode(configs: dict[str, Stored]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(Manifest(FORMAT_VERSION, dict(sorted(configs.items()))))) + b"\n"


def decode(content: bytes, path: Path) -> dict[str, Stored]:
    try:
        if (version := msgspec.json.decode(content, type=_Version).format_version) > FORMAT_VERSION:
            cause = f"the store has format version {version}, and this release reads up to {FORMAT_VERSION}"
            raise UserError(cause, path, hint="Upgrade unified_factuality.")
        return msgspec.json.decode(content, type=Manifest).configs
    except (msgspec.DecodeError, UnicodeError) as error:
        hint = "Restore it from a copy, or convert your corpora again into a new folder (-o)."
        raise UserError(f"the manifest is damaged: {error}", path, hint=hint) from error
