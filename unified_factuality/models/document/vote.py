"""`mention-vote`: the document's label from the sentence labels alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import msgspec

from unified_factuality.models.document.cues import Cue, read_cues
from unified_factuality.models.document.mentions import MentionFinder
from unified_factuality.models.protocol import Context
from unified_factuality.models.saved import read_state
from unified_factuality.schema.labels import LABELS, Label, inference_of
from unified_factuality.schema.predictions import Prediction, TaskName, Weight
from unified_factuality.schema.records import Document

FILE = "vote.json"


class Fitted(msgspec.Struct, frozen=True):
    task: TaskName
    end_to_end: bool
    cues: list[Cue]
    precedence: list[Label]


class MentionVote:
    """The commonest label among the mentions. A tie goes to the label that won the most of its disputes in training."""

    tasks = ("document", "inference")

    def __init__(self, cues: str = "") -> None:
        self._cues = cues

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        cues = read_cues(Path(self._cues)) if self._cues else []
        find = MentionFinder(context.end_to_end, cues)
        disputes: Counter[Label] = Counter()
        won: Counter[Label] = Counter()
        for document in train:
            if document.label and len(labels := {mention.label for mention in find(document)}) > 1:
                disputes.update(labels)
                won.update(labels & {document.label})
        precedence = sorted(LABELS, key=lambda label: -won[label] / max(1, disputes[label]))
        self._fitted = Fitted(context.task, context.end_to_end, cues, precedence)

    def predict(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        find = MentionFinder(self._fitted.end_to_end, self._fitted.cues)
        for document in documents:
            mentions = find(document)
            votes = Counter(mention.label for mention in mentions)
            winner = max(self._fitted.precedence, key=votes.__getitem__) if votes else "Uu"
            if self._fitted.task == "inference":
                yield from (Prediction(m.id, label=inference_of(m.label, winner)) for m in mentions if m.id)
            else:
                weights = (
                    Weight(m.sentence, 1 / votes[winner] if m.label == winner else 0.0, m.id, m.label) for m in mentions
                )
                yield Prediction(document.id, label=winner, weights=tuple(weights))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self._fitted))

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls()
        model._fitted = read_state(folder / FILE, Fitted)
        return model
