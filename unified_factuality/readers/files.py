"""An input file, and what its name and first bytes say about it."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from unified_factuality import limits
from unified_factuality.errors import UserError
from unified_factuality.schema.records import SPLIT_NAMES, Split

SAMPLE_MARK = b"INVENTED_SAMPLE"


def words(name: str) -> list[str]:
    """The parts of a file's or a folder's name. The words of a text are `text.words`."""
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


def split_in(name: str) -> Split | None:
    """The one split that a name has a word for: `notes_train`, `DevSet`, `test2`."""
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    named = {SPLIT_NAMES.get(part.lower().removesuffix("set")) for part in parts} - {None}
    return named.pop() if len(named) == 1 else None


def splits_by_name(files: Sequence[File], own_names: bool = True) -> dict[File, Split | None]:
    """Each file's split, by what sets it apart from the others: its name, or a folder's.

    A folder that holds all of them counts only if it is the nearest and is called just `train` or `test`.
    """
    paths = [file.folders[::-1] for file in files]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))))
    found: dict[File, Split | None] = {}
    for file, folders in zip(files, paths, strict=True):
        by_folder = next(filter(None, map(split_in, reversed(folders[shared:]))), None)
        if by_folder is None and len(folders) == shared and file.shown.parent.name.lower() in ("train", "test"):
            by_folder = split_in(file.shown.parent.name)
        by_name = split_in(file.path.stem) if own_names else None
        if by_folder and file.path.stem.lower() not in SPLIT_NAMES:  # train/stress_test.csv
            by_name = None
        found[file] = by_name or by_folder
    return found
