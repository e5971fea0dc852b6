import json
import random

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

import unified_factuality as uf
from unified_factuality.schema.labels import LABELS, label_of


def noisy(gold, seed, noise=1.0):
    rng = random.Random(seed)
    return {item: score + rng.gauss(0, noise) for item, score in gold.items()}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("seed", range(4))
def test_mentions_against_sklearn_and_scipy(seed, gold, write):
    guesses = noisy(gold, seed)
    scores = uf.score("uw", write("a.csv", guesses))
    x, y = np.array(list(gold.values())), np.array(list(guesses.values()))
    a, b = np.array([label_of(v) for v in x]), [label_of(v) for v in y]
    assert scores.metrics == pytest.approx(
        {
            "mae": sk.mean_absolute_error(x, y),
            "pearson": stats.pearsonr(x, y)[0],
            "class_mae": np.mean([abs(x - y)[a == name].mean() for name in set(a)]),
            **{f"{kind}_f1": sk.f1_score(a, b, average=kind) for kind in ("macro", "micro")},
            **dict(zip((f"f1_{name}" for name in LABELS), sk.f1_score(a, b, labels=LABELS, average=None), strict=True)),
        }
    )
    assert [list(row.values()) for row in scores.confusion.values()] == sk.confusion_matrix(
        a, b, labels=LABELS
    ).tolist()


@pytest.mark.parametrize("constant", [3, 0.1, 2.7])
def test_a_constant_has_no_correlation(constant, gold, write):
    scores = uf.score("uw", write("a.csv", dict.fromkeys(gold, constant)))
    assert (scores.metrics["pearson"], scores.intervals["pearson"]) == (None, None)


def test_dlef_takes_three_classes_and_the_mean_over_folds(here):
    documents, rng = uf.Store().documents("dlef_en"), random.Random(0)
    guesses = {d.id: rng.choice([d.label, *LABELS]) for d in documents}
    scores = uf.score("dlef_en", write_rows(here / "a.jsonl", [{"id": i, "label": g} for i, g in guesses.items()]))

    def f1(part, kind):
        pairs = [d.label for d in part], [guesses[d.id] for d in part]
        return sk.f1_score(*pairs, labels=["CT+", "PS+", "CT-"], average=kind, zero_division=0)

    for kind in ("macro", "micro"):
        by_fold = [f1([d for d in documents if d.fold == fold], kind) for fold in range(10)]
        assert scores.metrics[f"{kind}_f1"] == pytest.approx(np.mean(by_fold))
        assert scores.pooled[f"{kind}_f1"] == pytest.approx(f1(documents, kind))
    one = uf.score("dlef_en", here / "a.jsonl", split="validation")
    assert one.metrics["micro_f1"] == pytest.approx(f1([d for d in documents if d.fold == 1], "micro"))


def test_paired_test(here, gold, write):
    a, b = write("a.csv", first := noisy(gold, 0)), write("b.csv", second := noisy(gold, 1, 1.2))
    assert uf.compare(a, a).p_value == 1
    assert uf.compare(a, write("c.csv", noisy(gold, 2, 5))).p_value < 0.01
    documents = uf.Store().splits("uw")["test"]
    gaps = [sum(abs(first[m.id] - m.score) - abs(second[m.id] - m.score) for m in d.mentions) for d in documents]
    expected = stats.permutation_test([gaps], np.sum, permutation_type="samples", random_state=0).pvalue
    assert uf.compare(a, b).p_value == uf.compare(b, a).p_value == pytest.approx(expected, abs=0.04)


def test_detection_counts_exhaustive_sentences_only(sample_store, tmp_path):
    (document,) = [d for d in uf.Store(sample_store).documents("meantime") if d.native_id == "1"]
    # opens; called, and off of the same event; a whole sentence; and two outside the exhaustive sentences
    found = [(0, 10, 15), (1, 10, 16), (1, 28, 31), (2, 0, 31), (3, 0, 3), (6, 15, 19)]
    spans = [dict(zip(("sentence", "start", "end"), span, strict=True)) for span in found]
    path = write_rows(tmp_path / "a.jsonl", [{"id": document.id, "spans": spans}])
    scores = uf.score("meantime", path, task="detection", folds=[document.fold], data=sample_store)
    assert scores.metrics == pytest.approx({"precision": 2 / 4, "recall": 2 / 5, "f1": 4 / 9})


@pytest.mark.parametrize(
    ("config", "file", "figures", "constant"),
    [("uw", "uw", (0.399, 0.668), 0.781), ("meantime_2017", "meantime", (0.243, 0.412), 0.315)],
)
def test_reference_figures(config, file, figures, constant, real_data, real_store, tmp_path):
    metrics = uf.score(config, real_data / f"predictions_2017/{file}.conll", data=real_store).metrics
    assert (round(metrics["mae"], 3), round(metrics["pearson"], 3)) == figures
    assert (
        round(uf.run("all-factual", config, data=real_store, results=tmp_path)[0].scores.metrics["mae"], 3) == constant
    )
