"""However the files come, the rows are the same."""

import re
import shutil

import pytest

import unified_factuality as uf
from unified_factuality.schema.recipes import recipes


@pytest.fixture
def digests(tmp_path_factory):
    def convert(*paths):
        return {name: s.digest for name, s in uf.convert(paths, tmp_path_factory.mktemp("store")).configs.items()}

    return convert


def rewrite(folder, change, pattern="*.*"):
    for path in folder.rglob(pattern):
        path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize("name", recipes())
def test_saved_on_windows_in_an_odd_place(name, sample, digests):
    clean = digests(sample(name))
    folder = sample(name, f"我的 data/{name}")
    rewrite(folder, lambda content: b"\xef\xbb\xbf" + (content + b"\n\n").replace(b"\n", b"\r\n"))
    (folder / "__MACOSX").mkdir()
    for litter in ("README.txt", ".DS_Store", "._train.conll", "__MACOSX/train.conll"):
        (folder / litter).write_bytes(b"\0\1 not a corpus")
    assert digests(folder) == digests(folder.parent) == clean


@pytest.mark.parametrize("name", ["factbank", "meantime", "uw", "uw_native", "rp"])
@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_archives_alone_and_beside_their_content(name, kind, sample, digests):
    folder = sample(name, f"downloads/{name}")
    clean = digests(folder)
    archive = shutil.make_archive(str(folder), kind, folder)
    assert digests(archive) == digests(folder.parent) == digests(folder, archive, folder) == clean


@pytest.mark.parametrize("name", ["dlef", "dlef_v2", "factbank", "meantime"])
def test_labels_in_another_case_and_with_spaces(name, sample, digests):
    folder = sample(name)
    clean = digests(folder)
    rewrite(
        folder,
        lambda text: re.sub(rb"""(["'])(CT\+|POS|Uu)\1""", lambda m: b"%s %s %s" % (m[1], m[2].lower(), m[1]), text),
    )
    assert digests(folder) == clean


@pytest.mark.parametrize("encoding", ["GBK", "UTF-16"])
def test_a_declared_encoding(encoding, sample, digests):
    folder = sample("dlef")
    clean = digests(folder)
    rewrite(folder, lambda content: content.decode().replace("UTF-8", encoding).encode(encoding))
    assert digests(folder) == clean


def test_files_of_unknown_corpus_are_named_not_guessed(sample, tmp_path):
    sample("uw", "all/uw")
    sample("uw", "all/deep/other")
    done = uf.convert(tmp_path / "all", tmp_path / "store")
    assert (list(done.configs), len(done.passed_over)) == (["uw"], 3)


def test_a_link_that_loops(sample, digests):
    folder = sample("uw")
    clean = digests(folder)
    (folder / "again").symlink_to(folder)
    assert digests(folder) == clean


def test_relative_paths(sample, tmp_path, monkeypatch):
    (sample("uw") / "meantime").mkdir()
    monkeypatch.chdir(tmp_path / "uw/meantime")
    assert list(uf.convert("../train.conll").configs) == ["uw"]
    monkeypatch.chdir(sample("dlef_v2"))
    assert uf.convert(".").configs == uf.convert(".").configs  # the second time, with the store in the input


def test_every_file_that_is_not_read_is_listed(sample, tmp_path):
    folder = sample("uw")
    for name in ("notes.csv", "recipe-notes.csv", "essay.docx", "README.md", "~$open.xlsx"):
        (folder / name).write_text("text,trigger,score\n")
    uf.convert(folder, folder / "store")
    passed_over = uf.convert(folder, folder / "store").passed_over
    assert sorted(path.name for path in passed_over) == ["essay.docx", "notes.csv", "recipe-notes.csv"]
