import json
import shutil
from collections import Counter

import datasets
import pytest

import unified_factuality as uf
from tests.files import edit
from unified_factuality.schema.recipes import known_configs

COUNTS = {
    "uw": [9422, 3358, 864],
    "meantime_2017": [1012, 195, 188],
    "uds_ih2": [22108, 2642, 2539],
    "commitmentbank": [250, 56, 250],
    "megaveridicality": [2200, 626, 2200],
    "rp": [1100, 308, 1100],
}
# Documents, then events, in the official training and test sets, from the corpus's README
E3C = {
    "e3c_en": [36, 48, 2042, 2843],
    "e3c_es": [36, 45, 1954, 2813],
    "e3c_eu": [34, 56, 3489, 4421],
    "e3c_fr": [36, 45, 1959, 2353],
    "e3c_it": [36, 50, 1469, 1916],
}
REAL = ["meantime", "meantime_nl", "umr_zh", *COUNTS, *E3C]


def test_meantime(real_store):
    documents = uf.Store(real_store).documents("meantime")
    mentions = [mention for document in documents for mention in document.mentions]
    assert (len(documents), len(mentions)) == (120, 2056)
    assert Counter(m.score for m in mentions) == {3: 1571, 1.5: 15, 0.5: 298, 0: 125, -0.5: 12, -1.5: 1, -3: 34}
    assert set(Counter(document.fold for document in documents).values()) == {12}
    assert sum(a.name == "rest_in_later_sentence" for mention in mentions for a in mention.attributes) == 1


@pytest.mark.parametrize("config", COUNTS)
def test_counts(config, real_store):
    splits = uf.Store(real_store).splits(config)
    assert [sum(len(document.mentions) for document in split) for split in splits.values()] == COUNTS[config]


@pytest.mark.parametrize("config", E3C)
def test_e3c(config, real_store, real_data):
    splits = uf.Store(real_store).splits(config)
    official = splits["train"] + splits["validation"], splits["test"]
    assert [*map(len, official), *(sum(len(d.mentions) for d in part) for part in official)] == E3C[config]
    listed = (real_data / "e3c/documentation/train_test_split.txt").read_text()
    assert all(document.native_id in listed for document in official[0])
    assert len(splits["validation"]) == 7
    assert all(s.exhaustive == bool(d.mentions) for part in official for d in part for s in d.sentences)


def test_dutch_meantime(real_store):
    store = uf.Store(real_store)
    documents = store.documents("meantime_nl")
    mentions = [mention for document in documents for mention in document.mentions]
    assert Counter(m.label for m in mentions) == {"CT+": 1270, "PS+": 212, "Uu": 45, "CT-": 28, "PS-": 9}
    assert (sum(len(d.sentences) for d in documents), sum(len(m.spans) > 1 for m in mentions)) == (1786, 121)
    assert {d.native_id: d.fold for d in documents} == {d.native_id: d.fold for d in store.documents("meantime")}


def test_every_umr_event_is_written_or_counted(real_store, real_data):
    stored = uf.Store(real_store).info("umr_zh")
    aspects = sum(path.read_text("utf-8").count(":aspect ") for path in real_data.glob("umr/**/*.umr"))
    assert stored.counts["mentions"] + sum(stored.left_out.values()) == aspects - 1  # one event has two
    assert (stored.counts["documents"], stored.counts["sentences"], stored.counts["mentions"]) == (31, 736, 2439)


@pytest.mark.parametrize("config", REAL)
def test_stock_datasets_loads_it(config, real_store):
    loaded = datasets.load_dataset(str(real_store), config)
    mentions = {split: sum(map(len, rows.data["mentions"].to_pylist())) for split, rows in loaded.items()}
    counts = uf.Store(real_store).info(config).counts
    assert mentions == {split: counts[f"mentions in {split}"] for split in ("train", "validation", "test")}


def test_the_recipes_digests_are_those_of_the_real_corpora(real_store):
    configs = uf.Store(real_store).configs
    assert {name: stored.caveat for name, stored in configs.items()} == dict.fromkeys(REAL)
    assert all(known_configs()[name].configs[name].digest == stored.digest for name, stored in configs.items())


def test_known_faults_are_all_still_there(real_data):
    rows = [json.loads(line) for path in real_data.glob("glue_data/RP/rp/*") for line in path.read_text().splitlines()]
    assert {row["uID"] for row in rows if not row["targets"][0]["span_text"]} == known_configs()[
        "rp"
    ].known_faults.keys()


def test_a_released_file_is_known_by_its_checksum(real_data, tmp_path):
    shutil.copyfile(real_data / "glue_data/MEANTIME/dev.conll", tmp_path / "file")
    assert list(uf.convert(tmp_path / "file", tmp_path / "store").configs["meantime_2017"].shards) == ["validation"]


def test_an_edited_copy_says_so(real_data, tmp_path):
    folder = shutil.copytree(real_data / "glue_data/MEANTIME", tmp_path / "MEANTIME", copy_function=shutil.copyfile)
    edit(folder / "test.conll", "\t3.0\t", "\t0.0\t")
    store = uf.convert(folder, tmp_path / "store").store
    assert "other content" in (store / "README.md").read_text("utf-8")
    assert (
        "other content" in uf.run("all-factual", "meantime_2017", data=store, results=tmp_path / "r")[0].scores.caveat
    )
