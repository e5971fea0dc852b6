import json

from unified_factuality import audit, convert
from unified_factuality.inspection.overlaps import Share


def by_pair(found):
    return {(overlap.part, overlap.other): overlap for overlap in found.overlaps}


def test_shared_text_is_found_across_tokenisations_splits_and_corpora(corpus):
    corpus(
        "a",
        [
            ("He didn't leave (yet).", "leave", -3, "train", "1"),
            ("Rain fell.", "fell", 3, "train", "1"),
            ("HE DID N'T leave -LRB- yet -RRB- .", "leave", 3, "test", "2"),
            ("Snow fell.", "fell", 3, "test", "2"),
        ],
    )
    found = audit(data=corpus("b", [("He didn't leave yet. Rain fell.", "fell", 3, "validation")]))
    overlaps = by_pair(found)
    assert overlaps.keys() == {("a/test", "a/train"), ("b/validation", "a/train")}
    within, between = overlaps["a/test", "a/train"], overlaps["b/validation", "a/train"]
    assert (within.sentences, within.mentions, within.documents) == (Share(1, 2), Share(1, 2), Share(0, 1))
    assert (between.sentences, between.documents) == (Share(0, 1), Share(1, 1))
    (conflict,) = found.conflicts
    assert (conflict.configs, conflict.other_class, sorted(conflict.cases[0].scores.values())) == (("a",), 1, [-3, 3])
    assert found.unchecked == ["a", "b"]


def test_the_same_word_elsewhere_in_the_sentence_is_another_mention(jsonl, tmp_path):
    rows = [{"text": "Go or not go", "start": at, "end": at + 2, "score": s} for at, s in ((0, 3), (10, -3))]
    assert audit(data=convert(jsonl("a", rows), tmp_path / "store", name="a").store).conflicts == []


def test_another_score_is_not_always_another_class(corpus):
    corpus("a", [("Rain fell.", "fell", 3, "train")])
    (conflict,) = audit(data=corpus("b", [("Rain fell .", "fell", 2.6, "train")])).conflicts
    assert (conflict.configs, conflict.repeated, conflict.other_score, conflict.cases) == (("a", "b"), 1, 1, [])


def test_a_sentence_in_several_folds(corpus, uf):
    rows = [(text, "fell", 3, None, n) for n in range(20) for text in ("Rain fell.", f"Tree {n} fell.")]
    store = corpus("a", rows)
    assert by_pair(audit(data=store))["a/any fold", "a/another fold"].sentences == Share(20, 40)
    assert "20 of 40 (50.0%)" in uf("audit", "--data", store).stdout


def test_counts_that_are_not_the_published_ones(sample_store, uf):
    found = json.loads(uf("audit", "uw", "--json", "--data", sample_store).stdout)
    assert ("uw", "mentions", 13644) in [(d["config"], d["what"], d["published"]) for d in found["differences"]]
    assert found["samples"] == ["uw"]


def test_what_the_docs_say_of_the_real_corpora(real_store):
    found = audit(["uw", "meantime", "meantime_2017"], real_store)
    assert by_pair(found)["uw/validation", "uw/train"].sentences == Share(27, 1074)
    assert by_pair(found)["meantime_2017/test", "meantime/train"].sentences == Share(64, 77)
    assert {c.configs: c.other_class for c in found.conflicts}[("uw",)] == 29
    assert found.differences == []
