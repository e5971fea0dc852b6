import json

import krippendorff
import numpy as np
import pytest

import unified_factuality as uf
from unified_factuality.inspection.agreement import agreement
from unified_factuality.schema.labels import LABELS
from unified_factuality.schema.records import Judgement


def simulated(seed, mentions, noise, missing):
    """True scores, and three annotators' ratings of them. The first annotator rates everything."""
    random = np.random.default_rng(seed)
    truth = random.uniform(-2, 2, mentions)
    table = (truth + random.normal(0, noise, (3, mentions))).clip(-3, 3)
    table[1:][random.random((2, mentions)) < missing] = np.nan
    ratings = [
        [Judgement((), f"a{n}", score, uf.label_of(score), None) for n, score in enumerate(column) if score == score]
        for column in table.T.tolist()
    ]
    return truth, table, ratings


@pytest.mark.parametrize("seed", range(4))
def test_alpha_is_the_librarys(seed):
    _, table, ratings = simulated(seed, 30, 0.3 + seed / 2, seed / 6)
    found = agreement(ratings, np.nanmean(table, 0).tolist())
    classes = [[LABELS.index(uf.label_of(score)) if score == score else score for score in row] for row in table]
    assert found.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="interval"))
    assert found.class_alpha == pytest.approx(krippendorff.alpha(classes, level_of_measurement="nominal"))


@pytest.mark.parametrize("missing", [0, 0.8])
def test_the_highest_r_is_that_of_a_system_that_knows_the_truth(missing):
    truth, table, ratings = simulated(0, 4000, 0.9, missing)
    gold = np.nanmean(table, 0)
    assert agreement(ratings, gold.tolist()).highest_r == pytest.approx(np.corrcoef(truth, gold)[0, 1], abs=0.02)


def test_what_is_undefined():
    same = [Judgement((), name, 3, "CT+", None) for name in "ab"]
    found = agreement([same, same], [3, 3])
    assert (found.alpha, found.class_alpha, found.highest_r) == (None, None, None)
    assert agreement([same[:1], []], [3, 0]) is None


def test_stats_counts_annotators_and_not_sources(jsonl, sample_store, tmp_path, uf):
    rows = [
        {"text": text, "trigger": "fell", "annotator": name, "score": score}
        for text, scores in {"It fell.": (3, 3), "It never fell.": (-3, -2)}.items()
        for name, score in zip("ab", scores, strict=True)
    ]
    uf("convert", jsonl("a", rows), "--name", "a", "-o", tmp_path / "store")
    found = json.loads(uf("stats", "--json", "--data", tmp_path / "store").stdout)["a"]["agreement"]
    assert (found["annotators"], found["mentions"], found["alpha"]) == (2, 2, pytest.approx(1 - 0.25 / 10.25))
    assert "0.976" in uf("stats", "--data", tmp_path / "store").stdout
    assert "Agreement" not in uf("stats", "factbank", "--data", sample_store).stdout
