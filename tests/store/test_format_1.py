"""A store, a result and a saved model of format version 1, written without the package. Every release must open them.

Never edit these recipes. A new format gets new ones, and a migration.
"""

import hashlib
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import unified_factuality as uf
from unified_factuality.models.saved import load_model
from unified_factuality.paths import shipped

TEXT, INDEX, TEXTS = pa.string(), pa.int32(), pa.list_(pa.string())
VALUE = {"score": pa.float64(), "label": pa.int64(), "native_label": TEXT}
SENTENCE = {"id": TEXT, "text": TEXT, "tokens": TEXTS, "lemmas": TEXTS, "pos": TEXTS, "heads": pa.list_(INDEX)}
SENTENCE |= {"relations": TEXTS, "exhaustive": pa.bool_()}
MENTION = {"id": TEXT, "sentence": INDEX, "spans": pa.list_(pa.struct({"start": INDEX, "end": INDEX}))}
MENTION |= {"tokens": pa.list_(INDEX), "text": TEXT, **VALUE, "inference_label": pa.int64()}
MENTION |= {"attributes": pa.list_(pa.struct({"name": TEXT, "value": TEXT}))}
SCHEMA = {"id": TEXT, "native_id": TEXT, "corpus": TEXT, "language": TEXT, "sentences": pa.list_(pa.struct(SENTENCE))}
SCHEMA |= {"mentions": pa.list_(pa.struct(MENTION)), "event": TEXT, **VALUE, "fold": INDEX}

ROW = """{"id": "old/d", "native_id": "d", "corpus": "old", "language": "en", "event": "It snows.",
"sentences": [{"id": "0", "text": "may snow", "tokens": ["may", "snow"], "lemmas": ["may", "snow"], "pos": ["MD", "VB"],
  "heads": [1, 1], "relations": ["aux", "ROOT"], "exhaustive": true}],
"mentions": [{"id": "old/d/m", "sentence": 0, "spans": [{"start": 4, "end": 8}], "tokens": [1], "text": "snow",
  "score": 1.0, "label": 1, "native_label": "PS+", "inference_label": 2, "attributes": [{"name": "a", "value": "b"}]}],
"score": -3.0, "label": 2, "native_label": "CT-", "fold": 0}"""
MANIFEST = """{"format_version": 1, "configs": {"old": {
"recipe": {"corpus": "old", "format": "dlef", "configs": {"old": {"language": "en", "splits": "folds", "variant": null,
    "description": "", "sources": [], "published": {"documents": 1}, "digest": null}},
  "title": "Old", "credit": "", "citation": "", "obtain": "", "note": "", "folders": [], "exhaustive": true,
  "run_on_real": false, "known_faults": {}, "translated_ids": [],
  "licence": {"annotations": "none stated", "text": "none stated", "terms": "unstated"},
  "labels": {"scores": {"CT-": -3.0, "PS+": 1.0}, "facets": [], "numbers": false, "classes": true, "scored": []}},
"digest": "0123456789abcdef",
"shards": {"test": {"path": "data/old/test-0123456789abcdef.parquet", "sha256": "SHA", "documents": 1}},
"counts": {"documents": 1, "sentences": 1, "tokens": 2, "mentions": 1, "documents CT-": 1},
"left_out": {}, "differences": [], "sample": false, "inputs": [{"name": "a.xml", "sha256": "0"}], "source": null}}}"""
RESULT = """{"signature": "", "items": 1, "documents": 1, "metrics": {}, "intervals": {}, "pooled": null,
"confusion": null, "caveat": null, "config": "old", "name": "system", "seed": 0, "split": "test", "folds": [0],
"digest": "0123456789abcdef", "sample": false, "train_seconds": 2.0, "left_out": 0, "details": [], "format_version": 1,
"setup": {"model": "submitted", "settings": {}, "task": "mention", "end_to_end": false, "trained_on": ["old"],
  "stamps": {}}}"""
MODEL = """{"model": "majority", "settings": {}, "task": "document", "end_to_end": false, "trained_on": ["old"],
"seen": [], "fit": "", "format_version": 1}"""


@pytest.fixture
def store(tmp_path):
    path = tmp_path / "store/data/old/test-0123456789abcdef.parquet"
    path.parent.mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist([json.loads(ROW)], pa.schema(SCHEMA)), path)
    manifest = MANIFEST.replace("SHA", hashlib.sha256(path.read_bytes()).hexdigest())
    (tmp_path / "store/data/manifest.json").write_text(manifest)
    return tmp_path / "store"


def test_the_store_opens_whole_and_takes_more(store):
    (document,) = uf.Store(store).documents("old")
    assert (document.label, document.mentions[0].inference_label, document.sentences[0].heads) == ("CT-", "CJ", (1, 1))
    uf.convert(shipped("converters/uw/sample"), store)
    assert uf.load_dataset("unified_factuality", "old", data=store, split="test").to_list() == [json.loads(ROW)]


def test_the_result_is_ranked(store, tmp_path):
    folder = tmp_path / "results/old/system"
    folder.mkdir(parents=True)
    (folder / "seed-0.json").write_text(RESULT)
    (folder / "seed-0.jsonl").write_text('{"id": "old/d/m", "score": 0.75}')
    (table,) = uf.leaderboard(tmp_path / "results", data=store).tables
    assert table.rows[0].scores.metrics["mae"] == 0.25


def test_the_saved_model_predicts(store, tmp_path):
    (tmp_path / "uf_model.json").write_text(MODEL)
    (tmp_path / "answer.json").write_text('[true, {"label": "PS-"}]')
    assert [p.label for p in load_model(tmp_path)[0].predict(uf.Store(store).documents("old"))] == ["PS-"]
