"""With --skip-faulty, and in pinned files, a faulty item is repaired or left out, and listed."""

import json

import pytest

import unified_factuality as uf
from tests.files import edit
from unified_factuality.schema.checks import faults
from unified_factuality.schema.recipes import Source, checksum, known_configs

CAT = "intra_cross-doc_annotation/3_Pier_closes.xml"


def sizes(done):
    return [sum(stored.counts[key] for stored in done.configs.values()) for key in ("documents", "mentions")]


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "documents_lost", "mentions_lost"),
    [
        ("dlef", "english.xml", 'id="ED2"', 'id="ED1"', 0, 0),
        ("dlef", "english.xml", 'id="ES1.2"', 'id="ES1.0"', 0, 0),
        ("dlef", "english.xml", 'id="EE1.1"', 'id="EE1.0"', 0, 0),
        ("dlef", "english.xml", ">won</event>", "> </event>", 0, 1),
        ("dlef", "english.xml", 'level_value="PS+">close', 'level_value="XX+">close', 0, 1),
        ("dlef", "english.xml", 'document_level_value="CT-"', 'document_level_value=""', 1, 3),
        ("dlef", "english.xml", ' document_level_value="CT-"', "", 1, 3),
        ("dlef", "english.xml", 'id="ED1"', "", 1, 3),
        ("dlef_v2", "chinese.json", '"factuality": "CT-"', '"factuality": "?"', 1, 0),
        ("meantime", CAT, 'anchor t_id="2"', 'anchor t_id="99"', 0, 1),
        ("meantime", "nl/3_sample.xml.conll", "B-NEG-1", "_", 0, 1),
        ("uw", "train.conll", "2.8", "3.8", 0, 1),
        ("uw", "train.conll", "1\trefused", "2\trefused", 1, 2),
        ("rp", "dev.jsonl", "[4, 5]", "[4, 50]", 0, 1),
        ("rp", "train.jsonl", '"sample1"', '"sample4"', 1, 1),
        ("umr", "sample-3.umr", "partial-affirmative", "State", 0, 1),
    ],
)
def test_only_the_faulty_item_goes(name, file, old, new, documents_lost, mentions_lost, sample, tmp_path):
    folder = sample(name)
    documents, mentions = sizes(uf.convert(folder, tmp_path / "clean"))
    edit(folder / file, old, new)
    with pytest.raises(uf.UserError, match="--skip-faulty"):
        uf.convert(folder, tmp_path / "store")
    done = uf.convert(folder, tmp_path / "store", skip_faulty=True)
    assert sizes(done) == [documents - documents_lost, mentions - mentions_lost]
    (fault,) = done.faulty
    stored = done.configs[fault.config]
    assert fault.file == folder / file
    assert (stored.counts["faulty items"], stored.left_out.get("faulty", 0)) == (1, mentions_lost)
    kept = uf.Store(done.store).documents(fault.config)
    assert not [found for document in kept for found in faults(document)]
    assert len({document.id for document in kept}) == len(kept)


def test_a_copy_is_left_out_and_not_renamed(sample, tmp_path):
    path = sample("dlef") / "english.xml"
    text = path.read_text("utf-8")
    first = text[text.index("<document ") : text.index("</document>")] + "</document>"
    edit(path, first, first * 2)
    stored = uf.convert(path, tmp_path / "store", skip_faulty=True).configs["dlef_en"]
    assert (stored.counts["documents"], stored.left_out["faulty"]) == (12, 3)


def test_a_sentence_that_loses_a_mention_is_not_exhaustive(sample, converted):
    path = sample("uw") / "train.conll"
    edit(path, "2.8", "3.8")
    assert [d.sentences[0].exhaustive for d in converted(path, "uw", skip_faulty=True).values()].count(False) == 1


def test_a_pinned_file_needs_no_option(uf, sample, tmp_path, monkeypatch):
    path = sample("dlef") / "chinese.xml"
    line = edit(path, 'id="CD2"', 'id="CD1"')
    edit(path, 'id="CD3"', 'id="ED3"')
    source: Source = known_configs()["dlef_zh"].configs["dlef_zh"].sources[0]
    monkeypatch.setitem(source.files, "chinese.xml", checksum(path, "git-blob"))
    outcome = uf("convert", path, "-o", tmp_path / "store", "--json")
    report = json.loads(outcome.stdout)
    assert {config: found["counts"]["documents"] for config, found in report["configs"].items()} == {"dlef_zh": 12}
    assert [(fault["line"], fault["mentions"]) for fault in report["faulty"]] == [(line, 0)]
    assert f"{path}, line {line}: the document id 'CD1' occurs twice" in outcome.stderr


def test_a_corpus_without_a_label_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "It rained", "targets": [{"span1": [1, 2]}]}')
    with pytest.raises(uf.UserError, match="nothing in mine has a label; 1 left out: no label"):
        uf.convert(tmp_path / "a.jsonl", tmp_path / "store", name="mine")
    (tmp_path / "b.csv").write_text("text,trigger,label\nIt rained.,snowed,CT+\n")
    with pytest.raises(uf.UserError, match=r"nothing is left without the faulty items.*snowed"):
        uf.convert(tmp_path / "b.csv", tmp_path / "store", name="mine", skip_faulty=True)
    assert not (tmp_path / "store").exists()
