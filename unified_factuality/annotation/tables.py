"""A user's table of texts, which comes back with its own columns and ours after them."""

import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unified_factuality.annotation.sources import CORPUS, Documents, Request, checked_event
from unified_factuality.errors import UserError
from unified_factuality.progress import say
from unified_factuality.readers.columns import columns_of
from unified_factuality.readers.triggers import trigger_span
from unified_factuality.schema.records import Document
from unified_factuality.tablefiles import read_table
from unified_factuality.text.sentences import sentences_of
from unified_factuality.textfiles import field_name, is_blank, open_text

if TYPE_CHECKING:
    from pandas import DataFrame

FIELDS = ("text", "trigger", "start", "end", "event", "language")
_SUFFIXES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json", ".xlsx", ".xlsm", ".xls", ".ods")
_TEXT_COLUMN = '"?(text|sentence)"?'
_TABLE_START = re.compile(
    rf'\s*(\[\s*)?\{{\s*"[^"\n]*"\s*:|([^\n]*(\t|[,;|](?! )))?{_TEXT_COLUMN}(\t|[,;|](?! ))'
    rf"|[^\n]*(\t|[,;|]){_TEXT_COLUMN}\r?\n",
    re.IGNORECASE,
)
_HEAD_CHARACTERS = 2_000


def starts_like_a_table(head: str) -> bool:
    """Whether a text begins with JSON objects, or with a header that has a column of texts."""
    return _TABLE_START.match(head[:_HEAD_CHARACTERS].lstrip("\ufeff")) is not None


def is_table(path: Path, encoding: str | None) -> bool:
    if path.suffix.lower() in _SUFFIXES:
        return True
    if not path.is_file():
        return False
    with open_text(path, encoding) as file:
        try:
            return starts_like_a_table(file.read(_HEAD_CHARACTERS))
        except UnicodeError:  # reading it as text will say so
            return False


@dataclass(frozen=True)
class TextTable:
    """`rows` gives each row's number and its cells, and `error` makes an error that names such a number."""

    name: str
    columns: Sequence[str]
    rows: Iterable[tuple[int, Sequence[Any]]]
    error: Callable[[str, int, str | None], UserError]
    format: str = "csv"

    @classmethod
    def of_file(cls, path: Path, fields: Mapping[str, str], encoding: str | None) -> "TextTable":
        def is_header(names: Collection[str]) -> bool:
            return "text" in columns_of(names, {"text": fields["text"]} if "text" in fields else {})

        wanted = f"the column {fields['text']!r}" if "text" in fields else "a column called text or sentence"
        try:
            table = read_table(path, is_header, wanted, encoding)
        except UserError as error:
            hint = error.hint or ("Name the column of texts: --field text=NAME" if wanted in error.cause else None)
            raise UserError(error.cause, error.file, error.line, hint) from error
        format = "jsonl" if table.kind.startswith("json") else "csv"
        if table.separator == "\t" and path.suffix.lower() != ".csv":
            format = "tsv"
        return cls(path.name, table.columns, table.cells(), table.error, format)

    @classmethod
    def of_frame(cls, frame: "DataFrame") -> "TextTable":
        def error(cause: str, position: int, hint: str | None) -> UserError:
            return UserError(f"in the row with the index {frame.index[position]}, {cause}", hint=hint)

        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
        return cls(CORPUS, [str(column) for column in frame.columns], enumerate(cells), error)


class AnnotatedTable:
    """A row for each event that is found, or the same rows if they give a trigger or state an event.

    A text in which nothing is found keeps one row. `positions` says which of `columns` holds each field.
    """

    def __init__(self, table: TextTable, fields: Mapping[str, str], event: str | None) -> None:
        self._table, self._event = table, event
        self.format = table.format
        self._given = _positions(table.columns, fields)
        self.states_events = event is not None or "event" in self._given
        self._has_triggers = not self.states_events and ("trigger" in self._given or "start" in self._given)
        if self.states_events:
            self._added = ["score", "label", "evidence"]
        else:
            self._added = [name for name in ("trigger", "start", "end") if name not in self._given] + ["score", "label"]
        self.added_columns = _unused_names(self._added, table.columns)
        self.columns = [*table.columns, *self.added_columns]
        self.positions = self._given | {name: at for at, name in enumerate(self._added, len(table.columns))}

    def rows(
        self, documents: Documents, annotate: Callable[[Iterable[Request]], Iterator[Document]]
    ) -> Iterator[tuple[int, Sequence[Any], list[Any]]]:
        """Each row's number in the input, its own cells, and ours."""
        waiting: deque[tuple[int, Sequence[Any]]] = deque()
        in_file: Counter[str] = Counter()

        def requests() -> Iterator[Request]:
            for number, cells in self._table.rows:
                waiting.append((number, cells))
                try:
                    request = self._request(cells, documents, in_file)
                except UserError as error:
                    raise self._table.error(error.cause, number, error.hint) from error
                yield request

        unscored = 0
        for document in annotate(requests()):
            number, cells = waiting.popleft()
            answers = self._answers(document)
            if self._has_triggers and document.sentences and not answers:
                unscored += 1
            for answer in answers or [{}]:
                yield number, cells, [answer.get(name) for name in self._added]
        if unscored:
            say(f"Rows that name no trigger have no score: {unscored:,}.")

    def _request(self, cells: Sequence[Any], documents: Documents, in_file: Counter[str]) -> Request:
        row = {field: cells[at] for field, at in self._given.items() if not is_blank(cells[at])}
        text, name = row.get("text", ""), self._table.name
        if not isinstance(text, str | int | float):
            raise UserError(f"the text is of the type {type(text).__name__}, not a string")
        text = str(text)
        if "language" in row:
            documents = documents.in_language(str(row["language"]))
        if self.states_events and text:
            event = checked_event(self._event or row.get("event", ""))
            return Request(documents.make(name, sentences_of(text), event, in_file))
        if not self._has_triggers:
            return Request(documents.make(name, sentences_of(text), None, in_file))
        place = [row.get(field) for field in ("trigger", "start", "end")]
        spans = [] if place == [None, None, None] else [trigger_span(text, *place)]
        return documents.with_events(name, text, spans, in_file)

    def _answers(self, document: Document) -> list[dict[str, Any]]:
        if document.event:
            evidence = document.mentions[0].text if document.mentions else None
            return [{"score": document.score, "label": document.label, "evidence": evidence}]
        answers = []
        for mention in document.mentions:
            span, offset = mention.spans[0], document.sentences[mention.sentence].start or 0
            place = {"trigger": mention.text, "start": offset + span.start, "end": offset + span.end}
            answers.append(place | {"score": mention.score, "label": mention.label})
        return answers


def _positions(columns: Sequence[str], fields: Mapping[str, str]) -> dict[str, int]:
    names = [field_name(column) for column in columns]
    listed = f"The columns are {', '.join(map(repr, filter(None, columns)))}."
    for field, column in fields.items():
        if field not in FIELDS:
            raise UserError(f"--field has no field {field!r}", hint=f"Choose from {', '.join(FIELDS)}.")
        if column and field_name(column) not in names:
            raise UserError(f"the table has no column {column!r}", hint=listed)
    # A column that is merely called `language` may mean anything, such as the writer's mother tongue.
    found = columns_of(names, {"language": "", **fields})
    positions = {field: names.index(found[field][0]) for field in FIELDS if field in found}
    if "text" not in positions:
        raise UserError("the table has no column called text", hint=f"{listed} Name one: --field text=NAME")
    if ("start" in positions) != ("end" in positions):
        if fields.get("start") or fields.get("end"):
            raise UserError("start and end go together", hint=f"{listed} Name both: --field start=A --field end=B")
        positions = {field: at for field, at in positions.items() if field not in ("start", "end")}
    return positions


def _unused_names(added: Sequence[str], columns: Sequence[str]) -> list[str]:
    """If one of our names is taken, they all change, so that nobody reads the user's `score` beside our `label`."""
    taken = {field_name(column) for column in columns}
    names = list(added)
    while taken.intersection(names):
        names = [f"predicted_{name}" for name in names]
    return names
