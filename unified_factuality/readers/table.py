"""A user's own corpus: a CSV, TSV or JSON Lines file with a row per mention."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, Entry, Reading
from unified_factuality.readers.files import File
from unified_factuality.readers.grouping import grouped
from unified_factuality.schema.labels import LABELS, label_of
from unified_factuality.schema.records import SPLIT_NAMES, Sentence, Span, Split, split_named
from unified_factuality.text.fingerprints import short_hash
from unified_factuality.textfiles import number, rows

SUFFIXES = (".csv", ".tsv", ".jsonl")
FIELDS = ("text", "trigger", "start", "end", "score", "label", "document", "split")
_WANTED = "the columns text, trigger (or start and end) and score (or label); --field renames them"
# A letter or digit of a script that puts spaces between its words
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u9fff]"
_GUARD = re.compile(r"'(?=[\t\r]|['\s]*+[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class _Row:
    file: File
    line: int
    document: str | None
    split: Split | None
    text: str
    span: Span
    value: object
    rest: list[tuple[str, str]]


def recognises(file: File) -> bool:
    return file.suffix in SUFFIXES


def read(files: Sequence[File], reading: Reading) -> Iterator[Entry]:
    parsed = (row for file in files for row in _rows(file, reading))
    keyed = ((f"document {r.document}" if r.document else f"{r.split} {short_hash(r.text)}", r) for r in parsed)
    numbers, first = count(), None
    for _, group in grouped(keyed):
        top = group[0]
        first = first or top
        for row in group:
            for name in ("split", "document"):
                if (getattr(row, name) is None) != (getattr(first, name) is None):
                    empty = row if getattr(row, name) is None else first
                    raise UserError(f"the row has no {name}, but others have", empty.file.path, empty.line)
            if row.split != top.split:
                cause = f"the document {row.document} is in two splits: {top.split} and {row.split}"
                raise UserError(cause, row.file.path, row.line)
        yield _document(group, top.document or str(next(numbers)), reading)


def _document(group: list[_Row], native_id: str, reading: Reading) -> Entry:
    top = group[0]
    draft = Draft(reading, native_id, top.file, top.line, split=top.split)
    indices = {text: index for index, text in enumerate(dict.fromkeys(row.text for row in group))}
    draft.sentences += [Sentence(str(i), text, exhaustive=reading.recipe.exhaustive) for text, i in indices.items()]
    seen: dict[str, _Row] = {}
    for row in group:
        name = f"{indices[row.text]}.{row.span.start}-{row.span.end}"
        if exported := dict(row.rest).get("mention_id"):  # FactBank can have two mentions on one span
            name += f".{exported.rpartition('/')[2]}"
        if (earlier := seen.setdefault(name, row)) is row:
            reading.inputs[draft.config][row.file] = None
            draft.mention(name, indices[row.text], row.value, row.line, spans=[row.span], attributes=row.rest)
        elif reading.scale.value(earlier.value) == reading.scale.value(row.value):
            draft.leave_out("a repeated row")
        else:
            raise UserError(f"line {earlier.line} gives the same mention another value", row.file.path, row.line)
    return draft.finish()


def _rows(file: File, reading: Reading) -> Iterator[_Row]:
    def is_header(cells: Collection[str]) -> bool:
        names = reading.options.renamed(dict.fromkeys(cells)).keys()
        return (
            "text" in names and ("trigger" in names or {"start", "end"} <= names) and bool({"score", "label"} & names)
        )

    for line, raw in rows(file.path, is_header, _WANTED):
        row = reading.options.renamed(_unguarded(raw) if "mention_id" in raw else raw)
        try:
            if not isinstance(row.get("text"), str):
                raise UserError(f"the row has no text; its fields are {', '.join(row)}")
            split = split_named(row["split"]) if "split" in row else reading.options.split
            if split is None and file.path.stem.lower() in SPLIT_NAMES:
                split = reading.split(file)
            span, value = _span(row), _value(row, file, line, reading)
        except UserError as error:
            raise UserError(error.cause, file.path, line, error.hint) from error
        margin = len(row["text"]) - len(row["text"].lstrip())
        rest = [(name, str(cell).strip()) for name, cell in sorted(row.items()) if name not in FIELDS]
        document = str(row["document"]).strip() if "document" in row else None
        span = Span(span.start - margin, span.end - margin)
        yield _Row(file, line, document, split, row["text"].strip(), span, value, rest)


def _unguarded(row: dict[str, Any]) -> dict[str, Any]:
    """A row of `uf export`, without the apostrophes that keep its cells from being formulas."""
    plain = {key: cell[1:] if _GUARD.match(str(cell)) else cell for key, cell in row.items()}
    if plain.get("text") != row.get("text"):
        plain |= {key: offset - 1 for key in ("start", "end") if (offset := number(row.get(key))) is not None}
    return plain


def _span(row: dict[str, Any]) -> Span:
    text, trigger = row["text"], str(row.get("trigger", "")).strip()
    if "start" in row or "end" in row:
        start, end = number(row.get("start")), number(row.get("end"))
        if start is None or end is None or start % 1 or end % 1 or not 0 <= start < end <= len(text):
            raise UserError(f"start {row.get('start')!r} and end {row.get('end')!r} are no span of the text")
        held = text[int(start) : int(end)]
        if held != (trigger or held.strip()):
            raise UserError(f"the span holds {held!r}, not " + (f"its word {trigger!r}" if trigger else "whole words"))
        return Span(int(start), int(end))
    if not trigger:
        raise UserError("the row has neither a trigger nor start and end")
    found = [Span(at, at + len(trigger)) for at in _occurrences(text, trigger)]
    if len(found) > 1:
        raise UserError(
            f"the trigger {trigger!r} occurs {len(found)} times in its sentence", hint="Give start and end."
        )
    if not found:
        raise UserError(f"the trigger {trigger!r} is not a word of its sentence")
    return found[0]


def _occurrences(text: str, trigger: str) -> Iterator[int]:
    """Where the trigger stands without being part of a longer word."""
    at = -1
    while (at := text.find(trigger, at + 1)) >= 0:
        edges = text[max(at - 1, 0) : at + 1], text[at + len(trigger) - 1 : at + len(trigger) + 1]
        if not any(re.fullmatch(_LETTER * 2, edge) for edge in edges[at == 0 :]):
            yield at


def _value(row: dict[str, Any], file: File, line: int, reading: Reading) -> object:
    values = [reading.value(row[name], file, line) for name in ("score", "label") if name in row]
    if not values:
        raise UserError("the row has neither a score nor a label")
    if values[-1][2] in LABELS and label_of(values[0][0]) != values[-1][2]:
        raise UserError(f"the score {values[0][0]:g} is in the class {label_of(values[0][0])}, not {values[-1][2]}")
    return values[0][2]
