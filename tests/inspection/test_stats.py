import json
from collections import Counter

import pytest
from hypothesis import given, strategies
from matplotlib.image import imread

from unified_factuality import Store, UserError, stats
from unified_factuality.inspection.plot import STEPS, histogram


def test_counts_of_a_small_corpus(corpus):
    rows = [("It fell and broke.", "fell", 3, "train"), ("It fell and broke.", "broke", -0.5, "train")]
    found = stats("mine", corpus("mine", [*rows, ("It may rain.", "rain", 0.4, "test")]))["mine"]
    assert (found.size.documents, found.size.tokens, found.splits["train"].mentions) == (2, None, 2)
    assert found.levels["mention"].classes == {"CT+": 1, "PS+": 0, "CT-": 0, "PS-": 1, "Uu": 1}
    assert found.levels["mention"].mean == pytest.approx(2.9 / 3)
    assert (list(found.levels), found.inference_labels) == (["mention"], None)


def test_both_levels_and_inference_labels(sample_store, uf):
    found = json.loads(uf("stats", "--json", "--data", sample_store).stdout)
    documents = Store(sample_store).documents("dlef_zh")
    assert Counter(found["dlef_zh"]["levels"]["document"]["classes"]) == Counter(d.label for d in documents)
    inferences = Counter(mention.inference_label for document in documents for mention in document.mentions)
    assert Counter(found["dlef_zh"]["inference_labels"]) == inferences
    assert list(found["dlef_v2_en"]["levels"]) == ["document"]
    assert found["uds_ih2"]["levels"]["mention"]["classes"] is None
    text = uf("stats", "uds_ih2", "dlef_en", "--data", sample_store).stdout
    assert all(words in text for words in ("Inference labels", "has happened", "invented sample"))


def test_meantime_is_as_the_2017_paper_says(real_store):
    found = stats("meantime_2017", real_store)["meantime_2017"]
    assert found.size.tokens == 9743
    assert round(found.levels["mention"].at_plus_3 / found.size.mentions, 2) == 0.90


@given(strategies.lists(strategies.floats(-3, 3) | strategies.sampled_from([0.25, 0.75, 2.75])))
def test_the_histogram_loses_nothing_and_treats_signs_alike(scores):
    counts = histogram(scores)
    assert sum(counts) == len(scores)
    assert counts[::-1] == histogram(-score for score in scores)
    assert abs(sum(map(float.__mul__, STEPS, counts)) - sum(scores)) <= 0.2501 * len(scores)


def test_the_plot_has_a_panel_per_config(sample_store, tmp_path):
    stats(["uw", "uds_ih2", "dlef_v2_zh"], sample_store, plot=tmp_path / "a.svg")
    drawn = (tmp_path / "a.svg").read_text()
    assert all(words in drawn for words in ("uw", "uds_ih2 *", "documents, invented sample", "has happened"))
    stats("uw", sample_store, plot=tmp_path / "a.PNG")
    assert imread(tmp_path / "a.PNG").std() > 0.05


def test_bad_arguments(sample_store, tmp_path):
    with pytest.raises(UserError, match=r"\.png"):
        stats("uw", sample_store, plot=tmp_path / "notes.txt")
    with pytest.raises(UserError, match="no config 'uv'"):
        stats("uv", sample_store)
    with pytest.raises(UserError, match="no store here"):
        stats(data=tmp_path)
