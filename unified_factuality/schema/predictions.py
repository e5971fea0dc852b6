"""A line of a prediction file. It holds no corpus text."""

from typing import Literal

from msgspec import Struct

from unified_factuality.schema.labels import Inference, Label
from unified_factuality.schema.records import Index

TaskName = Literal["mention", "document", "inference", "detection"]


class Weight(Struct, frozen=True, omit_defaults=True):
    """How much a sentence decided its document's label.

    `mention` is its id, where the model was given mentions. `label` is the class that the model read in it.
    """

    sentence: Index
    weight: float
    mention: str | None = None
    label: Label | None = None


class Found(Struct, frozen=True):
    """An event that a system found: characters of the sentence with this index."""

    sentence: Index
    start: Index
    end: Index


class Prediction(Struct, frozen=True, omit_defaults=True):
    """`id` names a mention (tasks `mention`, `inference`) or a document (`document`, `detection`)."""

    id: str
    score: float | None = None
    label: Label | Inference | None = None
    weights: tuple[Weight, ...] | None = None
    spans: tuple[Found, ...] | None = None
