"""Prints JSON and plain tables."""

import os
import sys
from collections.abc import Iterable, Sequence


def print_json(value: object) -> None:
    """Dataclasses, records and paths included. ASCII only, so that it survives any locale."""
    import json

    import msgspec

    print(json.dumps(msgspec.to_builtins(value, enc_hook=os.fspath, str_keys=True), indent=2))


def print_bytes(content: bytes) -> None:
    """For files on stdout, which are UTF-8 whatever the locale."""
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Numbers align right, and None is blank. Lines are never wrapped or cut, so they can be piped."""
    table = [header, *rows]
    numeric = [any(type(row[at]) in (int, float) for row in table) for at in range(len(header))]
    texts = [[_text(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        cells = (c.rjust(w) if right else c.ljust(w) for c, w, right in zip(row, widths, numeric, strict=True))
        print("  ".join(cells).rstrip())


def _text(cell: object) -> str:
    if cell is None:
        return ""
    text = f"{cell:,}" if type(cell) is int else f"{cell:.3f}" if type(cell) is float else str(cell)
    return "".join(character if character.isprintable() else " " for character in text)
