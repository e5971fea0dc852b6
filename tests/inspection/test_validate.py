import json

import msgspec
import pytest

from unified_factuality import Store, UserError, export, validate
from unified_factuality.paths import shipped
from unified_factuality.store import writing


@pytest.fixture
def rows(sample_store):
    return json.loads(msgspec.json.encode(Store(sample_store).documents("meantime")))


def places(found):
    return [(fault.line, fault.field) for fault in found.faults]


def test_the_samples_their_exports_and_the_recipes_are_valid(sample_store, tmp_path, uf):
    assert uf("validate", sample_store).exit_code == 0
    for config in Store(sample_store).configs:
        export(config, tmp_path / f"{config}.jsonl", data=sample_store)
        found = validate(tmp_path / f"{config}.jsonl")
        assert (found.kind, found.faults) == ("document", [])
    assert all(validate(recipe).valid for recipe in shipped("converters").glob("*/recipe.toml"))


def test_every_fault_of_shape_has_its_line_and_field(rows, jsonl, uf):
    rows[0]["mentions"][1]["score"] = 4
    rows[0]["mentions"][1]["label"] = "maybe"
    del rows[1]["language"]
    rows[2]["sentences"][0]["colour"] = "red"
    path = jsonl("a", rows[:3])
    with path.open("a") as file:
        file.write('\n{"id": \n[1]\n')
    expected = [(1, "mentions[1].score"), (1, "mentions[1].label"), (2, "language"), (3, "sentences[0].colour")]
    assert places(validate(path)) == [*expected, (5, None), (6, None)]
    outcome = uf("validate", path)
    assert outcome.exit_code == 1
    assert f"{path}, line 1: mentions[1].score: 4 is greater than the maximum of 3" in outcome.stdout
    assert json.loads(uf("validate", path, "--json").stdout)["valid"] is False


def test_faults_that_no_schema_can_see(rows, jsonl):
    rows[0]["mentions"][0]["text"] = "other"
    rows[1]["sentences"][0]["tokens"][0] = "absent"
    rows[2]["native_id"] = "other"
    expected = [(1, "mentions[0]"), (2, "sentences[0]"), (3, "id"), (4, "mentions[0]"), (4, "id")]
    assert places(validate(jsonl("a", [*rows[:3], rows[0]]))) == expected


def test_predictions(jsonl):
    rows = [
        {"id": "a", "score": 1},
        {"id": "b", "score": "1"},
        {"label": "CT+"},
        {"id": "a", "label": "no"},
        {"id": "c"},
    ]
    found = validate(jsonl("a", rows))
    assert found.kind == "prediction"
    assert places(found) == [(2, "score"), (3, "id"), (4, "label"), (4, "id"), (5, "score")]


@pytest.mark.parametrize("content", [b"", b"\n", b"\xff\xfe{", b"[" * 100_000, b'{"id": "a", "score": NaN}'])
def test_rubbish_is_a_fault_and_no_crash(tmp_path, content):
    (tmp_path / "a.jsonl").write_bytes(content)
    assert len(validate(tmp_path / "a.jsonl").faults) == 1


def test_all_damage_to_a_store_is_listed(store):
    missing, damaged = next(store.glob("data/rp/test-*")), next(store.glob("data/uw/train-*"))
    missing.unlink()
    damaged.write_bytes(damaged.read_bytes()[:-9])
    listing = json.loads((store / "data/manifest.json").read_text())
    listing["configs"]["meantime"]["counts"]["mentions"] += 1
    del listing["configs"]["dlef_en"]
    (store / "data/manifest.json").write_text(json.dumps(listing))
    assert [(fault.file, fault.field) for fault in validate(store).faults] == [
        (store / "README.md", "configs"),
        (store / "data/manifest.json", "configs.meantime.counts.mentions"),
        (missing, None),
        (damaged, None),
    ]
    (store / "data/manifest.json").write_text("{")
    assert "damaged" in validate(store).faults[0].cause


def test_a_wrong_row_of_a_store_has_its_number(store, tmp_path):
    stored, documents = Store(store).info("rp"), Store(store).splits("rp")["train"]
    documents[1] = msgspec.structs.replace(documents[1], label="CT+")
    stored.shards["train"] = writing.stage("rp", "train", documents, tmp_path)
    writing.commit(store, {"rp": stored}, tmp_path)
    assert (2, "label") in places(validate(store))


def test_what_is_neither_store_nor_file(tmp_path):
    for path, message in ((tmp_path, "not a store"), (tmp_path / "absent", "no such")):
        with pytest.raises(UserError, match=message):
            validate(path)


@pytest.mark.parametrize(
    "content", ["id,score\n" + "a,1\n" * 300, json.dumps([{"id": "a", "score": 1}] * 300, indent=1)]
)
def test_a_file_of_another_kind_is_one_fault(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    [fault] = validate(tmp_path / "a.csv").faults
    assert "not JSON Lines" in fault.cause


def test_classes_may_be_numbers_as_datasets_writes_them(rows, jsonl):
    rows[0]["mentions"][0] |= {"score": 3, "label": 0}
    assert validate(jsonl("a", rows)).faults == []
