"""Scores by group."""

import json

import numpy as np
import pytest

import unified_factuality as uf


@pytest.fixture
def own(tmp_path):
    """A corpus with folds and an attribute, and answers that are off by 1 in the past tense and by 0.25 elsewhere."""
    rows = [
        f"Team {at} {verb} today.,{verb},{score},{tense}"
        for at in range(20)
        for verb, score, tense in [("left", 3, "past"), ("stayed", -3, "past"), ("leaves", 1, "")]
    ]
    (tmp_path / "own.csv").write_text("\n".join(["text,trigger,score,Verb Tense", *rows]))
    store = uf.convert(tmp_path / "own.csv", tmp_path / "store", name="own").store
    mentions = [mention for document in uf.Store(store).documents("own") for mention in document.mentions]
    return store, {m.id: m.score + (0.25 if m.text == "leaves" else 1) for m in mentions}


def test_by_attribute(own):
    store, answers = own
    groups = uf.score("own", answers, by="verb tense", data=store).groups
    assert {name: (group.items, group.metrics["mae"]) for name, group in groups.items()} == {
        "past": (40, 1),
        "(not given)": (20, 0.25),
    }
    with pytest.raises(uf.UserError, match=r"cannot be scored by 'mood'\nChoose from phenomenon, class, verb.tense"):
        uf.score("own", answers, by="mood", data=store)


def test_by_class(here, gold):
    rng = np.random.default_rng(0)
    answers = {item: rng.uniform(-3, 3) for item in gold}
    scores = uf.score("uw", answers, by="class")
    assert scores.metrics == uf.score("uw", answers).metrics
    assert sum(group.items for group in scores.groups.values()) == len(gold)
    for name, group in scores.groups.items():
        errors = [abs(answers[item] - score) for item, score in gold.items() if uf.label_of(score) == name]
        assert (group.items, group.metrics["mae"]) == pytest.approx((len(errors), np.mean(errors)))
        assert (group.intervals["mae"] is not None) == (group.documents >= 20)


def test_documents_by_class(here):
    answers = {document.id: "CT+" for document in uf.Store().documents("dlef_en")}
    groups = uf.score("dlef_en", answers, by="label").groups
    assert (groups["CT+"].metrics["micro_f1"], groups["CT-"].metrics["micro_f1"]) == (1, 0)
    with pytest.raises(uf.UserError, match="Choose from class"):
        uf.score("dlef_en", answers, by="phenomenon")


def test_compare_by_group(uf, own, write):
    store, answers = own
    a, b = write("a.csv", answers), write("b.csv", {item: min(score, 2) for item, score in answers.items()})
    command = ("bench", "compare", a, b, "--by", "class", "--data", store)
    groups = json.loads(uf(*command, "--json").stdout)["groups"]
    assert {
        name: (group["items"], group["metrics"]["mae"]["p_value"]) for name, group in groups.items()
    } == dict.fromkeys(("CT+", "PS+", "CT-"), (20, 1))
    assert groups["CT+"]["metrics"]["micro_f1"]["difference"] == 1
    assert groups["CT+"]["metrics"]["micro_f1"]["p_value"] < 0.01
    assert "corrected" in uf(*command).stdout
    assert "PS+ " in uf("bench", "score", "own", a, "--by", "class", "--data", store).stdout.split("group")[1]


def test_by_phenomenon(tmp_path):
    sentences = [
        "0\tShe\t_\tPRP\t1\tnsubj\tshe\n1\tleft\t3.0\tVBD\t1\tROOT\tleave\n",
        "0\tShe\t_\tPRP\t2\tnsubj\tshe\n1\tnever\t_\tRB\t2\tneg\tnever\n2\tleft\t-3.0\tVBD\t2\tROOT\tleave\n",
        "0\tShe\t_\tPRP\t3\tnsubj\tshe\n1\tmay\t_\tMD\t3\taux\tmay\n2\tnot\t_\tRB\t3\tneg\tnot\n"
        "3\tleave\t-1.0\tVB\t3\tROOT\tleave\n",
    ]
    (tmp_path / "test.conll").write_text("\n".join(sentences))
    store = uf.convert(tmp_path / "test.conll", tmp_path / "store", corpus="uw").store
    answers = {m.id: 3 for document in uf.Store(store).documents("uw") for m in document.mentions}
    groups = uf.score("uw", answers, by="phenomenon", data=store).groups
    assert {name: (group.items, group.metrics["mae"]) for name, group in groups.items()} == {
        "negation": (2, 5),
        "modal": (1, 4),
        "none of these": (1, 0),
    }
