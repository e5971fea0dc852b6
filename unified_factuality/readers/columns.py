"""Which column of a user's table holds what."""

import re
from collections.abc import Collection, Mapping

from unified_factuality.schema.records import SPLIT_NAMES
from unified_factuality.textfiles import field_name

# Each field's usual names, best first, as patterns for a column's letters and digits.
_USUAL_NAMES = {
    "text": ("text", "sentence", "sentencetext"),
    "trigger": ("trigger", "triggerword"),
    "start": ("start", "(char|span|trigger)start|start(char|offset)"),
    "end": ("end", "(char|span|trigger)end|end(char|offset)"),
    "score": ("score",),
    "label": ("label",),
    "ratings": (),
    "annotator": ("annotator", "(annotator|rater|coder|worker)(id|name)?"),
    "document": (
        "document",
        "doc(ument)?id",
        "doc(ument)?(name|no|nr|num|number|key|idx|index)?",
        "(article|story)(id|name)",
    ),
    "split": ("split", "data(set)?split|partition"),
    "language": ("language", "lang"),
}
FIELDS = tuple(_USUAL_NAMES)
_ONE_OF_SEVERAL_RATINGS = re.compile(r"(ann|annotator|rater|coder|judge|rating|score|label)([\W_]?\d+|[\W_][a-z])")
_LETTERED_VALUE = re.compile(r"(rating|score|label)[\W_][a-z]")
_MAY_HOLD_SPLITS = ("set", "subset", "dataset", "data_set", "fold", "phase", "portion", "part", "section", "train_test")
_MENTIONS_FRAME = {"document_id", "sentence", "text", "native_label"}  # in `uf.mentions`, `text` is the trigger
VALUE_FIELDS = ("score", "label", "ratings")

WANTED = "the columns text, trigger (or start and end) and score (or label)"
RENAMING_HINT = "Name yours with --field text=Sentence, and a column for each annotator with --field score=ann,bo,cy."


def columns_of(names: Collection[str], chosen: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """The columns of each field that the table has. `chosen` is what the user said; an empty name means none.

    A field has one column, but `ratings` has one for each annotator.
    """
    if "text" not in chosen and _MENTIONS_FRAME.issubset(names):
        chosen = {**chosen, "text": "sentence"}
    columns = {}
    for field, given in chosen.items():
        wanted = [field_name(given)]
        if wanted[0] not in names and field in VALUE_FIELDS:
            wanted = list(dict.fromkeys(map(field_name, given.split(","))))
        if all(name and name in names for name in wanted):
            columns["ratings" if len(wanted) > 1 else field] = tuple(wanted)
    taken = {name for found in columns.values() for name in found}
    free = {re.sub(r"[\W_]", "", name): name for name in names if name not in taken}
    for field, patterns in _USUAL_NAMES.items():
        usual = [name for pattern in patterns for letters, name in free.items() if re.fullmatch(pattern, letters)]
        if usual and field not in chosen and not _is_set_aside(field, chosen):
            columns[field] = (usual[0],)
    if not any(field in columns or chosen.get(field) for field in VALUE_FIELDS):
        ratings = tuple(name for name in free.values() if _ONE_OF_SEVERAL_RATINGS.fullmatch(name))
        if len(ratings) > 1 and not _has_stray_letter(ratings):
            columns["ratings"] = ratings
    return columns


def _has_stray_letter(ratings: Collection[str]) -> bool:
    """Beside `score_a` and `score_b`, `score_n` is more likely a count than an annotator's."""
    letters = {ord(name[-1]) for name in ratings if _LETTERED_VALUE.fullmatch(name)}
    return bool(letters) and max(letters) - min(letters) >= len(letters)


def split_column(cells: Mapping[str, object]) -> str | None:
    """A column whose name does not settle that it holds the splits, but whose cell in this row does."""
    for name in _MAY_HOLD_SPLITS:
        if str(cells.get(name)).strip().lower() in SPLIT_NAMES:
            return name
    return None


def _is_set_aside(field: str, chosen: Mapping[str, str]) -> bool:
    """Beside the values that the user names, a column that is merely called `label` or `score` is an attribute."""
    if field == "label":
        return bool(chosen.get("score"))
    return field == "score" and "," in chosen.get("label", "")


def missing_fields(columns: Collection[str]) -> list[str]:
    missing = []
    if "text" not in columns:
        missing.append("text")
    if "trigger" not in columns and not ("start" in columns and "end" in columns):
        missing.append("trigger (or start and end)")
    if not any(field in columns for field in VALUE_FIELDS):
        missing.append("score (or label)")
    return missing
