"""`uf.score` on predictions in memory, with all metrics and intervals, beside SciPy's bootstrap of MAE and r alone.

python -m benchmarks.resampling_speed    (needs the real corpora in the store)
"""

from collections.abc import Callable
from time import process_time
from timeit import repeat

import numpy as np
from scipy import stats

import unified_factuality as uf
from unified_factuality.cli.output import print_table
from unified_factuality.schema.records import Split

SPLITS: list[tuple[str, Split]] = [
    ("meantime_2017", "test"),
    ("uw", "test"),
    ("uw", "validation"),
    ("uds_ih2", "train"),
]


def milliseconds(work: Callable[[], object]) -> int:
    return round(1000 * min(repeat(work, number=1, repeat=3, timer=process_time)))


def row(config: str, split: Split) -> tuple[str, int, int, int]:
    documents = uf.Store().stream(config, split)
    gold = {mention.id: mention.score for document in documents for mention in document.mentions}
    truth = np.array(list(gold.values()), float)
    guesses = truth + np.random.default_rng(0).normal(0, 1, len(truth))

    def ours() -> None:
        uf.score(config, {"id": list(gold), "score": guesses}, split=split)

    def with_scipy() -> None:
        for metric in (lambda x, y, axis: abs(x - y).mean(axis), lambda x, y, axis: stats.pearsonr(x, y, axis=axis)[0]):
            stats.bootstrap((truth, guesses), metric, paired=True, n_resamples=1000, method="percentile")

    return f"{config} {split}", len(gold), milliseconds(ours), milliseconds(with_scipy)


if __name__ == "__main__":
    print_table(("CPU ms, best of 3", "mentions", "uf.score", "SciPy"), [row(*each) for each in SPLITS])
