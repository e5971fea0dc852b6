import json

import pytest

import unified_factuality as uf
from unified_factuality.schema.recipes import known_configs


def load(store, config, **options):
    return uf.load_dataset("unified_factuality", config, data=store, **options)


def test_mentions_frame(sample_store):
    frame = uf.mentions(load(sample_store, "dlef_zh")).set_index("id")
    row = frame.loc["dlef_zh/CD1/CE1.1"]
    assert (row.sentence[row.start : row.end], row.text) == ("关闭", "关闭")
    assert (row.label, row.inference_label, row.document_label) == ("PS+", "CJ", "CT-")
    assert (len(frame), set(frame.split)) == (18, {"train", "validation", "test"})


@pytest.mark.parametrize("streaming", [False, True])
def test_one_split_and_missing_labels(sample_store, streaming):
    frame = uf.mentions(load(sample_store, "uds_ih2", split="test", streaming=streaming))
    assert (set(frame.split), len(frame), frame.label.isna().all(), frame.fold.isna().all()) == (
        {"test"},
        5,
        True,
        True,
    )


def test_documents_frame(sample_store):
    dataset = load(sample_store, "dlef_v2_en")
    row = uf.documents(dataset).set_index("native_id").loc["ED5"]
    assert (row.label, row.event, row.mentions) == ("PS-", "The bridge opens in June.", 0)
    assert uf.mentions(dataset).empty
    assert set(uf.documents(dataset["train"].filter(lambda row: row["label"] == 0)).label) == {"CT+"}


def test_combine_drops_from_training_what_is_held_out(sample, tmp_path):
    store = uf.convert(sample("uw"), tmp_path / "store").store
    (tmp_path / "own.csv").write_text(
        "document,split,text,trigger,score\na,train,The school might move.,move,1\na,train,It rained.,rained,3\n"
        "b,test,the COUNCIL approved the ferry!,approved,3\n"
    )
    uf.convert(tmp_path / "own.csv", store, name="own")
    pooled = uf.combine(["uw", "own"], store)
    train = uf.mentions(pooled["train"])
    assert list(train.text) == ["refused", "raise", "reopen", "find", "rained"]
    assert (train.sentence.iloc[-1], pooled["test"].num_rows) == ("It rained.", 5)
    assert pooled["train"].features == load(store, "uw")["train"].features


def test_list_and_info(uf, sample, tmp_path):
    store = tmp_path / "store"
    report = json.loads(uf("convert", sample("meantime"), "-o", store, "--json").stdout)["configs"]["meantime"]
    assert (report["read"], report["written"], report["published"]["mentions"]) == (15, 12, 2056)
    listed = {row["config"]: row["converted"] for row in json.loads(uf("list", "--data", store, "--json").stdout)}
    assert listed == {config: config.startswith("meantime") and "2017" not in config for config in known_configs()}
    assert "invented sample" in uf("info", "meantime", "--data", store).stdout
    assert "LDC2009T23" in uf("info", "factbank", "--data", store).stdout
    assert "dlef_zh" in uf("info", "dlef", "--data", store).stderr
