"""What every task says: the fields that a model is given, the items to answer, and how an answer counts."""

from abc import ABC, abstractmethod
from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import Any, Literal, TypeVar

import msgspec.inspect
from msgspec.structs import replace

from unified_factuality.schema.labels import LABEL_SCORES, LABELS, label_of
from unified_factuality.schema.predictions import Prediction, TaskName
from unified_factuality.schema.recipes import CorpusRecipe
from unified_factuality.schema.records import Document, Mention, Record, Sentence, Span
from unified_factuality.tasks.metrics import Array, Classes

Item = Document | Mention
Fields = Mapping[type[Record], tuple[str, ...]]
AnyRecord = TypeVar("AnyRecord", bound=Record)

TEXT: Fields = {
    Document: ("id", "native_id", "corpus", "language", "sentences", "event", "fold"),
    Sentence: ("id", "text", "tokens", "lemmas", "pos", "heads", "relations", "exhaustive"),
}
TEXT_AND_MENTIONS: Fields = {
    **TEXT,
    Document: (*TEXT[Document], "mentions"),
    Mention: ("id", "sentence", "spans", "tokens", "text"),
    Span: ("start", "end"),
}
TEXT_AND_LABELLED_MENTIONS: Fields = {**TEXT_AND_MENTIONS, Mention: (*TEXT_AND_MENTIONS[Mention], "score", "label")}


class Task(ABC):
    """The methods' defaults are those of a task whose answer is a factuality class, or a score that stands for one."""

    name: TaskName
    unit: Literal["mention", "document"]  # what the id of a prediction names
    given: Fields  # all other fields are blank in what a model gets, so a new field is hidden until it is listed
    primary: str  # the metric that ranks
    answer = "score or class"  # what a prediction must hold, in words
    gold: str  # what a corpus must hold, in words
    can_run_end_to_end = False  # with `TEXT` alone
    whole_documents = False  # whether shared text is sought by document: articles share bylines harmlessly

    @abstractmethod
    def items(self, document: Document) -> Sequence[Item]:
        """What a system must answer for a document that has its gold values."""

    def ids(self, document: Document) -> list[str]:
        return [item.id for item in self.items(document)]

    def asked(self, document: Document) -> Sequence[Item]:
        """What a model answers, which cannot tell the items that have gold values from the rest."""
        return [document] if self.unit == "document" else document.mentions

    def narrowed(self, document: Document, ids: Container[str]) -> Document:
        """A document that has some of these items, with no other item left to answer."""
        return document

    def model_input(self, document: Document, end_to_end: bool = False) -> Document:
        return _with_only(document, TEXT if end_to_end else self.given)

    def accepts(self, prediction: Prediction) -> bool:
        if prediction.label is None:
            return prediction.score is not None
        return prediction.label in LABELS

    def classes(self, recipe: CorpusRecipe) -> Classes:
        return Classes(LABELS if recipe.labels.classes else (), recipe.labels.scored)

    def gold_class(self, item: Item) -> str:
        return item.label or label_of(item.score or 0)

    def predicted_class(self, prediction: Prediction) -> str:
        return prediction.label or label_of(prediction.score or 0)

    def is_wrong(self, item: Item, prediction: Prediction) -> bool:
        return self.predicted_class(prediction) != self.gold_class(item)

    def error(self, item: Item, prediction: Prediction) -> float:
        """How far off an answer is, to sort by."""
        return abs(predicted_score(prediction) - (item.score or 0))

    def statistics(self, items: Sequence[Item], predictions: Sequence[Prediction], classes: Classes) -> Array:
        """A row for each item. Every metric is a function of the rows' sum."""
        return classes.statistics(map(self.gold_class, items), map(self.predicted_class, predictions))

    def metrics(self, sums: Array, classes: Classes) -> dict[str, Array]:
        """Each metric, NaN where it is undefined, for sums of the shape (..., statistics)."""
        return classes.metrics(sums)


def predicted_score(prediction: Prediction) -> float:
    """A class without a score counts as ±3, ±1 or 0."""
    scores: Mapping[Any, float] = LABEL_SCORES
    return scores[prediction.label] if prediction.score is None else prediction.score


def _with_only(record: AnyRecord, given: Fields) -> AnyRecord:
    names = given[type(record)]
    changes = dict(_blanks(type(record), names))
    for name in names:
        value = getattr(record, name)
        if isinstance(value, Record):
            changes[name] = _with_only(value, given)
        elif isinstance(value, tuple) and value and isinstance(value[0], Record):
            changes[name] = tuple(_with_only(part, given) for part in value)
    return replace(record, **changes)


@cache
def _blanks(kind: type[Record], given: tuple[str, ...]) -> dict[str, Any]:
    """For each field that is not given: null where it can be, else its default, else no items."""
    blanks: dict[str, Any] = {}
    for field in msgspec.structs.fields(kind):
        if field.name in given:
            continue
        if getattr(msgspec.inspect.type_info(field.type), "includes_none", False):
            blanks[field.name] = None
        else:
            blanks[field.name] = () if field.required else field.default
    return blanks
