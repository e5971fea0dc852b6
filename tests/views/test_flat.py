import json

import pandas
import pytest

import unified_factuality as uf
from unified_factuality.schema.records import FOLDS, Document, Evidence, Judgement, Mention, Sentence, Span
from unified_factuality.views.flat import mention_view, token_view


def load(store, config, **options):
    return uf.load_dataset("unified_factuality", config, data=store, **options)


def mention(name, text, words, score, **rest):
    spans = tuple(Span(text.index(word), text.index(word) + len(word)) for word in words)
    return Mention(f"a/d/{name}", 0, spans, (), " ".join(words), score, uf.label_of(score), **rest)


def document(text, mentions, exhaustive=True):
    return Document("a/d", "d", "a", "en", (Sentence("0", text, exhaustive=exhaustive),), tuple(mentions))


def labels_of(row, view):
    names = view.features["labels"].feature.names
    return [None if number is None else names[number] for number in row["labels"]]


def test_a_row_for_each_mention(sample_store):
    rows = load(sample_store, "dlef_zh", view="mentions")
    gold = {
        split: [m for d in found for m in d.mentions]
        for split, found in uf.Store(sample_store).splits("dlef_zh").items()
    }
    assert {split: list(part["id"]) for split, part in rows.items()} == {
        s: [m.id for m in ms] for s, ms in gold.items()
    }
    for row, expected in zip(rows["train"], gold["train"], strict=True):
        assert rows["train"].features["label"].int2str(row["label"]) == expected.label
        assert row["sentence"][row["start"] : row["end"]] == expected.text
        assert "".join(row["tokens"][at] for at in row["token_indices"]) == expected.text
    assert str(rows["test"].split) == "test"
    assert set(load(sample_store, "uds_ih2", view="mentions", split="test")["label"]) == {None}


def test_judgements_and_evidence_come_along():
    text = "He denied it."
    extra = {"judgements": (Judgement(("he",), None, -3, "CT-", "CT-"),), "evidence": (Evidence(0, 3, 9),)}
    [row] = mention_view([document(text, [mention("m", text, ["it"], 0, **extra)])])
    assert (row["judgements"][0]["source"], row["judgements"][0]["label"]) == (["he"], "CT-")
    assert row["evidence"][0]["text"] == "denied"


def test_pieces_and_shared_tokens():
    text = "They didn't call the strike off"
    mentions = [
        mention("1", text, ["call", "off"], -3),
        mention("2", text, ["the strike"], 1),
        mention("3", text, ["strike"], 3),
    ]
    view = token_view([document(text, mentions)])
    assert view[0]["tokens"] == ["They", "did", "n't", "call", "the", "strike", "off"]
    assert labels_of(view[0], view) == ["O", "O", "O", "CT-", "PS+", "CT+", "CT-"]
    assert view[0]["scores"] == [None, None, None, -3, 1, 3, -3]


def test_what_is_not_known_is_null():
    text = "It hired staff"
    view = token_view([document(text, [mention("1", text, ["hired"], 3), mention("2", text, ["hired"], -3)], False)])
    assert (view[0]["labels"], view[0]["scores"], view[0]["is_event"]) == ([None] * 3, [None] * 3, [None, True, None])


def test_tokens_do_not_show_where_the_triggers_are():
    text = "工厂不会关闭。"
    assert token_view([document(text, [mention("1", text, ["关闭"], -3)])])[0]["tokens"] == list(text)


@pytest.mark.parametrize("view", ["documents", "mentions", "tokens"])
def test_the_rounds_test_on_every_row_once(sample_store, view):
    stored = load(sample_store, "dlef_zh", view=view)
    rounds = [load(sample_store, "dlef_zh", view=view, fold=fold) for fold in range(FOLDS)]
    everything = sorted(name for part in stored.values() for name in part["id"])
    assert sorted(name for splits in rounds if "test" in splits for name in splits["test"]["id"]) == everything
    assert sorted(name for part in rounds[3].values() for name in part["id"]) == everything
    assert (set(rounds[3]["test"]["fold"]), set(rounds[3]["validation"]["fold"])) == ({3}, {4})
    assert rounds[0]["train"].to_list() == stored["train"].to_list()


def test_the_split_argument_counts_the_views_rows(sample_store):
    whole = load(sample_store, "uw", view="mentions")
    first, both = load(sample_store, "uw", view="mentions", split=["train[:3]", "validation+test"])
    assert (first.to_list(), len(both)) == (whole["train"].to_list()[:3], len(whole["validation"]) + len(whole["test"]))
    assert list(load(sample_store, "uw", view="mentions", split="test", streaming=True)) == whole["test"].to_list()


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [("uw", {"fold": 1}, "official split"), ("dlef_zh", {"fold": 10}, "0 to 9"), ("uw", {"view": "words"}, "no view")],
)
def test_bad_arguments(sample_store, config, options, message):
    with pytest.raises(uf.UserError, match=message):
        load(sample_store, config, **options)


def test_combined_corpora_can_be_flat(sample_store):
    pooled = uf.combine(["uw", "meantime"], sample_store, view="mentions")
    assert list(pooled["train"]["id"]) == list(uf.mentions(uf.combine(["uw", "meantime"], sample_store)["train"]).id)


def test_a_frame_from_whatever_holds_documents(sample_store):
    dataset, records = load(sample_store, "meantime"), uf.Store(sample_store).splits("meantime")
    frame = uf.mentions(dataset)
    assert frame.equals(uf.mentions(records))
    assert frame.attributes[0] == {a.name: a.value for a in records["train"][0].mentions[0].attributes} != {}
    train = frame[frame.split == "train"].drop(columns="split")
    for source in (iter(records["train"]), json.loads(json.dumps(dataset["train"].to_list()))):
        assert uf.mentions(source).drop(columns="split").equals(train)
    bare = uf.mentions(dataset.select_columns("mentions"))
    assert (list(bare.score), bare.sentence.isna().all()) == (list(frame.score), True)
    assert list(uf.documents(dataset.select_columns("id")).id) == list(uf.documents(dataset).id)
    for wrong in (dataset.remove_columns("mentions"), "meantime"):
        with pytest.raises(uf.UserError):
            uf.mentions(wrong)


@pytest.mark.parametrize("config", ["uw", "factbank"])
def test_a_frame_can_be_saved(sample_store, tmp_path, config):
    frame = uf.mentions(uf.Store(sample_store).documents(config))
    frame.to_parquet(tmp_path / "frame.parquet")
    assert list(pandas.read_parquet(tmp_path / "frame.parquet").score) == list(frame.score)


@pytest.mark.parametrize("config", ["uds_ih2", "uw"])
@pytest.mark.parametrize("name", ["view.jsonl", "frame.csv"])
def test_saved_mentions_convert_back_with_their_own_classes(sample_store, tmp_path, config, name):
    def values(documents):
        return sorted((m.text, m.score, m.label) for document in documents for m in document.mentions)

    documents = uf.Store(sample_store).splits(config)["test"]
    if name == "view.jsonl":
        mention_view(documents).to_json(tmp_path / name)
    else:
        uf.mentions(documents).to_csv(tmp_path / name, index=False)
    store = uf.convert(tmp_path / name, tmp_path / "store", name="mine").store
    assert values(uf.Store(store).documents("mine")) == values(documents)
