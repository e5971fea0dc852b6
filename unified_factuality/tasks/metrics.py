"""The metrics' names, and the metrics over classes, which several tasks share."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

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


def ratio(top: Array, bottom: Array, undefined: float = np.nan) -> Array:
    result = np.full(np.shape(top), undefined, float)
    np.divide(top, bottom, out=result, where=bottom > 0)
    return result


@dataclass(frozen=True)
class Classes:
    """The classes of an evaluation, if it has any. Their confusion matrix is the first columns of its statistics.

    `scored` restricts micro and macro F1, like `labels=` in scikit-learn. Without it they take the classes that occur.
    """

    names: tuple[str, ...] = ()
    scored: tuple[str, ...] = ()

    def statistics(self, gold: Iterable[str], predicted: Iterable[str]) -> Array:
        """For each item, a 1 in its cell of the confusion matrix."""
        count, index = len(self.names), {name: at for at, name in enumerate(self.names)}
        cells = [index[row] * count + index[column] for row, column in zip(gold, predicted, strict=True)]
        return np.eye(count * count)[cells]

    def confusion(self, sums: Array) -> Array:
        """(..., gold, predicted)"""
        count = len(self.names)
        return sums[..., : count * count].reshape(*sums.shape[:-1], count, count)

    def metrics(self, sums: Array) -> dict[str, Array]:
        confusion = self.confusion(sums)
        right = np.diagonal(confusion, axis1=-2, axis2=-1)
        total = confusion.sum(-1) + confusion.sum(-2)
        f1 = ratio(2 * right, total, 0)
        counted = np.isin(self.names, self.scored) if self.scored else total > 0
        return {
            "macro_f1": ratio(f1.sum(-1, where=counted), counted.sum(-1)),
            "micro_f1": ratio(2 * right.sum(-1, where=counted), total.sum(-1, where=counted), 0),
            **{f"f1_{name}": f1[..., at] for at, name in enumerate(self.names)},
        }
