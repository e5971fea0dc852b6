"""Decides which columns of a prediction table are the system's answers.

Predictions are often written into a frame of the gold data, whose `score` and `label` then look like answers.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from unified_factuality import textfiles
from unified_factuality.errors import UserError
from unified_factuality.schema.labels import INFERENCES, LABEL_SCORES, LABELS, label_of
from unified_factuality.schema.records import Document, Mention
from unified_factuality.tasks.task import Item

Cells = Mapping[str, Any]  # a column's values, by the id of their row
Gold = Mapping[str, Item]

ANSWERS = ("score", "label", "spans")
CLASSES = {name.casefold(): name for name in (*LABELS, *INFERENCES)}
_ROUNDING = 0.0051  # gold that went through float32, or was saved with two decimals, is still gold
_NAMED_LIKE_AN_ANSWER = re.compile(
    r"(?<![a-z])(y?pred|y?hat|guess|answer|output|logit|estimate|hyp)|^(new|my|model|system)_(score|label)s?$"
    r"|^(score|label)s?[._]?(\d+|[xy]|new|model|system|left|right)$"
)
_HINT = "Name the system's own columns, as in --field score=prediction (in Python, fields={'score': 'prediction'})."


def class_in(cell: object) -> str | None:
    """The class that a cell names, in any letter case."""
    return CLASSES.get(textfiles.plain_signs(str(cell)).strip().casefold())


def checked_fields(fields: Mapping[str, str] | None) -> dict[str, str]:
    """The user's `--field` pairs, spelled as the columns of a row are."""
    named = {textfiles.field_name(field): textfiles.field_name(column) for field, column in (fields or {}).items()}
    for field in named:
        if field not in ("id", *ANSWERS):
            raise UserError(f"a prediction has no field {field!r}; --field takes id, {', '.join(ANSWERS)}")
    return named


def answer_columns(
    columns: Mapping[str, Cells], fields: Mapping[str, str], documents: Sequence[Document], source: Path | str
) -> dict[str, str]:
    """The column to read for each field of an answer: those that the user named, else those of the field's name."""
    if named := {field: column for field, column in fields.items() if field in ANSWERS}:
        for column in named.values():
            if column not in columns:
                raise UserError(f"no column {column!r} has a value; the columns are {', '.join(columns)}", source)
        return named
    if not (answers := [field for field in ANSWERS if field in columns]):
        raise UserError(f"no score, label or spans are given{_listed(list(columns))}", source, hint=_HINT)
    if len(answers) > 1 and "spans" in answers and not all(map(_holds_found_events, columns["spans"].values())):
        answers.remove("spans")  # the flat view's, which say where the mention is
    gold: dict[str, Item] = {document.id: document for document in documents}
    gold.update((mention.id, mention) for document in documents for mention in document.mentions)
    if doubt := _doubt(columns, answers, gold):
        raise UserError(f"the column of answers is in doubt: {doubt}", source, hint=_HINT)
    return {field: field for field in answers}


def _doubt(columns: Mapping[str, Cells], answers: Sequence[str], gold: Gold) -> str | None:
    others = [name for name in columns if name not in (*answers, "weights")]
    copies = [name for name in answers if _is_gold(columns[name], gold)]
    own = [name for name in answers if name not in copies]
    if copies and own and not _say_the_same(columns, copies[0]):
        return f"every row has the gold in {copies[0]}, but not in {own[0]}{_listed(others)}"
    if not own and others:
        return f"every row has the gold in {' and '.join(copies)}{_listed(others)}"
    for name in others:
        cells = columns[name]
        is_rival = _NAMED_LIKE_AN_ANSWER.search(name) and all(map(_could_be_an_answer, cells.values()))
        if is_rival and not _is_gold(cells, gold) and all(cells != columns[answer] for answer in answers):
            return f"it could be {' or '.join([*answers, name])}"
    return None


def _listed(others: Sequence[str]) -> str:
    return f"; the other columns are {', '.join(others)}" if others else ""


def _holds_found_events(cell: object) -> bool:
    return isinstance(cell, list | tuple) and all(isinstance(span, dict) and "sentence" in span for span in cell)


def _could_be_an_answer(cell: object) -> bool:
    return isinstance(cell, list) or textfiles.number(cell) is not None or class_in(cell) is not None


def _is_gold(cells: Cells, gold: Gold) -> bool:
    """Whether a column holds the gold in one form throughout: as scores, as classes or as a `ClassLabel`'s numbers."""
    pairs = [(cell, gold[item]) for item, cell in cells.items() if item in gold]
    forms = (_is_score, _is_score_to_one_decimal, _is_class, _is_class_number)
    return bool(pairs) and any(all(is_form(cell, item) for cell, item in pairs) for is_form in forms)


def _is_score(cell: object, item: Item) -> bool:
    number = textfiles.number(cell)
    return number is not None and item.score is not None and abs(number - item.score) <= _ROUNDING


def _is_score_to_one_decimal(cell: object, item: Item) -> bool:
    number = textfiles.number(cell)
    if number is None or item.score is None:
        return False
    return abs(number - round(number, 1)) <= _ROUNDING and abs(number - item.score) <= 10 * _ROUNDING


def _is_class(cell: object, item: Item) -> bool:
    name = class_in(cell)
    return name is not None and (name == item.label or (isinstance(item, Mention) and name == item.inference_label))


def _is_class_number(cell: object, item: Item) -> bool:
    return item.label is not None and textfiles.number(cell) == LABELS.index(item.label)


def _say_the_same(columns: Mapping[str, Cells], copy: str) -> bool:
    """Whether the column that equals the gold follows from the other, so that it cannot have lent anything."""
    scores, labels = columns.get("score", {}), columns.get("label", {})
    for item in columns[copy]:
        score, label = textfiles.number(scores.get(item)), class_in(labels.get(item))
        if score is None or label not in LABELS:
            return False
        if not (label == label_of(score) if copy == "label" else score == LABEL_SCORES[label]):
            return False
    return True
