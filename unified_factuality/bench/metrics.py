"""A metric is statistics per document and a function of their sum, so score, interval and test share one path."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unified_factuality.schema.predictions import Prediction, TaskName
from unified_factuality.schema.records import Document
from unified_factuality.tasks import TASKS
from unified_factuality.tasks.metrics import HEADLINES, LOWER_IS_BETTER, Array, Classes

__all__ = ["HEADLINES", "LOWER_IS_BETTER", "PRIMARY", "Array", "Metrics"]

PRIMARY = {name: task.primary for name, task in TASKS.items()}


@dataclass(frozen=True)
class Metrics:
    """A task's metrics over the classes of one corpus."""

    task: TaskName
    classes: tuple[str, ...]
    scored: tuple[str, ...] = ()

    def statistics(
        self, documents: Sequence[Document], predictions: Mapping[str, Prediction], only: Container[str] | None = None
    ) -> Array:
        """(documents, statistics): the sums over each document's items, or over those with the ids in `only`."""
        task, items, rows = TASKS[self.task], [], []
        for row, document in enumerate(documents):
            for item in task.items(document):
                if only is None or item.id in only:
                    items.append(item)
                    rows.append(row)
        by_item = task.statistics(items, [predictions[item.id] for item in items], Classes(self.classes, self.scored))
        sums = np.zeros((len(documents), by_item.shape[1]))
        if items:
            with_items, starts = np.unique(rows, return_index=True)
            sums[with_items] = np.add.reduceat(by_item, starts)
        return sums

    def confusion(self, sums: Array) -> Array:
        """(..., gold, predicted)"""
        return Classes(self.classes).confusion(sums)

    def values(self, sums: Array) -> dict[str, Array]:
        """Each metric, NaN where it is undefined, for sums of the shape (..., statistics)."""
        return TASKS[self.task].metrics(sums, Classes(self.classes, self.scored))
