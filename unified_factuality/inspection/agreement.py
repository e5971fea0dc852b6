"""How far annotators agree, and how high a correlation that leaves for any system to reach."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pvariance

from unified_factuality.schema.labels import Label
from unified_factuality.schema.records import Judgement, Mention


@dataclass(frozen=True)
class Agreement:
    """Over the `mentions` with two or more ratings. A figure is None where it is undefined.

    `alpha` is Krippendorff's, on the scores as an interval scale, and `class_alpha` on their classes as a nominal one.
    `highest_r` estimates Pearson's r between the gold scores and the true ones, which no system can expect to beat.
    """

    annotators: int
    mentions: int
    alpha: float | None
    class_alpha: float | None
    highest_r: float | None


def ratings_of(mention: Mention) -> list[Judgement]:
    """What annotators took the author's view to be. The views of other sources are no ratings of the same thing."""
    return [judgement for judgement in mention.judgements if judgement.annotator is not None and not judgement.source]


def agreement(ratings: Sequence[Sequence[Judgement]], gold: Sequence[float]) -> Agreement | None:
    """`ratings` and `gold` have an item for every mention of a corpus, however often it was rated."""
    rated = [judgements for judgements in ratings if len(judgements) > 1]
    if not rated:
        return None
    scores = [[judgement.score for judgement in judgements] for judgements in rated]
    classes = [Counter(judgement.label for judgement in judgements) for judgements in rated]
    annotators = {judgement.annotator for judgements in ratings for judgement in judgements}

    # A gold score is the mean of k ratings, and so has a k-th of a rating's noise.
    noise = sum(map(_squared_deviations, scores)) / sum(len(unit) - 1 for unit in scores)
    noise_in_gold = noise * fmean(1 / max(len(judgements), 1) for judgements in ratings)
    variance = pvariance(gold)
    highest_r = math.sqrt(max(0, 1 - noise_in_gold / variance)) if variance else None
    return Agreement(len(annotators), len(rated), _interval_alpha(scores), _nominal_alpha(classes), highest_r)


def _squared_deviations(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values)


def _interval_alpha(units: Sequence[Sequence[float]]) -> float | None:
    values = [value for unit in units for value in unit]
    if len(set(values)) == 1:
        return None
    observed = sum(_squared_deviations(unit) * len(unit) / (len(unit) - 1) for unit in units) / len(values)
    return 1 - observed / (_squared_deviations(values) / (len(values) - 1))


def _nominal_alpha(units: Sequence[Counter[Label | None]]) -> float | None:
    def disagreement(counts: Counter[Label | None]) -> float:
        return (counts.total() ** 2 - sum(count**2 for count in counts.values())) / (counts.total() - 1)

    everything = Counter(label for unit in units for label in unit.elements())
    if len(everything) == 1:
        return None
    return 1 - sum(map(disagreement, units)) / disagreement(everything)
