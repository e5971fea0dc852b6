"""Means over folds and seeds, intervals and paired tests, all by whole documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np

from unified_factuality.bench.metrics import Array, Metrics

RESAMPLES = 1000
_CELLS_AT_ONCE = 2**18
# The weight of a document that was not drawn. Were it 0, rare classes would drop out of a resample's averages over
# classes, and the interval would be that of an easier metric.
_TRACE = 1e-15


@dataclass(frozen=True)
class Sample:
    """A system's statistics, (seeds, documents, statistics), with the number of documents in each fold."""

    metrics: Metrics
    statistics: Array
    sizes: Sequence[int]

    def _fold_sums(self, weights: Array, statistics: Array) -> Array:
        """(folds, ..., draws, statistics) for weights of the shape (draws, documents)."""
        edges = pairwise(accumulate(self.sizes, initial=0))
        return np.stack([weights[:, start:end] @ statistics[..., start:end, :] for start, end in edges])

    def _mean_over_folds(self, sums: Array) -> dict[str, Array]:
        return {name: value.mean(0) for name, value in self.metrics.values(sums).items()}

    def _weighted(self, weights: Array) -> dict[str, Array]:
        by_seed = self._mean_over_folds(self._fold_sums(weights, self.statistics))
        return {name: value.mean(0) for name, value in by_seed.items()}

    def _draws(self) -> Iterator[tuple[np.random.Generator, int, int]]:
        generator, documents = np.random.default_rng(0), sum(self.sizes)
        step = max(1, _CELLS_AT_ONCE // documents)
        for done in range(0, RESAMPLES, step):
            yield generator, min(step, RESAMPLES - done), documents

    def means(self) -> dict[str, float | None]:
        return {name: _number(value[0]) for name, value in self._weighted(np.ones((1, sum(self.sizes)))).items()}

    def pooled(self) -> dict[str, float | None]:
        return {name: _number(value.mean()) for name, value in self.metrics.values(self.statistics.sum(1)).items()}

    def intervals(self) -> dict[str, tuple[float, float] | None]:
        """95% percentile intervals of `means`, over the resamples in which the metric is defined."""
        chunks = []
        for generator, draws, documents in self._draws():
            picks = generator.integers(documents, size=(draws, documents)) + documents * np.arange(draws)[:, None]
            weights = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
            chunks.append(self._fold_sums(weights.astype(float) + _TRACE, self.statistics))
        intervals: dict[str, tuple[float, float] | None] = {}
        for name, by_seed in self._mean_over_folds(np.concatenate(chunks, axis=-2)).items():
            values = np.sort(by_seed.mean(0))
            values = values[~np.isnan(values)]
            tail = len(values) // 40
            enough = len(values) >= 40 and sum(self.sizes) > 1
            intervals[name] = (float(values[tail]), float(values[-1 - tail])) if enough else None
        return intervals

    def p_values(self, other: "Sample") -> dict[str, float | None]:
        """A two-sided paired permutation test: each document's answers change systems with probability one half."""
        ours, theirs = self.statistics.mean(0), other.statistics.mean(0)
        everything = np.ones((1, len(ours)))
        our_sums, their_sums = self._fold_sums(everything, ours), self._fold_sums(everything, theirs)
        swaps = (rng.integers(2, size=(draws, documents)).astype(float) for rng, draws, documents in self._draws())
        moved = np.concatenate([self._fold_sums(w, theirs - ours) for w in chain([0 * everything], swaps)], axis=-2)
        first, second = self._mean_over_folds(our_sums + moved), self._mean_over_folds(their_sums - moved)
        gaps = {name: abs(first[name] - second[name]) for name in first}  # the first gap is the observed one
        return {
            name: None if np.isnan(gap[0]) else float(np.mean(~(gap < gap[0] - 1e-12))) for name, gap in gaps.items()
        }


def _number(value: np.floating) -> float | None:
    return None if np.isnan(value) else float(value)
