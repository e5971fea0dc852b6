"""Intervals and tests, on simulated systems whose truth is known."""

import numpy as np
import pytest
from scipy import stats

import unified_factuality as uf
from unified_factuality.bench.resampling import Statistics
from unified_factuality.schema.labels import LABELS
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Mention
from unified_factuality.tasks import TASKS
from unified_factuality.tasks.metrics import Classes


def simulated(gold, seeds, classes=(), folds=1):
    """A document for each gold score, and a row of answers for each seed."""
    task, items = TASKS["mention"], [Mention("", 0, (), (), "", float(score)) for score in gold]
    rows = [task.statistics(items, [Prediction("", float(x)) for x in seed], Classes(classes)) for seed in seeds]
    return Statistics(task, Classes(classes), np.stack(rows), [len(gold) // folds] * folds)


def test_intervals_agree_with_scipy_on_many_documents():
    errors = np.random.default_rng(0).exponential(size=500)
    expected = stats.bootstrap([errors], np.mean, method="percentile", random_state=0).confidence_interval
    assert simulated(0 * errors, [errors]).intervals()[0]["mae"] == pytest.approx(tuple(expected), abs=0.012)


def test_the_mentions_of_a_document_count_as_one(here):
    documents = uf.Store().splits("uw")["test"]
    errors = np.random.default_rng(0).uniform(size=len(documents))
    guesses = {m.id: m.score + error for d, error in zip(documents, errors, strict=True) for m in d.mentions}
    assert len(guesses) > len(documents)
    expected = simulated(0 * errors, [errors]).intervals()[0]["mae"]
    assert uf.score("uw", guesses).intervals["mae"] == pytest.approx(expected)


def test_intervals_hold_the_truth_where_errors_are_few_and_large():
    rng, held = np.random.default_rng(0), []
    for _ in range(200):
        errors = (rng.random(60) < 0.15) * rng.exponential(2, 60)
        low, high = simulated(0 * errors, [errors]).intervals()[0]["mae"]
        held.append(low <= 0.3 <= high)
    assert 0.9 <= np.mean(held) < 0.99


def test_an_interval_over_seeds_is_students():
    errors = [1.0, 1.1, 1.3]
    expected = stats.t.interval(0.95, 2, np.mean(errors), stats.sem(errors))
    assert simulated([0] * 20, [[e] * 20 for e in errors]).intervals()[0]["mae"] == pytest.approx(expected, abs=0.07)


def test_a_test_over_seeds_is_welchs():
    a, b = [1.0, 1.1, 1.3], [1.2, 1.4, 1.45, 1.5]
    first, second = (simulated([0] * 2000, [[error] * 2000 for error in side]) for side in (a, b))
    expected = stats.ttest_ind(a, b, equal_var=False).pvalue
    assert first.p_values(second)["mae"] == second.p_values(first)["mae"] == pytest.approx(expected, abs=0.025)


@pytest.mark.parametrize("seeds", [(3, 3), (2, 2), (3, 1)])
def test_a_system_seldom_differs_from_itself_and_mostly_from_a_far_worse_one(seeds):
    rng = np.random.default_rng(0)
    gold = rng.choice([3, 0], 60, p=[0.9, 0.1])

    def differs(gap):
        first, second = (
            simulated(gold, np.tile(rng.normal(mean, 0.1, (count, 1)), 60))
            for mean, count in zip((2.5, 2.5 - gap), seeds, strict=True)
        )
        return first.p_values(second)["mae"] < 0.05

    assert np.mean([differs(0) for _ in range(200)]) <= 0.07
    assert np.mean([differs(2) for _ in range(20)]) >= 0.9


def test_a_rare_class_takes_away_the_intervals_that_rest_on_it():
    rng = np.random.default_rng(0)
    gold = np.array([3, -3] * 40 + [0] * 2)
    intervals, reasons = simulated(gold, [gold + rng.normal(0, 1, 82)], LABELS).intervals()
    assert [name for name, found in intervals.items() if found] == ["mae", "pearson", "micro_f1", "f1_CT+", "f1_CT-"]
    assert reasons["class_mae"] == reasons["macro_f1"] == "fewer than 15 documents have the class Uu"
    assert simulated(gold[:80], [gold[:80] + rng.normal(0, 1, 80)], LABELS).intervals()[0]["class_mae"]
    assert simulated([3] * 40, [rng.uniform(0, 3, 40)], LABELS).intervals()[1]["class_mae"] == "only one class occurs"
    gold = np.repeat([3, -3, 3, 3], 20)
    assert "in some fold" in simulated(gold, [gold / 2], LABELS, folds=2).intervals()[1]["class_mae"]


def test_the_notes_say_what_is_left_out(uf, here, gold, write):
    (here / "seeds").mkdir()
    for seed in range(2):
        write(f"seeds/{seed}.csv", dict.fromkeys(gold, 1 + seed / 10))
    one = uf("bench", "score", "uw", "seeds/0.csv").stdout
    assert "One seed" in one
    assert "No interval for class_mae, macro_f1: fewer than 15 documents have the class" in one
    assert "Each side has one seed" in uf("bench", "compare", "seeds/0.csv", "seeds/1.csv").stdout
    assert "B has one seed" in uf("bench", "compare", "seeds", "seeds/1.csv").stdout
