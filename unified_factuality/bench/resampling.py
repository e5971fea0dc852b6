"""Means over folds and seeds, intervals and paired tests.

A metric is a function of statistics that are summed over documents, so all three share one path. Whole documents are
resampled, as the mentions of one err together. A mean over n seeds is resampled from Student's t with n - 1 degrees of
freedom: drawing from the few seeds themselves could never leave their range, and is far too sure.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate, pairwise
from operator import sub

import numpy as np

from unified_factuality.bench.evaluation import Evaluation
from unified_factuality.schema.predictions import Prediction
from unified_factuality.tasks import TASKS
from unified_factuality.tasks.metrics import LOWER_IS_BETTER, Array, Classes
from unified_factuality.tasks.task import Item, Task

Answers = Mapping[str, Prediction]
Interval = tuple[float, float]

RESAMPLES = 1000
SIGNIFICANCE = 0.05
FEWEST_DOCUMENTS = 20
FEWEST_FOR_R = 30
FEWEST_WITH_A_CLASS = 15
_ROUNDING = 1e-9
_CELLS_AT_ONCE = 2**18
# The weight of a document that was not drawn. Were it 0, rare classes would drop out of a resample's averages over
# classes, and the interval would be that of an easier metric.
_TRACE = 1e-15


@dataclass(frozen=True)
class Statistics:
    """A system's statistics, of the shape (seeds, documents, statistics). The documents are in order of fold."""

    task: Task
    classes: Classes
    by_document: Array
    fold_sizes: Sequence[int]

    @property
    def seeds(self) -> int:
        return len(self.by_document)

    @property
    def documents(self) -> int:
        return sum(self.fold_sizes)

    @cached_property
    def by_seed(self) -> dict[str, Array]:
        """Each metric's value with each seed."""
        sums = self._fold_sums(np.ones((1, self.documents)), self.by_document)
        return {name: values[:, 0] for name, values in self._mean_over_folds(sums).items()}

    def means(self) -> dict[str, float | None]:
        return {name: _number(values.mean()) for name, values in self.by_seed.items()}

    def pooled(self) -> dict[str, float | None]:
        by_seed = self.task.metrics(self.by_document.sum(1), self.classes)
        return {name: _number(values.mean()) for name, values in by_seed.items()}

    def intervals(self, minus: "Statistics | None" = None) -> tuple[dict[str, Interval | None], dict[str, str]]:
        """The 95% interval of each of `means`, or of the gap to another system's; and the reasons for missing ones."""
        sides = [self] if minus is None else [self, minus]
        intervals: dict[str, Interval | None] = dict.fromkeys(self.by_seed)
        too_few, reasons = self._too_few(), {}
        for name in intervals:
            value = reduce(sub, [side.by_seed[name].mean() for side in sides])
            if np.isnan(value):
                continue
            if name in too_few:
                reasons[name] = too_few[name]
                continue
            resampled = reduce(sub, [side._resampled[name] for side in sides])
            defined = resampled[~np.isnan(resampled)]
            if len(defined) < 0.9 * RESAMPLES:
                reasons[name] = "without a few of the documents it is undefined"
            elif np.ptp(defined) < _ROUNDING and name not in LOWER_IS_BETTER:
                reasons[name] = "every resample gives the same value"
            else:
                deviations = _widened(defined - value, reduce(sub, [side._influences[name] for side in sides]))
                deviations += _seed_deviations([side.by_seed[name] for side in sides])[: len(defined)]
                ends = np.quantile(value + deviations, [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2])
                least, most = _range(name)
                low, high = ends.clip(least, most) if minus is None else ends.clip(least - most, most - least)
                intervals[name] = (float(low), float(high))
        return intervals, reasons

    def p_values(self, other: "Statistics") -> dict[str, float | None]:
        """A two-sided paired test of each metric.

        Chance is simulated by letting each document's answers change systems with probability one half, and by
        resampling each side's mean over seeds.
        """
        (our_half, our_rest), (their_half, their_rest) = self._halves, other._halves
        first, second = self._mean_over_folds(our_rest + their_half), self._mean_over_folds(their_rest + our_half)
        p_values: dict[str, float | None] = dict.fromkeys(first)
        for name in first:
            seeds = self.by_seed[name], other.by_seed[name]
            if not np.isnan(gap := seeds[0].mean() - seeds[1].mean()):
                # The sign makes the result the same whichever system is named first.
                by_chance = np.sign(gap) * (first[name] - second[name]) + _seed_deviations(seeds)
                smaller = np.count_nonzero(abs(by_chance) < abs(gap) - _ROUNDING)
                p_values[name] = float(1 + RESAMPLES - smaller) / (1 + RESAMPLES)
        return p_values

    def _too_few(self) -> dict[str, str]:
        """The metrics whose intervals would miss too often (benchmarks/calibration.py), each with the reason."""
        if self.documents < FEWEST_DOCUMENTS:
            return dict.fromkeys(self.by_seed, f"there are fewer than {FEWEST_DOCUMENTS} documents")
        has_class = self.classes.confusion(self.by_document[0]).sum(-1) > 0
        by_fold = self._fold_sums(np.ones((1, self.documents)), has_class.astype(float))[:, 0]
        counts = dict(zip(self.classes.names, by_fold.T, strict=True))
        rare = [name for name, count in counts.items() if count.sum() < FEWEST_WITH_A_CLASS or count.min() < 2]
        reason = f"fewer than {FEWEST_WITH_A_CLASS} documents"
        if len(self.fold_sizes) > 1:
            reason += ", or fewer than 2 in some fold,"
        reasons = {f"f1_{name}": f"{reason} have that class" for name in rare}
        if self.documents < FEWEST_FOR_R:
            reasons["pearson"] = f"there are fewer than {FEWEST_FOR_R} documents"
        for metric, averaged in {"class_mae": counts, "macro_f1": self.classes.scored or counts}.items():
            if names := [name for name in rare if name in averaged and counts[name].any()]:
                reasons[metric] = f"{reason} have the class {' or '.join(names)}"
            elif np.count_nonzero(has_class.any(0)) == 1:
                reasons[metric] = "only one class occurs"
        return {metric: reasons[metric] for metric in self.by_seed if metric in reasons}

    @cached_property
    def _resampled(self) -> dict[str, Array]:
        """`means` in each bootstrap resample of the documents. The resamples are the same for every system."""
        chunks = []
        for generator, draws in self._chunks():
            picks = generator.integers(self.documents, size=(draws, self.documents))
            picks += self.documents * np.arange(draws)[:, None]
            weights = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
            chunks.append(self._fold_sums(weights.astype(float) + _TRACE, self.by_document))
        by_seed = self._mean_over_folds(np.concatenate(chunks, axis=-2))
        return {name: values.mean(0) for name, values in by_seed.items()}

    @cached_property
    def _influences(self) -> dict[str, Array]:
        """How far each of `means` moves when each document in turn is left out: the jackknife."""
        influences: dict[str, list[Array]] = {name: [] for name in self.by_seed}
        for start, end in pairwise(accumulate(self.fold_sizes, initial=0)):
            fold = self.by_document[:, start:end]
            sums = fold.sum(1, keepdims=True)
            whole = self.task.metrics(sums, self.classes)
            for name, without in self.task.metrics(sums - fold + _TRACE * fold, self.classes).items():
                influences[name].append((without - whole[name]).mean(0) / len(self.fold_sizes))
        return {name: np.nan_to_num(np.concatenate(folds)) for name, folds in influences.items()}

    @cached_property
    def _halves(self) -> tuple[Array, Array]:
        """The sums over random halves of the documents, which are the same for every system, and over the rest."""
        mean = self.by_document.mean(0)
        halves = (generator.integers(2, size=(draws, self.documents)) for generator, draws in self._chunks())
        sums = np.concatenate([self._fold_sums(half.astype(float), mean) for half in halves], axis=-2)
        return sums, self._fold_sums(np.ones((1, self.documents)), mean) - sums

    def _fold_sums(self, weights: Array, by_document: Array) -> Array:
        """(folds, ..., draws, statistics) for weights of the shape (draws, documents)."""
        edges = pairwise(accumulate(self.fold_sizes, initial=0))
        return np.stack([weights[:, start:end] @ by_document[..., start:end, :] for start, end in edges])

    def _mean_over_folds(self, sums: Array) -> dict[str, Array]:
        return {name: values.mean(0) for name, values in self.task.metrics(sums, self.classes).items()}

    def _chunks(self) -> Iterator[tuple[np.random.Generator, int]]:
        """The resamples, so many at a time that their weights stay small."""
        generator, step = np.random.default_rng(0), max(1, _CELLS_AT_ONCE // self.documents)
        for done in range(0, RESAMPLES, step):
            yield generator, min(step, RESAMPLES - done)


def statistics_of(evaluation: Evaluation, seeds: Sequence[Answers], only: Container[str] | None = None) -> Statistics:
    """Of all items, or of those with the ids in `only`. Such a group, like a pilot, is too small to cut into folds."""
    task = TASKS[evaluation.task]
    classes = task.classes(evaluation.corpus.stored.recipe)
    items: list[Item] = []
    starts = []
    for document in evaluation.documents:
        if own := [item for item in task.items(document) if only is None or item.id in only]:
            starts.append(len(items))
            items += own
    by_item = [task.statistics(items, [answers[item.id] for item in items], classes) for answers in seeds]
    fold_sizes = [len(documents) for documents in evaluation.rounds.values()]
    if only is not None or evaluation.pilot is not None:
        fold_sizes = [len(starts)]
    return Statistics(task, classes, np.stack([np.add.reduceat(rows, starts) for rows in by_item]), fold_sizes)


def _widened(deviations: Array, influences: Array) -> Array:
    """Bootstrap deviations are too small where a few documents hold most of the variance.

    They get at least the jackknife's spread, and the tails of Student's t with Satterthwaite's degrees of freedom.
    """
    squares, documents = influences**2, len(influences)
    variance = squares.sum()
    if min(np.sqrt(variance), deviations.std()) < _ROUNDING:
        return deviations
    freedom = 2 * variance**2 / max(documents * squares.var(), 2 * variance**2 / (documents - 1))
    tails = np.sqrt(freedom / np.random.default_rng(1).chisquare(freedom, len(deviations)))
    spread = max(1, np.sqrt(variance) / deviations.std()) * np.sqrt(documents / (documents - 1))
    widened: Array = deviations * spread * tails
    return widened


def _seed_deviations(sides: Sequence[Array]) -> Array:
    """Draws of how far a mean over seeds, or the gap between two, may lie from that over all seeds (Welch's t).

    A side with one seed is taken to vary as much as the other.
    """
    several = [values for values in sides if len(values) > 1]
    if len(several) == 2:
        parts = [values.var(ddof=1) / len(values) for values in several]
    else:
        parts = [values.var(ddof=1) * sum(1 / len(side) for side in sides) for values in several]
    if np.sqrt(variance := sum(parts)) < _ROUNDING:
        return np.zeros(RESAMPLES)
    freedom = variance**2 / sum(part**2 / (len(values) - 1) for part, values in zip(parts, several, strict=True))
    deviations: Array = np.sqrt(variance) * np.random.default_rng(2).standard_t(freedom, RESAMPLES)
    return deviations


def _range(metric: str) -> Interval:
    if metric in LOWER_IS_BETTER:
        return 0, np.inf
    return (-1 if metric == "pearson" else 0), 1


def _number(value: np.floating) -> float | None:
    return None if np.isnan(value) else float(value)
