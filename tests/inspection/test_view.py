"""The page's data, without a browser."""

import json
import re

import pytest
from hypothesis import given, strategies

from unified_factuality import Store, UserError, export, view
from unified_factuality.inspection.page_data import pieces
from unified_factuality.schema.records import Span

SPANS = strategies.builds(lambda a, n: Span(a, min(a + n, 12)), strategies.integers(0, 11), strategies.integers(1, 6))


def entries(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.path.read_text())[1])["documents"]


@given(strategies.lists(strategies.lists(SPANS, min_size=1, max_size=2), max_size=5))
def test_parts_keep_the_text_and_mark_exactly_the_triggers(marks):
    text, found = "abcdefghijk😀", pieces("abcdefghijk😀", dict(enumerate(marks)))
    assert sorted(part for part in found if isinstance(part, int)) == list(range(len(marks)))
    texts = [(part, None) if isinstance(part, str) else part for part in found if not isinstance(part, int)]
    assert "".join(piece for piece, _ in texts) == text
    for at, number in enumerate(number for piece, number in texts for _ in piece):
        covering = [n for n, spans in enumerate(marks) if any(span.start <= at < span.end for span in spans)]
        assert number in (covering or [None])


def test_every_sample_has_a_page(sample_store, tmp_path):
    for config, stored in Store(sample_store).configs.items():
        page = view(config, tmp_path, data=sample_store)
        assert (page.path.name, page.mentions) == (f"{config}.html", stored.counts["mentions"])
        assert len(entries(page)) == stored.counts["documents"]


def test_answers_have_their_errors_and_unanswered_documents_are_left_out(corpus, jsonl, tmp_path):
    store = corpus("a", [(f"Tree {n} fell.", "fell", 3, "test", n) for n in range(1, 5)])
    ids = [document.mentions[0].id for document in Store(store).documents("a")]
    answers = [{"id": ids[0], "score": 2.6}, {"id": ids[1], "label": "CT-"}, {"id": ids[2], "score": 1}]
    found = entries(view("a", tmp_path, predictions=jsonl("p", answers), data=store))
    assert {e["id"]: tuple(e["mentions"][0]["answer"].values()) for e in found} == {
        "a/test/1": ("+2.6", 0.4, False),
        "a/test/2": ("CT-", 6, True),
        "a/test/3": ("+1", 2, True),
    }


def test_conll_predictions_follow_the_test_split(sample_store, tmp_path):
    export("uw", tmp_path / "gold.conll", split="test", data=sample_store)
    found = entries(view("uw", tmp_path, predictions=tmp_path / "gold.conll", data=sample_store))
    assert {(e["split"], m["answer"]["error"]) for e in found for m in e["mentions"]} == {("test", 0)}


def test_inference_and_detection_predictions(sample_store, jsonl, tmp_path):
    mentions = [m for document in Store(sample_store).documents("dlef_en") for m in document.mentions]
    file = jsonl("p", [{"id": mention.id, "label": "SP"} for mention in mentions])
    found = entries(view("dlef_en", tmp_path, predictions=file, data=sample_store))
    assert (
        sum(m["answer"]["wrong"] for e in found for m in e["mentions"])
        == sum(m.inference_label != "SP" for m in mentions)
        > 0
    )
    document = next(d for d in Store(sample_store).documents("uw") if len(d.mentions) > 1)
    (span,) = document.mentions[0].spans
    file = jsonl("p", [{"id": document.id, "spans": [{"sentence": 0, "start": span.start, "end": span.end}]}])
    (only,) = entries(view("uw", tmp_path, predictions=file, data=sample_store))
    assert [m["answer"]["text"] for m in only["mentions"]] == ["found"] + ["missed"] * (len(document.mentions) - 1)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (lambda name: [{"id": "uw/test/0/1", "score": 1}], "not among the mention ids of dlef_en"),
        (lambda name: [{"id": name, "label": "Uu"}] * 2, "repeated"),
        (lambda name: [{"id": name, "label": "Uu", "weights": [{"sentence": 999, "weight": 1}]}], "outside its text"),
    ],
)
def test_predictions_that_do_not_fit(sample_store, jsonl, tmp_path, answers, message):
    file = jsonl("p", answers(Store(sample_store).documents("dlef_en")[0].id))
    with pytest.raises(UserError, match=message):
        view("dlef_en", tmp_path, predictions=file, data=sample_store)


def test_only_an_earlier_page_is_replaced(sample_store, tmp_path, monkeypatch, uf):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rp.html").write_text("mine")
    assert "--force" in uf("view", "rp", "--data", sample_store).stderr
    assert (tmp_path / "rp.html").read_text() == "mine"
    assert uf("view", "rp", "--force", "--data", sample_store).exit_code == 0
    again = json.loads(uf("view", "rp", "--split", "test", "--json", "--data", sample_store).stdout)
    assert again["documents"] == Store(sample_store).info("rp").shards["test"].documents
