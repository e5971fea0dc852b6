"""Tables as people and programs save them: CSV, TSV, workbooks, JSON Lines and JSON arrays."""

import csv
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from unified_factuality import limits, progress
from unified_factuality.errors import UserError
from unified_factuality.textfiles import field_name, is_blank, json_lines, lines

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

IsHeader = Callable[[Collection[str]], bool]  # is given a row's cells as `field_name`s
Cells = Iterator[tuple[int, list[Any]]]  # each row's number, and its cells

FORMULA = re.compile(r"[\t\r]|['\s]*+[=+\-@＝＋－＠]")  # the start of a cell that a spreadsheet would run
JSON_ROWS_HINT = 'Give an object for each row, in an array or a line each (pandas: orient="records").'

_HEADER_WITHIN = 50
_SEPARATORS = "\t;,|"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TSV_CELL = r'(?:"[^"]*+(?:""[^"]*+)*+"|[^"\t\r\n]*+)'
_QUOTED_TSV_ROW = re.compile(rf"{_TSV_CELL}(?:\t{_TSV_CELL})*+\r?\n?")
_JSON_ARRAY = re.compile(r"\[\s*([{\]]|$)")


@dataclass(frozen=True)
class Table:
    """A file's rows, or a sheet's. They are read anew at each pass.

    `columns` are as the file spells them; some may be empty. `cells()` gives a cell for each column, and empty rows
    too. A cell is text, but in JSON and workbooks it keeps its type; an empty one is "", or None in JSON.
    Rows are numbered by the line that they start on, by their row in a sheet, or by their place in a JSON array.
    """

    path: Path
    kind: Literal["text", "sheet", "json lines", "json array"]
    columns: tuple[str, ...]
    cells: Callable[[], Cells]
    separator: str | None = None
    sheet: str | None = None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns as `field_name`s."""
        return tuple(map(field_name, self.columns))

    def rows(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each row's cells by `field_name`, without blank cells, blank rows and columns that have no name."""
        for number, cells in self.cells():
            row = {name: cell for name, cell in zip(self.names, cells, strict=True) if name and not is_blank(cell)}
            if row:
                yield number, row

    def place(self, number: int) -> str:
        if self.kind == "sheet":
            return f"row {number} of the sheet {self.sheet!r}"
        return f"item {number}" if self.kind == "json array" else f"line {number}"

    def error(self, cause: str, number: int, hint: str | None = None) -> UserError:
        """An error that names the row as the user finds it."""
        if self.kind in ("sheet", "json array"):
            return UserError(f"in {self.place(number)}, {cause}", self.path, hint=hint)
        return UserError(cause, self.path, number, hint)


def read_table(path: Path, is_header: IsHeader, wanted: str, encoding: str | None = None) -> Table:
    """The one table of a file; see `read_tables`."""
    table, *others = read_tables(path, is_header, wanted, encoding)
    if others:
        sheets = ", ".join(repr(each.sheet) for each in (table, *others))
        raise UserError(f"several sheets have {wanted}: {sheets}", path, hint="Save the one that you mean alone.")
    return table


def read_tables(
    path: Path, is_header: IsHeader, wanted: str, encoding: str | None = None, hint: str | None = None
) -> list[Table]:
    """The table of a file, or of each sheet that has one. The content tells the format, not the name.

    A table starts under the first row that `is_header`; `wanted` describes that row, and `hint` says what to do
    if there is none. JSON has no header, so `is_header` is not asked: its columns are all the keys that occur.
    """
    if is_workbook(path):
        return _sheets(path, is_header, wanted, hint)
    top = [line for _, line in islice(lines(path, newline="", encoding=encoding), _HEADER_WITHIN)]
    first = next((line.strip() for line in top if line.strip()), "")
    if first == "{":
        raise UserError("the file is one JSON object, not a table", path, hint=JSON_ROWS_HINT)
    if first.startswith("{"):
        return [_from_objects(path, "json lines", partial(json_lines, path, encoding))]
    if _JSON_ARRAY.match(first):
        items = _json_array(path, encoding)
        return [_from_objects(path, "json array", lambda: enumerate(items, 1))]
    if table := _delimited(path, top, is_header, encoding):
        return [table]
    if "\0" in first:
        hint = "If this is UTF-16 without its byte-order mark, pass --encoding utf-16-le."
    raise UserError(f"found no header with {wanted}; the file begins {first[:200]!r}", path, hint=hint)


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _WORKBOOK_SIGNATURES


def _check_header(header: Iterable[str], path: Path, number: int) -> None:
    seen = set()
    for name in filter(None, map(field_name, header)):
        if name in seen:
            raise UserError(f"the header has the column {name!r} twice", path, number)
        seen.add(name)


def _is_header_again(cells: list[Any], header: list[str]) -> bool:
    """Tables that were pasted together repeat their header, and `cat` leaves a byte-order mark before it."""
    if str(cells[-1]).strip() != header[-1].strip():
        return False
    return [field_name(str(cell).strip('\ufeff"')) for cell in cells] == list(map(field_name, header))


# JSON


def _json_array(path: Path, encoding: str | None) -> list[dict[str, Any]]:
    text = "".join(line for _, line in lines(path, limit=False, encoding=encoding))
    try:
        return msgspec.json.decode(text, type=list[dict[str, Any]])
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"not a JSON array of objects: {error}", path) from error


def _from_objects(
    path: Path,
    kind: Literal["json lines", "json array"],
    objects: Callable[[], Iterable[tuple[int, dict[str, Any]]]],
) -> Table:
    layouts: dict[tuple[str, ...], int] = {}
    for number, item in objects():
        layouts.setdefault(tuple(item), number)
    columns: dict[str, str] = {}
    for keys, number in layouts.items():
        _check_header(keys, path, number)
        for key in keys:
            columns.setdefault(field_name(key), key)
    position_of = {name: position for position, name in enumerate(columns)}
    positions = {key: position_of[field_name(key)] for keys in layouts for key in keys}

    def cells() -> Cells:
        for number, item in objects():
            row: list[Any] = [None] * len(columns)
            for key, value in item.items():
                row[positions[key]] = value
            yield number, row

    return Table(path, kind, tuple(columns.values()), cells)


# CSV and TSV


def _delimited(path: Path, top: list[str], is_header: IsHeader, encoding: str | None) -> Table | None:
    for header_line, line in enumerate(top, 1):
        splits = {mark: _next_row(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in _SEPARATORS}
        headers = {mark: row for mark, row in splits.items() if row and is_header(list(map(field_name, row)))}
        if headers:
            separator = max(headers, key=lambda mark: len(headers[mark]))
            _check_header(headers[separator], path, header_line)
            text = _DelimitedText(path, encoding, separator, headers[separator], header_line, top)
            return Table(path, "text", tuple(text.header), text.cells, separator)
    return None


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    """The csv module has one limit on a cell's length for the whole process, so ours is put back after each row."""
    previous = csv.field_size_limit(limits.LINE_CHARACTERS)
    try:
        return next(reader, None)
    finally:
        csv.field_size_limit(previous)


@dataclass(frozen=True)
class _DelimitedText:
    path: Path
    encoding: str | None
    separator: str
    header: list[str]
    header_line: int
    top: list[str]

    def cells(self) -> Cells:
        width = len(self.header)
        for number, cells in self._parse():
            if len(cells) != width:
                if any(cell.strip() for cell in cells[width:]):
                    hint = f"A cell that holds {self.separator!r} must be in quotation marks."
                    raise UserError(f"the row has {len(cells)} cells, and the header {width}", self.path, number, hint)
                cells = cells[:width] + [""] * (width - len(cells))
            if not _is_header_again(cells, self.header):
                yield number, cells

    def _body(self) -> Iterator[str]:
        return (line for _, line in islice(lines(self.path, "", encoding=self.encoding), self.header_line, None))

    def _parse(self) -> Cells:
        reader = csv.reader(
            self._body(),
            delimiter=self.separator,
            strict=True,
            quoting=csv.QUOTE_MINIMAL if self._is_quoted else csv.QUOTE_NONE,
            skipinitialspace=self._is_padded,
        )
        number = self.header_line + 1
        try:
            while (cells := _next_row(reader)) is not None:
                if cells:
                    yield number, cells
                number = self.header_line + 1 + reader.line_num
        except csv.Error as error:
            raise UserError(f"the row's quotation marks do not pair up ({error})", self.path, number) from error

    @cached_property
    def _is_padded(self) -> bool:
        """Whether spaces after a separator are layout. Otherwise they belong to the cell, and offsets count them."""
        if f"{self.separator} " in self.top[self.header_line - 1]:
            return True
        before_a_quoted_cell = re.compile(rf'{re.escape(self.separator)} +"[^"\r\n{self.separator}]')
        return self.separator != "\t" and any(before_a_quoted_cell.search(line) for line in self.top)

    @cached_property
    def _is_quoted(self) -> bool:
        """Spreadsheets quote the cells of a TSV. Scripts mostly do not, and then quotation marks are text."""
        if self.separator != "\t" or '"' in self.top[self.header_line - 1]:
            return True
        row: list[str] = []
        marks = 0
        for line in self._body():
            marks += line.count('"')
            if marks:
                row.append(line)
            if row and marks % 2 == 0:
                # Lines that are each a whole row belong together only because a quotation spans them.
                are_rows = len(row) > 1 and all(0 < each.count("\t") == len(self.header) - 1 for each in row)
                if are_rows or not _QUOTED_TSV_ROW.fullmatch("".join(row)):
                    return False
                row, marks = [], 0
        return not row


# Workbooks


def _sheets(path: Path, is_header: IsHeader, wanted: str, hint: str | None) -> list[Table]:
    tables, others = [], {}
    for sheet in _worksheets(path):
        top = [(number, list(map(str, cells))) for number, cells in islice(_sheet_cells(sheet), _HEADER_WITHIN)]
        for number, header in top:
            if is_header(list(map(field_name, header))):
                _check_header(header, path, number)
                cells = partial(_cells_under, sheet, number, header)
                tables.append(Table(path, "sheet", tuple(header), cells, sheet=sheet.name))
                break
        else:
            if filled := [", ".join(filter(None, cells)) for _, cells in top if any(cells)]:
                others[sheet.name] = filled[0][:200]
    if not tables:
        begins = "".join(f"; the sheet {name!r} begins {first!r}" for name, first in others.items())
        raise UserError(f"found no header with {wanted}{begins}", path, hint=hint)
    for name, first in others.items():
        progress.say(f"Passed over the sheet {name!r} of {path.name}: it has no header. It begins {first!r}.")
    return tables


def _worksheets(path: Path) -> list["CalamineSheet"]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                unpacked = sum(member.file_size for member in zipped.infolist())
            if unpacked > limits.FILE_BYTES:
                raise UserError(f"the workbook unpacks past the limit of {limits.FILE_BYTES // 2**30} GiB", path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            return [workbook.get_sheet_by_name(name, load_merged_cells=True) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"cannot read the workbook: {error}", path, hint="Save it as .xlsx or as CSV.") from error


def _sheet_cells(sheet: "CalamineSheet") -> Cells:
    """A cell that is merged down a column counts for each of its rows."""
    if sheet.start is None:
        return
    merged_down: dict[int, list[int]] = {}
    for (first_row, column), (last_row, _) in sheet.merged_cell_ranges:
        if sheet.start[1] <= column < sheet.start[1] + sheet.width:
            for row in range(first_row + 1, min(last_row, sheet.total_height) + 1):
                merged_down.setdefault(row, []).append(column - sheet.start[1])
    above: list[Any] = []
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        cells = [value if type(value) is str else _plain_value(value) for value in values]
        for column in merged_down.get(row, ()):
            cells[column] = above[column]
        yield row + 1, cells
        above = cells


def _plain_value(value: Any) -> object:
    """A workbook has no whole numbers of its own: the id 12 must not become "12.0"."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, int):
        return value
    return str(getattr(value, "value", value))  # a date, or an error such as #N/A


def _cells_under(sheet: "CalamineSheet", header_row: int, header: list[str]) -> Cells:
    for number, cells in islice(_sheet_cells(sheet), header_row, None):
        if not _is_header_again(cells, header):
            yield number, cells
