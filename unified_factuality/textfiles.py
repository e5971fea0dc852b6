"""Lines, JSON Lines, numbers and column names as people and spreadsheets save them."""

import codecs
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec

from unified_factuality import limits
from unified_factuality.errors import UserError

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_SIGNS = str.maketrans("−–－＋．", "---+.")
_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_COMMON_ENCODINGS = "cp1252 (Windows, Western Europe), mac_roman, gb18030 or big5 (Chinese), shift_jis"


def declared_encoding(path: Path) -> str | None:
    """The encoding that the file's byte-order mark names, if it has one."""
    with path.open("rb") as file:
        start = file.read(3)
    return _BYTE_ORDER_MARKS.get(start) or _BYTE_ORDER_MARKS.get(start[:2])


def open_text(path: Path, encoding: str | None = None, newline: str | None = None) -> TextIO:
    """In the encoding that the file's byte-order mark declares, else in `encoding`, else in UTF-8."""
    try:
        return path.open(encoding=declared_encoding(path) or encoding or "utf-8", newline=newline)
    except LookupError as error:
        raise UserError(f"no encoding is called {encoding!r}", hint=f"Common ones are {_COMMON_ENCODINGS}.") from error


def lines(
    path: Path, newline: str | None = None, limit: bool = True, encoding: str | None = None
) -> Iterator[tuple[int, str]]:
    """Numbered lines, with their ends. Without `limit`, a very long line comes in pieces."""
    number = 0
    with open_text(path, encoding, newline) as file:
        try:
            while line := file.readline(limits.LINE_CHARACTERS):
                number += 1
                if limit and len(line) == limits.LINE_CHARACTERS:
                    raise UserError(f"the line is past the limit of {len(line):,} characters", path, number)
                yield number, line
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                if b"\0\0" in error.object:
                    raise UserError("this is not a text file", path, hint="Unpack it, or save it as text.") from error
                number += error.object.count(b"\n", 0, error.start)
            cause = f"the file is not {file.encoding.upper().removesuffix('-SIG')} text"
            hint = f"Save it as UTF-8, or name its encoding: --encoding {_COMMON_ENCODINGS}."
            raise UserError(cause, path, number + 1, hint) from error


def json_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in lines(path, encoding=encoding):
        if line.strip():
            try:
                yield number, msgspec.json.decode(line, type=dict)
            except (msgspec.DecodeError, RecursionError) as error:
                cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
                raise UserError(
                    f"the line ({line.strip()[:80]!r}) is not a JSON object: {cause}", path, number
                ) from error


def plain_signs(text: str) -> str:
    return text.translate(_SIGNS)


def number(value: object) -> float | None:
    """A number, also with a decimal comma or a Unicode minus. None for all else, NaN and true included."""
    if type(value) is float:
        return value + 0.0 if math.isfinite(value) else None  # adding 0 turns -0.0 into 0.0
    text = plain_signs(str(value)).strip()
    return number(float(text.replace(",", "."))) if _NUMBER.fullmatch(text) else None


def field_name(name: str) -> str:
    return " ".join(name.replace("_", " ").split()).casefold().replace(" ", "_")


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
