"""One message with file, line and cause; a non-zero exit; no traceback; an unchanged store."""

import io
import shutil
import tarfile
import zipfile

import pytest

from tests.files import edit, snapshot
from unified_factuality import limits

FACTS, TOKENS = "data/annotation/fb_factValue.txt", "data/annotation/tokens_tml.txt"
CAT = "intra_cross-doc_annotation/3_Pier_closes.xml"


@pytest.fixture
def refused(uf, sample_store, tmp_path):
    store = shutil.copytree(sample_store, tmp_path / "store")

    def convert(*arguments):
        before = snapshot(store)
        outcome = uf("convert", *arguments, "-o", store, "--json")
        assert (outcome.exit_code, outcome.stdout, snapshot(store)) == (1, "", before)
        return outcome.stderr

    return convert


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "cause"),
    [
        ("dlef", "english.xml", 'level_value="PS+">close', 'level_value="XX+">close', "unknown label 'XX+'"),
        ("dlef", "english.xml", 'document_level_value="PS-"', 'document_level_value=""', "unknown label ''"),
        ("dlef", "english.xml", ' document_level_value="PS-"', "", "has no document_level_value"),
        ("dlef", "english.xml", 'id="ED2"', 'id="ED1"', "'ED1' occurs twice"),
        ("dlef", "english.xml", 'id="EE1.1"', 'id="EE1.0"', "occurs twice"),
        ("dlef", "english.xml", ">won</event>", "></event>", "is empty"),
        ("dlef", "chinese.xml", "</sentence>", "</sentenc>", "malformed XML"),
        ("meantime", CAT, 'certainty="CERTAIN"', 'certainty="SURE"', "unknown label 'POS SURE NON_FUTURE'"),
        ("meantime", CAT, 'anchor t_id="2"', 'anchor t_id="99"', "no token has the t_id '99'"),
        ("factbank", FACTS, "|||'PS+'", "", "has 8 fields, not 9"),
        ("factbank", FACTS, "'PS+'", "'QQ'", "unknown label 'QQ'"),
        ("factbank", FACTS, "'shut'", "'open'", "is 'shut down' in tokens_tml.txt, not 'open'"),
        ("factbank", FACTS, "'e4'", "'e44'", "the event e44 ('shut') is not in sentence 5"),
        ("factbank", TOKENS, "'dam'", "'dam", "unpaired quotation mark"),
        ("uw", "train.conll", "\t2.8\tVBD\t1\tROOT\trefuse", "", "has 2 tab-separated columns"),
        ("uw", "train.conll", "\t1\tROOT\trefuse", "", "has 4 columns"),
        ("uw", "train.conll", "2.8", "3.8", "the score 3.8 is outside"),
        ("uw", "train.conll", "2.8", "nan", "unknown label 'nan'"),
        ("uw", "train.conll", "VBD\t1\tROOT", "VBD\t9\tROOT", "the head '9'"),
        ("uw", "train.conll", "1\trefused", "2\trefused", "index is '2'"),
        ("uw_native", "test/kite.ann", "7 13", "8 14", "the span holds 'enied ', not its word 'denied'"),
        ("uw_native", "test/kite.ann", "-1.8", "high", "unknown label 'high'"),
        ("rp", "dev.jsonl", '"span_text": "salt"', '"span_text": ""', "the span holds 'salt'"),
        ("rp", "dev.jsonl", "[4, 5]", "[4, 50]", "is outside the 8 tokens"),
        ("rp", "dev.jsonl", '"text"', "text", "not a JSON object"),
        ("rp", "train.jsonl", '"sample1"', '"sample4"', "is in two splits"),
    ],
)
def test_faults_name_file_line_and_cause(name, file, old, new, cause, sample, refused):
    folder = sample(name)
    line = edit(folder / file, old, new)
    message = refused(sample("commitmentbank"), folder)
    assert message.startswith(f"error: {folder / file}, line {line}: ")
    assert cause in message


@pytest.mark.parametrize("length", [0, 10, 400])
def test_a_truncated_file_is_not_passed_over(length, sample, refused):
    folder = sample("meantime")
    (folder / CAT).write_bytes((folder / CAT).read_bytes()[:length])
    archive = shutil.make_archive(str(folder), "zip", folder)
    assert f"{archive}/{CAT}, line " in refused(archive)


def test_what_holds_no_corpus(tmp_path, sample, refused):
    (tmp_path / "empty").mkdir()
    assert "nothing to convert" in refused(tmp_path / "empty")
    (tmp_path / "empty/essay.txt").write_text("Hello")
    assert "cannot recognise" in refused(tmp_path / "empty")
    assert "no such file" in refused(tmp_path / "missing")
    assert "--corpus" in refused(sample("uw", "a/b/c"))
    assert "no corpus is called" in refused(tmp_path / "empty", "--corpus", "nope")
    assert "--split" in refused(shutil.move(sample("uw") / "test.conll", tmp_path / "uw/x.conll"))


def test_missing_companions(sample, refused):
    (sample("factbank") / TOKENS).unlink()
    folder = sample("uw_native")
    (folder / "dev/lock.txt").unlink()
    assert "tokens_tml.txt is not beside it" in refused(folder.with_name("factbank"))
    assert "lock.txt, is not beside it" in refused(folder)


def test_text_that_is_not_utf8(sample, refused):
    path = sample("uw") / "train.conll"
    path.write_bytes(path.read_bytes().replace(b"ferry", b"f\xe9rry"))
    assert "train.conll, line 6: the file is not UTF-8" in refused(path.parent)


@pytest.mark.parametrize("name", ["dlef", "meantime"])
def test_outside_entities_are_never_read(name, tmp_path, sample, refused):
    (tmp_path / "private").write_text("SECRET")
    path = sample(name) / ("english.xml" if name == "dlef" else CAT)
    edit(path, "?>", f'?><!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>')
    edit(path, "library" if name == "dlef" else ">pier", ">&e;")
    message = refused(path)
    assert "malformed XML" in message
    assert "SECRET" not in message


@pytest.mark.parametrize("member", ["../escaped.xml", "{absolute}", "a/../../escaped.xml", "..\\escaped.xml"])
def test_archives_never_write_outside(member, tmp_path, refused):
    member = member.format(absolute=tmp_path / "escaped.xml")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped, tarfile.open(tmp_path / "a.tgz", "w:gz") as tar:
        zipped.writestr(zipfile.ZipInfo(member), "x")
        tar.addfile(tarfile.TarInfo(member), io.BytesIO())
    assert all("outside" in refused(tmp_path / name) for name in ("a.zip", "a.tgz"))
    assert not (tmp_path / "escaped.xml").exists()


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_cut_off_archive(kind, sample, refused, tmp_path):
    archive = tmp_path / shutil.make_archive(str(tmp_path / "dlef"), kind, sample("dlef"))
    archive.write_bytes(archive.read_bytes()[:-40])
    assert "cannot unpack" in refused(archive)


def test_sentence_limit(sample, refused):
    path = sample("dlef") / "english.xml"
    edit(path, "library", "x" * limits.SENTENCE_CHARACTERS)
    assert "past the limit of 100,000 characters" in refused(path)


@pytest.mark.parametrize("rows", [0, 12])
def test_a_cut_off_table_of_values_makes_no_labels(rows, sample, refused):
    path = sample("factbank") / FACTS
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:rows]))
    assert "has events, but no row here" in refused(path)
