import pytest

import unified_factuality as uf
from benchmarks import synthetic
from unified_factuality.readers.files import SAMPLE_MARK


@pytest.fixture(scope="session")
def plain_store(tmp_path_factory):
    """Generated corpora without the mark of a sample, so that the leaderboard takes their results."""
    folder = tmp_path_factory.mktemp("plain")
    synthetic.dlef(synthetic.texts(60, 3, 6, 1), folder)
    (folder / "uw").mkdir()
    synthetic.conll(synthetic.texts(300, 1, 7, 2), folder / "uw")
    for path in folder.rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(SAMPLE_MARK, b""))
    return uf.convert(folder, folder / "store").store


@pytest.fixture
def here(plain_store, tmp_path, monkeypatch):
    monkeypatch.setenv("UF_DATA", str(plain_store))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def gold(plain_store):
    return {m.id: m.score for document in uf.Store(plain_store).splits("uw")["test"] for m in document.mentions}


@pytest.fixture
def write(here):
    def table(name, scores):
        (here / name).write_text("id,score\n" + "".join(f"{item},{score}\n" for item, score in scores.items()))
        return here / name

    return table
