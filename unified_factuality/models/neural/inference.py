"""The quickest way to run a trained encoder on this machine."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from unified_factuality.text.fingerprints import short_hash

if TYPE_CHECKING:
    from unified_factuality.models.neural.text_encoder import TextEncoder


def fast_encoder(identity: str, build: Callable[[], "TextEncoder"]) -> "TextEncoder":
    return build()


def folder_identity(folder: Path) -> str:
    """Changes when a file in the folder does. It reads no weights, which would take longer than a sentence does."""
    files = sorted((str(path), path.stat()) for path in folder.resolve().rglob("*") if path.is_file())
    return short_hash(repr([(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in files]))
