"""The rows of a user's table, each with its text, its event's span and its cells."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.readers.columns import RENAMING_HINT, VALUE_FIELDS, columns_of, missing_fields, split_column
from unified_factuality.readers.drafts import Reading
from unified_factuality.readers.files import SAMPLE_MARK, File
from unified_factuality.readers.triggers import MISCOUNTED, trigger_span
from unified_factuality.schema.labels import LABELS
from unified_factuality.schema.recipes import Licence, Origin
from unified_factuality.schema.records import Split, split_named
from unified_factuality.tablefiles import FORMULA, JSON_ROWS_HINT, Table
from unified_factuality.text.languages import language_code
from unified_factuality.textfiles import field_name, is_blank, number

T = TypeVar("T")

_NO_RATING = ("na", "n/a", "#n/a", "nan", "null", "-", "–", "—")
_EXPORT_COLUMNS = ("judgements", "terms", "sample")


class Row(msgspec.Struct, array_like=True, gc=False):
    """A row whose text and span are checked. Its values are still cells: what they mean can depend on all rows."""

    source: int
    number: int
    document: str | None
    split: Split | None
    language: str | None
    text: str
    start: int
    end: int
    mention_id: str | None
    score: Any
    label: Any
    ratings: list[tuple[str, Any]]  # annotator, cell
    annotator: str | None
    judgements: str | None
    attributes: list[tuple[str, str]]


class Source:
    """A file or a sheet, and where each field is in it."""

    def __init__(self, index: int, file: File, table: Table, split: Split | None, reading: Reading) -> None:
        self.index, self.file, self.table, self.split = index, file, table, split
        self.is_export = "mention_id" in table.names
        # What `rows` finds on its way:
        self._has_labels = False
        self.bare_labels: set[str] = set()  # those with no score beside them
        self.faulty_texts: set[str] = set()
        self.origins: set[Origin] = set()
        self._reading = reading
        places = {"file": file.path.stem, "folder": file.folders[0], "sheet": table.sheet}
        chosen = reading.recipe.fields | reading.options.fields
        columns = columns_of(table.names, chosen)
        self._constants = {}
        for field, name in chosen.items():
            if name and field not in columns and not (len(name.split(",")) > 1 and "ratings" in columns):
                if field not in ("annotator", "document") or not places.get(field_name(name)):
                    raise self._lacks(f"the column {name!r} that --field {field} names")
                self._constants[field] = places[field_name(name)]
        if missing := missing_fields(columns):
            raise self._lacks(" and ".join(missing))
        self.columns = {field: names[0] for field, names in columns.items() if field != "ratings"}
        ratings = columns.get("ratings", ())
        self.label_columns = columns.get("label", ())
        if ratings and not chosen.get("score") and (chosen.get("label") or ratings[0].startswith("label")):
            self.label_columns += ratings
        spelled = dict(zip(table.names, table.columns, strict=True))
        self._raters = {name: spelled[name].strip() for name in ratings}
        known = {*self.columns.values(), *self._raters, *(_EXPORT_COLUMNS if self.is_export else ())}
        self._attributes = sorted(set(table.names) - known)
        self._seeks_split = "split" not in columns and "split" not in chosen

    @property
    def has_null_classes(self) -> bool:
        """Whether this is our own export, frame or flat view of a corpus whose scores have no classes."""
        is_ours = {"native_label", "inference_label"}.issubset(self.table.names)
        return is_ours and "label" in self.columns and not self._has_labels

    def _lacks(self, what: str) -> UserError:
        cause = f"the table lacks {what}; its columns are {', '.join(filter(None, self.table.columns))}"
        return UserError(cause, self.file.path, hint=RENAMING_HINT)

    def rows(self) -> Iterator[Row]:
        for place, cells in self.table.rows():
            if self._seeks_split:
                self._seek_split(cells)
            try:
                row = self._row(place, _unguarded(cells, self.columns) if self.is_export else cells)
            except UserError as error:
                located = self.table.error(error.cause, place, error.hint)
                if error.hint == MISCOUNTED and "trigger" not in self.columns:
                    raise located from error  # never skipped: other rows may hold the wrong words by the same count
                self._reading.faulty(located, self.file)
                self.faulty_texts.add(str(cells.get(self.columns["text"])).strip())
                continue
            if row.label is not None:
                self._has_labels = True
            if row.score is None:
                self.bare_labels.update(str(cells[name]) for name in self.label_columns if name in cells)
            yield row

    def _seek_split(self, first_row: dict[str, Any]) -> None:
        self._seeks_split = False
        if name := split_column({name: first_row.get(name) for name in self._attributes}):
            self.columns["split"] = name
            self._attributes.remove(name)

    def _row(self, place: int, cells: dict[str, Any]) -> Row:
        fields = {field: cells[name] for field, name in self.columns.items() if name in cells} | self._constants
        text = fields.get("text")
        if isinstance(text, list | dict):
            raise UserError(f"the text is a {type(text).__name__}, not a string", hint=JSON_ROWS_HINT)
        if text is None:
            raise UserError(f"the row has no text; its fields are {', '.join(cells)}")
        text = str(text)
        span = trigger_span(text, fields.get("trigger"), fields.get("start"), fields.get("end"))
        margin = len(text) - len(text.lstrip())
        if self.is_export:
            self.origins.add(_origin(str(cells.get("terms")), str(cells.get("sample"))))
        if "annotator" in fields:  # an annotator may pass over a mention that others rate
            fields = {field: cell for field, cell in fields.items() if field not in VALUE_FIELDS or _is_rating(cell)}
        return Row(
            self.index,
            place,
            _text_of(fields.get("document")),
            _cell_as(split_named, "split", fields["split"]) if "split" in fields else self.split,
            _cell_as(_language, "language", fields["language"]) if "language" in fields else None,
            text.strip(),
            span.start - margin,
            span.end - margin,
            _text_of(cells.get("mention_id")),
            fields.get("score"),
            fields.get("label"),
            [(annotator, cells[name]) for name, annotator in self._raters.items() if _is_rating(cells.get(name))],
            _text_of(fields.get("annotator")),
            _text_of(cells.get("judgements")) if self.is_export else None,
            [(name, str(cells[name]).strip()) for name in self._attributes if name in cells],
        )


def refuse_class_indices(sources: Sequence[Source]) -> None:
    """Labels such as 0, 1 and 2 could be scores, but are more often classes in an order that we cannot know."""
    numbers = {value for source in sources for value in map(number, source.bare_labels) if value is not None}
    if numbers and all(value.is_integer() and value >= -1 for value in numbers):
        source = next(source for source in sources if source.bare_labels)
        columns = ",".join(source.label_columns)
        shown = ", ".join(f"{value:g}" for value in sorted(numbers)[:8])
        cause = f"the numbers in {columns!r} are only {shown}, which may be scores from -3 to 3 or class indices"
        hint = (
            f"For scores, pass --field score={columns}. For class indices, write the classes' names"
            f' ({", ".join(LABELS)}), or map them in a --recipe: [labels.scores] "0" = 3, and so on.'
        )
        raise UserError(cause, source.file.path, hint=hint)


def _cell_as(parse: Callable[[str], T], field: str, cell: object) -> T:
    try:
        return parse(str(cell))
    except UserError as error:
        hint = f"{error.hint or ''} If this column holds something else, pass --field {field}= to set it aside."
        raise UserError(error.cause, hint=hint.strip()) from error


_language = lru_cache(maxsize=256)(language_code)


@lru_cache(maxsize=256)
def _origin(terms: str, sample: str) -> Origin:
    """Terms come back only where they restrict: an edited table is no longer the open corpus."""
    is_sample = sample == SAMPLE_MARK.decode()
    for strict in ("restricted", "non-commercial"):
        if terms.strip().lower() == strict:
            return Origin(Licence(text="that of the corpus it was exported from", terms=strict), is_sample)
    return Origin(sample=is_sample)


def _text_of(cell: object) -> str | None:
    return None if cell is None else str(cell).strip()


def _is_rating(cell: object) -> bool:
    return not is_blank(cell) and str(cell).strip().lower() not in _NO_RATING


def _unguarded(cells: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
    """A row of `uf export`, without the apostrophes that keep its cells from being formulas."""
    plain = dict(cells)
    for name, cell in cells.items():
        if isinstance(cell, str) and cell.startswith("'") and FORMULA.match(cell, 1):
            plain[name] = cell[1:]
    if plain.get(columns["text"]) != cells.get(columns["text"]):
        for name in (columns.get("start", ""), columns.get("end", "")):
            if (offset := number(cells.get(name))) is not None:
                plain[name] = offset - 1
    return plain
