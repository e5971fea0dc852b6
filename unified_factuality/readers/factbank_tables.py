"""FactBank's database tables: `|||` between fields, integers bare, strings in single quotes."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from unified_factuality.errors import UserError
from unified_factuality.readers.files import File
from unified_factuality.textfiles import lines


class Fact(NamedTuple):
    line: int
    file: str
    sentence: int
    fv_id: str
    event: str
    instance: str
    source_id: str
    word: str
    source: str
    value: str


class Token(NamedTuple):
    line: int
    file: str
    sentence: int
    position: int
    text: str
    tag: str
    tag_id: str
    tag_place: str

    @property
    def event(self) -> str | None:
        return self.tag_id if self.tag.upper() == "EVENT" else None


class Tagged(NamedTuple):
    line: int
    file: str
    sentence: int
    position: int
    text: str
    pos: str


Row = TypeVar("Row", Fact, Token, Tagged)

_FIELD = r" *+(?:'((?:[^'\\]++|\\.)*+)'|([^|']*+)) *+"
_ESCAPE = re.compile(r"\\(['\"\\])")


def table(file: File, kind: type[Row], encoding: str | None) -> Iterator[Row]:
    names = kind._fields[1:]
    pattern = re.compile(r"\|\|\|".join([_FIELD] * len(names)))
    integers = [at for at, name in enumerate(names) if kind.__annotations__[name] is int]
    for line, text in lines(file.path, encoding=encoding):
        if not (text := text.strip()):
            continue
        if not (match := pattern.fullmatch(text)):
            count = text.count("|||") + 1
            cause = f"has {count} fields, not {len(names)}" if count != len(names) else "has an unpaired quotation mark"
            raise UserError(f"the row {cause}", file.path, line)
        groups = match.groups("")
        cells: list[Any] = [(quoted or bare).strip() for quoted, bare in zip(groups[::2], groups[1::2], strict=True)]
        if "\\" in text:
            cells = [_ESCAPE.sub(r"\1", cell) for cell in cells]
        for at in integers:
            try:
                cells[at] = int(cells[at])
            except ValueError as error:
                raise UserError(f"the {names[at]} {cells[at]!r} is not an integer", file.path, line) from error
        yield kind(line, *cells)
