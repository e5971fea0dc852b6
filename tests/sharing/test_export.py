"""Each format comes back through its reader, and no file of the user's is lost."""

import csv
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from msgspec.structs import replace

from tests.sharing.strategies import documents
from unified_factuality import Store, UserError, convert, export
from unified_factuality.readers.drafts import Reading, ReadOptions
from unified_factuality.readers.files import File
from unified_factuality.readers.formats import READERS
from unified_factuality.schema.recipes import own_recipe
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.writers.brat import brat_folder
from unified_factuality.writers.conll import conll_text, left_out
from unified_factuality.writers.documents import jsonl_bytes
from unified_factuality.writers.table import csv_pieces


def read_back(reader, files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())
        path = Path(folder, next(name for name in files if not name.endswith((".txt", ".conf"))))
        return [
            e.document for e in READERS[reader].read([File(path, path)], Reading(own_recipe("mine"), ReadOptions()))
        ]


def events(found):
    return [(mention.text, mention.score) for document in found for mention in document.mentions]


def words(found):
    return [sentence.text.split() for document in found for sentence in document.sentences]


@given(documents())
def test_awkward_text_comes_back_from_jsonl_conll_and_brat(document):
    content = jsonl_bytes([document])
    assert len(content.decode().splitlines()) == 1
    assert read_back("documents", {"a.jsonl": content}) == [document]
    from_conll = read_back("conll", {"a.conll": conll_text(document)})
    assert events(from_conll) == events([document])
    assert list(map("".join, words(from_conll))) == list(map("".join, words([document])))
    from_brat = read_back("brat", dict(brat_folder([document])))
    assert (events(from_brat), words(from_brat)) == (events([document]), words([document]))


@given(documents())
def test_awkward_text_comes_back_from_csv(document):
    (back,) = read_back("table", {"a.csv": b"".join(csv_pieces([("train", document)]))})
    assert (back.sentences, events([back])) == (document.sentences, events([document]))


@given(documents())
def test_a_spreadsheet_finds_no_formula(document):
    content = b"".join(csv_pieces([("train", document)]))
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(content.decode("utf-8-sig").replace("\u2028", " ").splitlines(keepends=True)))
    assert [float(row.pop("score")) for row in rows] == [mention.score for mention in document.mentions]
    for row, mention in zip(rows, document.mentions, strict=True):
        assert float(row.pop("native_label")) == mention.score
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row.values())
        assert row["text"][int(row["start"]) : int(row["end"])] == mention.text


def test_jsonl_gives_the_same_rows_for_every_sample(sample_store, tmp_path):
    before = Store(sample_store)
    for config in before.configs:
        export(config, tmp_path / "out" / config, "jsonl", data=sample_store)
    after = convert(tmp_path / "out", tmp_path / "again").configs
    assert {name: s.digest for name, s in after.items()} == {name: s.digest for name, s in before.configs.items()}


@pytest.mark.parametrize(("config", "format"), [("uw", "conll"), ("meantime_2017", "conll"), ("uw_native", "brat")])
def test_a_corpus_comes_back_whole_from_its_own_format(sample_store, tmp_path, config, format):
    export(config, tmp_path / "out", format, data=sample_store)
    again = convert(tmp_path / "out", tmp_path / "again", corpus=config).store
    for back, document in zip(Store(again).documents(config), Store(sample_store).documents(config), strict=True):
        # No format but ours says whether a sentence is exhaustive: the recipe does, and for brat an unscored event.
        pairs = zip(back.sentences, document.sentences, strict=True)
        assert replace(back, sentences=tuple(replace(b, exhaustive=d.exhaustive) for b, d in pairs)) == document


@pytest.mark.parametrize("format", ["conll", "csv", "brat"])
@pytest.mark.parametrize("config", ["meantime", "dlef_zh", "uw", "rp"])
def test_scores_keep_their_splits_in_any_format(sample_store, tmp_path, config, format):
    def scores(store, name):
        splits = Store(store).splits(name).items()
        return sorted((split, score) for split, found in splits for _, score in events(found))

    export(config, tmp_path / "out", format, data=sample_store)
    assert scores(convert(tmp_path / "out", tmp_path / "again", name="mine").store, "mine") == scores(
        sample_store, config
    )


def test_the_real_2017_release_comes_back_from_conll(real_store, tmp_path):
    export("meantime_2017", tmp_path / "out", "conll", data=real_store)
    again = convert(tmp_path / "out", tmp_path / "again", corpus="meantime_2017")
    assert again.configs["meantime_2017"].digest == Store(real_store).info("meantime_2017").digest


def test_conll_scores_the_head_and_counts_what_it_cannot_hold():
    sentence = Sentence("0", "will take off", ("will", "take", "off"), heads=(1, 1, 1))
    whole = Mention("a", 0, (Span(0, 13),), (0, 1, 2), "will take off", 0.5)
    document = Document("x/d", "d", "x", "en", (sentence,), (whole,))
    assert [row.split("\t")[2] for row in conll_text(document).splitlines()[:3]] == ["_", "0.5", "_"]
    one = Mention("b", 0, (Span(5, 9),), (1,), "take", 3.0)
    assert left_out(replace(document, mentions=(whole, one))) == 0
    assert left_out(replace(document, mentions=(one, replace(one, score=1.0)))) == 1


def test_brat_names_stay_in_their_folder_and_apart():
    ids = ["../../x", "a/b", "a_b", "A_B", ".hidden", "con", "x" * 300]
    files = brat_folder(Document(f"x/{i}", i, "x", "en", (), ()) for i in ids)
    names = [name for name, _ in files if not name.endswith(".conf")]
    assert len({name.casefold() for name in names}) == 2 * len(ids)
    assert all(Path(name).name == name and name[0] != "." and len(name) < 100 for name in names)


def test_a_suffix_means_one_file_and_split_picks_one(sample_store, tmp_path, uf):
    uf("export", "uw", "--format", "conll", "-o", tmp_path / "folder", "--data", sample_store)
    assert sorted(path.stem for path in (tmp_path / "folder").iterdir()) == ["test", "train", "validation"]
    outcome = uf("export", "uw", "-o", tmp_path / "one.conll", "--split", "dev", "--data", sample_store, "--json")
    assert json.loads(outcome.stdout)["files"] == [str(tmp_path / "one.conll")]
    assert (tmp_path / "one.conll").read_bytes() == (tmp_path / "folder/validation.conll").read_bytes()
    assert (
        "joins train, validation, test"
        in uf("export", "uw", "-o", tmp_path / "all.conll", "--data", sample_store).stderr
    )


def test_files_of_the_user_stay(sample_store, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "test.csv").write_text("mine")
    (out / "notes.csv").write_text("mine")
    with pytest.raises(UserError, match="--force"):
        export("rp", out, "csv", data=sample_store)
    assert [path.read_text() for path in out.iterdir()] == ["mine", "mine"]
    forced = export("rp", out, "csv", data=sample_store, force=True)
    assert export("rp", out, "csv", data=sample_store) == forced  # the same content is no conflict
    assert (out / "notes.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "format", "split", "message"),
    [
        ("out", None, None, "--format"),
        ("out.csv", "conll", None, "ends in .csv"),
        ("out.csv", None, "holdout", "unknown split"),
        ("taken", "brat", None, "this is a file"),
    ],
)
def test_bad_arguments(sample_store, tmp_path, name, format, split, message):
    (tmp_path / "taken").touch()
    with pytest.raises(UserError, match=message):
        export("rp", tmp_path / name, format, split=split, data=sample_store)


def test_the_notes_say_what_a_format_loses(sample_store, tmp_path):
    assert any(
        "no place for judgements" in note for note in export("factbank", tmp_path / "a.conll", data=sample_store).notes
    )
    assert not any("no place" in note for note in export("factbank", tmp_path / "a.jsonl", data=sample_store).notes)


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_round_trip_keeps_terms_the_mark_of_a_sample_and_null_classes(sample_store, tmp_path, format):
    for config in ("uw", "uds_ih2", "dlef_zh"):
        file = export(config, tmp_path / f"{config}.{format}", data=sample_store).files[0]
        done = convert(file, tmp_path / config, name="mine" if format == "csv" else None)
        [(name, stored)] = done.configs.items()
        back, before = Store(done.store).documents(name)[0], Store(sample_store).documents(config)[0]
        assert (stored.sample, stored.recipe.licence.terms == "restricted") == (True, config == "uw")
        assert (back.language, back.mentions[0].label is None) == (before.language, config == "uds_ih2")
