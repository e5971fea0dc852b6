"""An input file, and what its name and first bytes say about it."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from unified_factuality import limits
from unified_factuality.errors import UserError

SAMPLE_MARK = b"INVENTED_SAMPLE"


def words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


@dataclass(frozen=True)
class File:
    """`path` holds the bytes. `shown` is the path that the user knows, which may lead through an archive."""

    path: Path
    shown: Path

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def folders(self) -> tuple[str, ...]:
        """The names of the folders above it, nearest first."""
        return tuple(os.path.abspath(self.shown).split(os.sep)[-2::-1])  # noqa: PTH100, PTH206  (keeps links' names, but no "..")

    @property
    def head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(16384).removeprefix(b"\xef\xbb\xbf").replace(b"\0", b"")

    @cached_property
    def sha256(self) -> str:
        if self.path.stat().st_size > limits.FILE_BYTES:
            raise UserError(f"the file is past the limit of {limits.FILE_BYTES // 2**30} GiB", self.path)
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def beside(self, name: str) -> "File | None":
        """The file of this name, in any letter case, in the same folder."""
        path = self.path.with_name(name)
        if not path.is_file():
            path = next((other for other in self.path.parent.iterdir() if other.name.lower() == name.lower()), path)
        return File(path, self.shown.with_name(path.name)) if path.is_file() else None
