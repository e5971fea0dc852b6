"""Files that are slow to make and safe to lose, in folders of bounded size under the package's cache."""

from contextlib import suppress
from pathlib import Path

FOLDER_BYTES = 8 * 2**30


def mark_used(path: Path) -> None:
    with suppress(OSError):  # a cache may be read-only
        path.touch()


def trim(folder: Path) -> None:
    """Deletes the files that were used longest ago, until the rest fit. The latest always stays."""
    with suppress(OSError):  # another process is trimming too
        files = sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)
        size = sum(path.stat().st_size for path in files)
        for path in files[:-1]:
            if size <= FOLDER_BYTES:
                break
            size -= path.stat().st_size
            path.unlink()
