"""Writes annotated documents and rows as files, a piece at a time."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.schema.records import Document
from unified_factuality.textfiles import is_blank, number
from unified_factuality.writers.table import as_text

TABLE_FORMATS = ("csv", "tsv", "xlsx")
EVENT_COLUMNS = ("document", "offset", "text", "trigger", "start", "end", "score", "label")
VERDICT_COLUMNS = ("document", "event", "score", "label", "evidence")
_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767
_NOT_IN_XML = {code: " " for code in range(32) if chr(code) not in "\t\n\r"}


def event_rows(documents: Iterable[Document]) -> Iterator[list[Any]]:
    """A row for each event. `start` and `end` count in its sentence, which is at `offset` in the input."""
    for document in documents:
        for mention in document.mentions:
            sentence, span = document.sentences[mention.sentence], mention.spans[0]
            place = [document.native_id, sentence.start, sentence.text, mention.text, span.start, span.end]
            yield [*place, mention.score, mention.label]


def verdict_rows(documents: Iterable[Document]) -> Iterator[list[Any]]:
    for document in documents:
        evidence = document.mentions[0].text if document.mentions else None
        yield [document.native_id, document.event, document.score, document.label, evidence]


def json_array(lines: Iterable[bytes]) -> Iterator[bytes]:
    opening = b"["
    for line in lines:
        yield opening + line
        opening = b","
    yield b"[]\n" if opening == b"[" else b"]\n"


def table_bytes(
    columns: Sequence[str], rows: Iterable[list[Any]], positions: Mapping[str, int], format: str
) -> Iterator[bytes]:
    """`positions` says which columns hold the text, and the start and end that count in it."""
    if format == "xlsx":
        return iter([_workbook(columns, rows)])
    if format in TABLE_FORMATS:
        return _delimited(columns, rows, positions, "\t" if format == "tsv" else ",")
    keys = [column or f"column_{at}" for at, column in enumerate(columns, 1)]
    lines = (msgspec.json.encode(dict(zip(keys, row, strict=True))) + b"\n" for row in rows)
    return json_array(lines) if format == "json" else lines


def _flat(cell: object) -> object:
    return msgspec.json.encode(cell).decode() if isinstance(cell, list | dict) else cell


def _guarded(cell: object) -> object:
    """A negative number is no formula, and a cell that was guarded before stays as it is."""
    if isinstance(cell, str) and number(cell) is None and not cell.startswith("'"):
        return as_text(cell)
    return _flat(cell)


def _delimited(
    columns: Sequence[str], rows: Iterable[list[Any]], positions: Mapping[str, int], separator: str
) -> Iterator[bytes]:
    def line(cells: Iterable[object]) -> bytes:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=separator).writerow(cells)
        return buffer.getvalue().encode(errors="replace")

    header = line(map(_guarded, columns))  # held back, so that an error in the first rows comes alone
    for row in rows:
        cells = [_guarded(cell) for cell in row]
        if (
            "start" in positions
            and isinstance(text := row[positions["text"]], str)
            and cells[positions["text"]] != text
        ):
            for at in (positions["start"], positions["end"]):  # offsets count the cell as it is written
                if not is_blank(cells[at]) and (offset := number(cells[at])) is not None:
                    cells[at] = int(offset) + 1
        yield header + line(cells)
        header = b""
    yield header


def _workbook(columns: Sequence[str], rows: Iterable[list[Any]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("events")

    def cell_of(value: object) -> object:
        if not isinstance(value := _flat(value), str):
            return value
        if len(value) > _CELL_CHARACTERS:
            raise UserError(f"a text is past the {_CELL_CHARACTERS:,} characters of a cell", hint="Write .jsonl.")
        cell = WriteOnlyCell(sheet, value.translate(_NOT_IN_XML) or None)
        if value:
            cell.data_type = "s"  # even if it starts with =
        return cell

    sheet.append([cell_of(column) for column in columns])
    for count, row in enumerate(rows, 2):
        if count > _SHEET_ROWS:
            raise UserError(f"the rows are past the {_SHEET_ROWS:,} of a sheet", hint="Write .csv.")
        sheet.append([cell_of(value) for value in row])
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()
