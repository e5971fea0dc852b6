"""How often a 95% interval holds the true value, and how often `compare` tells a system from itself.

python -m benchmarks.calibration [TRIALS]    (needs the real corpora in the store)

A real test set, with the 2017 authors' predictions, stands for the population. A trial draws a test set from it
with replacement. With folds, the true value is the mean of the score over many such test sets.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from unified_factuality.bench.evaluation import Evaluation, corpus_of, evaluation_of
from unified_factuality.bench.resampling import SIGNIFICANCE, Answers, Statistics, statistics_of
from unified_factuality.bench.scoring import answers_in
from unified_factuality.cli.output import print_table
from unified_factuality.schema.predictions import Prediction
from unified_factuality.store.reading import Store
from unified_factuality.tasks.task import predicted_score

METRICS = ("mae", "pearson", "class_mae", "macro_f1", "micro_f1")
SYSTEM = "stanovsky-2017"  # its predictions never change
TEST_SETS = [  # config, documents, folds
    ("meantime_2017", 61, 1),
    ("meantime_2017", 20, 1),
    ("uw", 30, 1),
    ("uw", 265, 1),
    ("uw", 800, 1),
    ("uw", 120, 10),
]
# The standard deviations with which a seed moves all answers together, and each answer alone.
SEED_EFFECTS = {"together": (0.1, 0.0), "each alone": (0.0, 0.3), "both": (0.03, 0.3)}
SEEDS = [(2, 2), (3, 3), (5, 5), (3, 1)]
SEEDS_IN_ALL = 300

random = np.random.default_rng(0)


def committed(config: str) -> tuple[Evaluation, Answers]:
    evaluation = evaluation_of(corpus_of(Store(), config), None, False, "test", None)
    return evaluation, answers_in(Path(__file__).parent / "results" / config / SYSTEM / "seed-0.jsonl", evaluation)


def drawn(population: Statistics, seeds: int, documents: np.ndarray, folds: int = 1) -> Statistics:
    chosen = population.by_document[random.choice(population.seeds, seeds, replace=False)]
    return replace(population, by_document=chosen[:, documents], fold_sizes=[len(documents) // folds] * folds)


def share(outcomes: list[bool], trials: int) -> str:
    """Of the trials that gave an answer, with their number if some gave none."""
    if not outcomes:
        return "not shown"
    return f"{np.mean(outcomes):.1%}" + ("" if len(outcomes) == trials else f" of {len(outcomes)}")


def coverage(population: Statistics, seeds: int, size: int, folds: int, trials: int) -> list[str]:
    def test_set() -> Statistics:
        return drawn(population, seeds, random.integers(population.documents, size=size), folds)

    truth = population.pooled()
    if folds > 1:
        many = [test_set().by_seed for _ in range(1000)]
        truth = {name: float(np.nanmean([each[name] for each in many])) for name in METRICS}
    held = defaultdict(list)
    for _ in range(trials):
        for name, interval in test_set().intervals()[0].items():
            if interval is not None and (true := truth.get(name)) is not None:
                held[name].append(interval[0] <= true <= interval[1])
    return [share(held[name], trials) for name in METRICS]


def false_positives(population: Statistics, seeds: tuple[int, int], trials: int) -> list[str]:
    differs = defaultdict(list)
    for _ in range(trials):
        documents = random.integers(population.documents, size=population.documents)
        for name, p in drawn(population, seeds[0], documents).p_values(drawn(population, seeds[1], documents)).items():
            if p is not None:
                differs[name].append(p < SIGNIFICANCE)
    return [share(differs[name], trials) for name in METRICS]


def seeded_systems() -> Iterator[tuple[str, Statistics]]:
    evaluation, answers = committed("meantime_2017")
    scores = np.array([predicted_score(prediction) for prediction in answers.values()])
    for effect, (together, alone) in SEED_EFFECTS.items():
        moved = scores + random.normal(0, together, (SEEDS_IN_ALL, 1))
        moved += random.normal(0, alone, moved.shape)
        seeds = [dict(zip(answers, map(Prediction, answers, row), strict=True)) for row in moved.tolist()]
        yield effect, statistics_of(evaluation, seeds)


def main(trials: int) -> None:
    rows = []
    for config, size, folds in TEST_SETS:
        evaluation, answers = committed(config)
        rows.append((config, size, folds, *coverage(statistics_of(evaluation, [answers]), 1, size, folds, trials)))
    print_table(("coverage", "documents", "folds", *METRICS), rows)
    systems = dict(seeded_systems())
    print()
    print_table(
        ("coverage, seeds move answers", "seeds", *METRICS),
        [(name, n, *coverage(each, n, each.documents, 1, trials)) for name, each in systems.items() for n in (2, 3)],
    )
    print()
    print_table(
        ("false positives, seeds move answers", "seeds", *METRICS),
        [(name, str(n), *false_positives(each, n, trials)) for name, each in systems.items() for n in SEEDS],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
