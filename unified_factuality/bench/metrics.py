"""A metric is statistics per document and a function of their sum, so score, interval and test share one path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unified_factuality.schema.labels import LABEL_SCORES, label_of
from unified_factuality.schema.predictions import Prediction, Task
from unified_factuality.schema.records import Document
from unified_factuality.schema.spans import token_spans

Array = NDArray[np.float64]

PRIMARY: dict[Task, str] = {"mention": "mae", "document": "macro_f1", "inference": "macro_f1", "detection": "f1"}
HEADLINES = {
    "mae": "MAE",
    "pearson": "r",
    "class_mae": "MAE by class",
    "macro_f1": "macro F1",
    "micro_f1": "micro F1",
    "f1": "F1",
    "precision": "precision",
    "recall": "recall",
}
LOWER_IS_BETTER = ("mae", "class_mae")
_NO_VARIANCE = 1e-11  # what rounding leaves of a constant's


def _ratio(top: Array, bottom: Array, undefined: float = np.nan) -> Array:
    ratio = np.full(np.shape(top), undefined, float)
    np.divide(top, bottom, out=ratio, where=bottom > 0)
    return ratio


@dataclass(frozen=True)
class Metrics:
    """The columns of the statistics are the confusion matrix; then, for mentions, error by class and moments.

    `scored` restricts micro and macro F1, like `labels=` in scikit-learn. Without it they take the classes that occur.
    """

    task: Task
    classes: tuple[str, ...]
    scored: tuple[str, ...] = ()

    def statistics(self, documents: Sequence[Document], predictions: Mapping[str, Prediction]) -> Array:
        """(documents, statistics)"""
        if self.task == "detection":
            return np.array([_detected(document, predictions[document.id]) for document in documents], dtype=float)
        items: list[tuple[int, Any, Prediction]] = [
            (row, part, predictions[part.id])
            for row, document in enumerate(documents)
            for part in ((document,) if self.task == "document" else document.mentions)
        ]
        rows = np.array([row for row, _, _ in items])
        index, count = {name: at for at, name in enumerate(self.classes)}, len(self.classes)

        def by_document(columns: Any, width: int, values: Array | None = None) -> Array:
            return np.bincount(rows * width + columns, values, len(documents) * width).reshape(-1, width).astype(float)

        blocks = []
        if count:
            gold = np.array([index[self._gold_class(part)] for _, part, _ in items])
            guess = np.array([index[p.label or label_of(p.score or 0)] for _, _, p in items])
            blocks.append(by_document(gold * count + guess, count * count))
        if self.task == "mention":
            scores: Mapping[Any, float] = LABEL_SCORES
            x = np.array([part.score for _, part, _ in items])
            y = np.array([scores[p.label] if p.score is None else p.score for _, _, p in items])
            if count:
                blocks.append(by_document(gold, count, abs(x - y)))
            blocks += [by_document(0, 1, moment) for moment in (None, abs(x - y), x, y, x * x, y * y, x * y)]
        return np.hstack(blocks)

    def _gold_class(self, part: Any) -> str:
        return str(part.inference_label if self.task == "inference" else part.label or label_of(part.score))

    def confusion(self, sums: Array) -> Array:
        """(..., gold, predicted)"""
        count = len(self.classes)
        return sums[..., : count * count].reshape(*sums.shape[:-1], count, count)

    def values(self, sums: Array) -> dict[str, Array]:
        """Each metric, NaN where it is undefined, for sums of the shape (..., statistics)."""
        if self.task == "detection":
            right, found, gold = np.moveaxis(sums, -1, 0)
            return {
                "f1": _ratio(2 * right, found + gold),
                "precision": _ratio(right, found),
                "recall": _ratio(right, gold),
            }
        values = self._regression(sums) if self.task == "mention" else {}
        return values | (self._classification(self.confusion(sums)) if self.classes else {})

    def _regression(self, sums: Array) -> dict[str, Array]:
        count, *totals = np.moveaxis(sums[..., -7:], -1, 0)
        error, x, y, xx, yy, xy = (_ratio(total, count) for total in totals)
        spread_x, spread_y = xx - x * x, yy - y * y
        spread = np.where((spread_x > _NO_VARIANCE) & (spread_y > _NO_VARIANCE), spread_x * spread_y, 0)
        values = {"mae": error, "pearson": _ratio(xy - x * y, np.sqrt(spread)).clip(-1, 1)}
        if self.classes:
            support = self.confusion(sums).sum(-1)
            by_class = _ratio(sums[..., -7 - len(self.classes) : -7], support, 0)
            values["class_mae"] = _ratio(by_class.sum(-1), (support > 0).sum(-1))
        return values

    def _classification(self, confusion: Array) -> dict[str, Array]:
        right = np.diagonal(confusion, axis1=-2, axis2=-1)
        total = confusion.sum(-1) + confusion.sum(-2)
        f1 = _ratio(2 * right, total, 0)
        counted = np.isin(self.classes, self.scored) | (not self.scored) & (total > 0)
        return {
            "macro_f1": _ratio((f1 * counted).sum(-1), counted.sum(-1)),
            "micro_f1": _ratio(2 * (right * counted).sum(-1), (total * counted).sum(-1), 0),
            **{f"f1_{name}": f1[..., at] for at, name in enumerate(self.classes)},
        }


def _detected(document: Document, prediction: Prediction) -> tuple[int, int, int]:
    """Right, found and gold events in exhaustive sentences. A mention is found by its extent, a span or a token."""
    offsets = {at: token_spans(sentence) for at, sentence in enumerate(document.sentences) if sentence.exhaustive}
    skipped = set(range(len(document.sentences))) - offsets.keys()
    found = {(s.sentence, s.start, s.end) for s in prediction.spans or () if s.sentence not in skipped}
    gold = {(m.sentence, m.spans): m for m in document.mentions if m.sentence in offsets}
    unused = set(found)
    for mention in sorted(gold.values(), key=lambda mention: len(mention.text)):
        pieces = (*mention.spans, *(offsets[mention.sentence][token] for token in mention.tokens))
        forms = [(mention.spans[0].start, mention.spans[-1].end), *((piece.start, piece.end) for piece in pieces)]
        unused.discard(next((key for form in forms if (key := (mention.sentence, *form)) in unused), (-1, -1, -1)))
    return len(found) - len(unused), len(found), len(gold)
