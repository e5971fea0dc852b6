"""A score or class for each of the corpus's mentions."""

from collections.abc import Container, Sequence

import numpy as np
from msgspec.structs import replace

from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Document
from unified_factuality.tasks.metrics import Array, Classes, ratio
from unified_factuality.tasks.task import TEXT_AND_MENTIONS, Item, Task, predicted_score

_MOMENTS = 7
_NO_VARIANCE = 1e-11  # what rounding leaves of a constant's


class MentionTask(Task):
    name = "mention"
    unit = "mention"
    given = TEXT_AND_MENTIONS
    primary = "mae"
    gold = "mention labels"

    def items(self, document: Document) -> Sequence[Item]:
        return document.mentions

    def narrowed(self, document: Document, ids: Container[str]) -> Document:
        return replace(document, mentions=tuple(mention for mention in document.mentions if mention.id in ids))

    def statistics(self, items: Sequence[Item], predictions: Sequence[Prediction], classes: Classes) -> Array:
        """The confusion matrix and the error by gold class, where there are classes; then the moments."""
        x = np.array([item.score for item in items], float)
        y = np.array([predicted_score(prediction) for prediction in predictions], float)
        error = abs(x - y)
        moments = np.column_stack([np.ones(len(x)), error, x, y, x * x, y * y, x * y])
        if not classes.names:
            return moments
        cells = super().statistics(items, predictions, classes)
        error_by_class = classes.confusion(cells).sum(-1) * error[:, None]
        return np.hstack([cells, error_by_class, moments])

    def metrics(self, sums: Array, classes: Classes) -> dict[str, Array]:
        count, *totals = np.moveaxis(sums[..., -_MOMENTS:], -1, 0)
        error, x, y, xx, yy, xy = (ratio(total, count) for total in totals)
        spread_x, spread_y = xx - x * x, yy - y * y
        spread = np.where((spread_x > _NO_VARIANCE) & (spread_y > _NO_VARIANCE), spread_x * spread_y, 0)
        metrics = {"mae": error, "pearson": ratio(xy - x * y, np.sqrt(spread)).clip(-1, 1)}
        if not classes.names:
            return metrics
        support = classes.confusion(sums).sum(-1)
        by_class = ratio(sums[..., -_MOMENTS - len(classes.names) : -_MOMENTS], support, 0)
        metrics["class_mae"] = ratio(by_class.sum(-1), (support > 0).sum(-1))
        return metrics | classes.metrics(sums)
