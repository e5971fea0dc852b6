"""1,000 resamples of all metrics, beside loading the evaluated data, and beside SciPy's bootstrap of MAE and r alone.

python -m benchmarks.resampling_speed    (on the configs of the store that are in benchmarks/results)
"""

from collections.abc import Callable
from pathlib import Path
from time import process_time
from timeit import repeat

import numpy as np
from scipy import stats

from unified_factuality.bench.evaluation import Corpus, evaluation_of
from unified_factuality.bench.resampling import statistics_of
from unified_factuality.bench.scoring import answers_in
from unified_factuality.cli.output import print_table
from unified_factuality.store.reading import Store


def milliseconds(work: Callable[[], object]) -> int:
    return round(1000 * min(repeat(work, number=1, repeat=5, timer=process_time)))


def row(path: Path) -> tuple[str, int, int, int]:
    config = path.parts[-3]

    def load() -> object:
        return evaluation_of(Corpus(Store(), config), None, False, "test", None)

    evaluation = evaluation_of(Corpus(Store(), config), None, False, "test", None)
    answers = answers_in(path, evaluation)
    pairs = np.array([(m.score, answers[m.id].score) for d in evaluation.documents for m in d.mentions]).T

    def with_scipy() -> None:
        for metric in (lambda x, y, axis: abs(x - y).mean(axis), lambda x, y, axis: stats.pearsonr(x, y, axis=axis)[0]):
            stats.bootstrap(pairs, metric, paired=True, n_resamples=1000, method="percentile")

    return (
        config,
        milliseconds(lambda: statistics_of(evaluation, [answers]).intervals()),
        milliseconds(load),
        milliseconds(with_scipy),
    )


if __name__ == "__main__":
    paths = sorted(Path(__file__).parent.glob("results/*/supervised/seed-0.jsonl"))
    print_table(("CPU ms, best of 5", "resampling", "loading", "SciPy"), map(row, paths))
