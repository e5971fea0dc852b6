"""Turns the paths that a user gives into files, through folders and archives."""

import errno
import lzma
import os
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from unified_factuality import limits
from unified_factuality.errors import UserError
from unified_factuality.readers.files import File
from unified_factuality.store.manifest import MANIFEST

_ARCHIVES = (".zip", ".tgz", ".tar", ".tar.gz", ".tar.bz2", ".tar.xz")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def _is_litter(name: str) -> bool:
    """Hidden files, the lock of an open workbook, and what macOS and Python leave behind."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "__pycache__")


def _is_stored(path: Path, store: Path) -> bool:
    return path == store / MANIFEST or (path.suffix == ".parquet" and path.is_relative_to(store))


class Gatherer:
    """Unpacks archives under `scratch`, never anywhere else. A store's own files are no input."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._archives: dict[Path, Path] = {}
        self._bytes = self._members = 0

    def files(self, path: Path) -> list[File]:
        if not path.exists():
            raise UserError("no such file or folder", path)
        if not (path.is_dir() or path.is_file()):
            raise UserError("not a plain file or folder; save the input to a file first", path)
        return list(self._walk(path, path, 0))

    def shown(self, path: Path) -> Path:
        """The path as the user knows it."""
        known = (archive / path.relative_to(at) for at, archive in self._archives.items() if path.is_relative_to(at))
        return next(known, path)

    def _walk(self, path: Path, shown: Path, depth: int) -> Iterator[File]:
        unvisited, seen, stores = [(path, shown)], set(), []
        while unvisited:
            path, shown = unvisited.pop()
            if path.is_dir():
                status = path.stat()
                if (identity := (status.st_dev, status.st_ino)) not in seen:  # links can loop
                    seen.add(identity)
                    names = sorted((name for name in os.listdir(path) if not _is_litter(name)), reverse=True)  # noqa: PTH208
                    unvisited += [(path / name, shown / name) for name in names]
                    if (path / MANIFEST).is_file():
                        stores.append(path)
            elif path.name.lower().endswith(_ARCHIVES):
                if depth == limits.ARCHIVE_DEPTH:
                    raise UserError(f"archives are nested past the limit of {limits.ARCHIVE_DEPTH}", shown)
                yield from self._walk(self._unpack(path, shown), shown, depth + 1)
            elif path.is_file() and not any(_is_stored(path, store) for store in stores):
                yield File(path, shown)

    def _unpack(self, path: Path, shown: Path) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        self._archives[folder] = shown
        allowance = max(limits.ARCHIVE_FREE_BYTES, limits.ARCHIVE_RATIO * path.stat().st_size)
        try:
            for name, size, stream in _members(path):
                parts = PurePosixPath(name.replace("\\", "/")).parts
                if not parts or parts[0].startswith("/") or any(part == ".." or part[1:2] == ":" for part in parts):
                    raise UserError(f"the member {name!r} would lie outside the archive's folder", shown)
                allowance -= size
                self._bytes += size
                self._members += 1
                if allowance < 0 or self._bytes > limits.ARCHIVE_BYTES or self._members > limits.ARCHIVE_MEMBERS:
                    limit = f"{limits.ARCHIVE_RATIO} times its size, {limits.ARCHIVE_BYTES // 2**30} GiB in all"
                    cause = f"the archive unpacks past the limit of {limit}, or {limits.ARCHIVE_MEMBERS:,} files"
                    raise UserError(cause, shown, hint="If you trust it, unpack it yourself and give the folder.")
                if not any(map(_is_litter, parts)):
                    target = folder.joinpath(*parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as copy:
                        while chunk := stream.read(2**20):  # both libraries stop at the declared size
                            copy.write(chunk)
        except (*_DAMAGE, OSError) as error:
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise  # the disk's fault, not the archive's
            raise UserError(f"cannot unpack the archive: {str(error).splitlines()[0]}", shown) from error
        return folder


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """The plain files of an archive. Links and devices are passed over."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as stream:
                        yield entry.filename, entry.file_size, stream
        return
    with tarfile.open(path) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, member.size, content
        while tar.fileobj and tar.fileobj.read(2**20):  # a compressed stream's checksum is at its end
            pass
