import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import pytest

import unified_factuality as uf
from tests.files import edit, snapshot
from unified_factuality.paths import shipped

UF = [sys.executable, "-m", "unified_factuality"]
# Dies without cleaning up, just before its Nth change to the store
KILLED = """
import os, sys
from unified_factuality import Store, convert
source, store = sys.argv[1:]
for point in range(200):
    if not os.fork():
        left = [point]
        def count(event, arguments):
            if event in ("open", "os.rename", "os.remove", "os.mkdir") and f"{store}-{point}/" in str(arguments[0]):
                left[0] -= 1
                if left[0] < 0:
                    os._exit(9)
        sys.addaudithook(count)
        convert(source, f"{store}-{point}")
        os._exit(0)
    if os.wait()[1] == 0:
        print(point)
        break
"""


@pytest.fixture
def store(sample, tmp_path):
    return uf.convert([sample("uw"), sample("dlef")], tmp_path / "unified_factuality").store


def first_score(store):
    """As the card has it, and as the manifest has it."""
    path = datasets.load_dataset_builder(str(store), "uw").config.data_files["test"][0]
    assert Path(path) == uf.Store(store).path("uw", "test")
    return uf.Store(store).splits("uw")["test"][0].mentions[0].score


def test_stock_load_in_an_empty_folder_sees_each_edit(uf, sample, tmp_path, monkeypatch):
    folder = sample("dlef", "in/dlef")
    monkeypatch.chdir(tmp_path)
    for label, number in (("CT-", 2), ("PS+", 1), ("Uu", 4)):
        edit(
            folder / "chinese.xml",
            '"CD1" document_level_value="',
            f'"CD1" document_level_value="{label}" old{number}="',
        )
        assert uf("convert", folder).exit_code == 0
        loaded = datasets.load_dataset("unified_factuality", "dlef_zh")
        (row,) = [row for split in loaded.values() for row in split if row["native_id"] == "CD1"]
        assert (row["label"], row["event"]) == (number, None)
    features = loaded["train"].features
    assert features["label"].names == ["CT+", "PS+", "CT-", "PS-", "Uu"]
    nested = getattr(features["mentions"], "feature", None) or features["mentions"][0]
    assert nested["inference_label"].names == ["SP", "RF", "CJ", "UK"]
    assert len(list(tmp_path.glob("unified_factuality/data/dlef_zh/*"))) == 3


def test_every_config_loads(sample_store):
    for config, stored in uf.Store(sample_store).configs.items():
        sizes = {split: shard.documents for split, shard in stored.shards.items()}
        assert datasets.load_dataset(str(sample_store), config).num_rows == sizes


def test_the_same_input_gives_the_same_store_and_other_files_stay(store, tmp_path):
    (store / "data/uw/notes.parquet").write_text("mine")
    (store / "code.py").write_text("mine")
    before = snapshot(store)
    uf.convert(tmp_path / "uw", store)
    assert snapshot(store) == before


def test_fewer_documents_need_replace(store, tmp_path):
    before = snapshot(store)
    with pytest.raises(uf.UserError, match=r"(?s)7 of its 11 documents.*--replace"):
        uf.convert(tmp_path / "uw/test.conll", store)
    assert snapshot(store) == before
    uf.convert(tmp_path / "uw/test.conll", store, replace=True)
    assert list(datasets.load_dataset(str(store), "uw")) == ["test"]
    with pytest.raises(uf.UserError, match="its test split"):
        uf.convert(tmp_path / "uw/train.conll", store)
    assert "dlef_zh" in uf.Store(store).configs


LEFT, SANG, RAN = "d1,She left and sang.,left,3", "d1,She left and sang.,sang,3", "d1,He ran.,ran,3"


@pytest.mark.parametrize(
    ("before", "after", "is_loss"),
    [
        ([LEFT], [RAN], True),
        ([LEFT], [RAN, "d2,It rained.,rained,3"], True),
        ([LEFT], [SANG], True),
        ([LEFT, RAN], [LEFT], True),
        ([LEFT], [RAN, LEFT], False),
        ([LEFT, SANG], ["other,she left and sang !,left,-3"], False),
        ([LEFT, RAN.replace("d1", "d2")], [LEFT, RAN], False),
    ],
)
def test_the_guard_asks_what_is_lost_and_not_how_much(before, after, is_loss, tmp_path):
    def convert(rows, **options):
        (tmp_path / "a.csv").write_text("\n".join(["document,text,trigger,score", *rows]))
        return uf.convert(tmp_path / "a.csv", tmp_path / "store", name="mine", language="en", **options)

    convert(before)
    if is_loss:
        with pytest.raises(uf.UserError, match=r"1 of its 1 documents \(mine/d1\)"):
            convert(after)
    assert convert(after, replace=is_loss).configs["mine"].counts["mentions"] == len(after)


def test_the_corpus_replaces_its_sample_but_not_the_reverse(store, tmp_path):
    (tmp_path / "test.conll").write_text("0\tRain\t3\n")
    assert not uf.convert(tmp_path / "test.conll", store, corpus="uw").configs["uw"].sample
    with pytest.raises(uf.UserError, match="for an invented sample"):
        uf.convert(tmp_path / "uw", store)


def test_a_readme_that_is_not_ours_stays(store, tmp_path):
    edit(store / "README.md", "# Unified factuality", "# My notes")
    (tmp_path / "README.md").write_text("Mine")
    for folder in (store, tmp_path):
        before = snapshot(folder)
        with pytest.raises(uf.UserError, match="not a card as we wrote it"):
            uf.convert(tmp_path / "uw", folder)
        assert snapshot(folder) == before


def test_killed_at_every_point(store, tmp_path):
    edit(tmp_path / "uw/test.conll", "\t3.0\t", "\t1.0\t")
    for point in range(60):
        shutil.copytree(store, f"{store}-{point}")
    done = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "uw", store], capture_output=True, text=True)
    killed = [Path(f"{store}-{point}") for point in range(int(done.stdout))]
    scores = [first_score(folder) for folder in killed]
    assert len(scores) > 10
    assert scores == sorted(scores, reverse=True)
    assert set(scores) == {3, 1}
    uf.convert(tmp_path / "uw", store)
    for folder in killed:
        uf.convert(tmp_path / "uw", folder)
        assert snapshot(folder) == snapshot(store)


def test_several_at_once(tmp_path):
    names = ("uw", "rp", "uw", "commitmentbank")
    commands = [[*UF, "convert", shipped(f"converters/{name}/sample"), "-o", tmp_path] for name in names]
    assert [process.wait() for process in [subprocess.Popen(command) for command in commands]] == [0] * 4
    assert (
        sorted(datasets.get_dataset_config_names(str(tmp_path)))
        == sorted(uf.Store(tmp_path).configs)
        == sorted({*names})
    )


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
@pytest.mark.parametrize("succeeding", range(3))
def test_a_disk_that_refuses(code, succeeding, uf, store, tmp_path, monkeypatch):
    edit(tmp_path / "uw/test.conll", "\t3.0\t", "\t1.0\t")
    before, calls = snapshot(store), iter(range(succeeding))

    def fsync(descriptor):
        if next(calls, None) is None:
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", fsync)
    outcome = uf("convert", tmp_path / "uw", "-o", store)
    assert outcome.stderr.startswith(f"error: {store}")
    assert os.strerror(code) in outcome.stderr
    assert snapshot(store) == before


def test_a_damaged_parquet_file_is_named_and_repaired(store, tmp_path):
    before, path = snapshot(store), uf.Store(store).path("uw", "test")
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    for use in (
        lambda: uf.Store(store).documents("uw"),
        lambda: uf.load_dataset("unified_factuality", "uw", data=store),
    ):
        with pytest.raises(uf.UserError, match=f"{path.name}: the Parquet file is damaged"):
            use()
    uf.convert(tmp_path / "uw", store)
    assert snapshot(store) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "damaged"),
        ('{"format_version": 1}', "damaged"),
        ('{"format_version": 99}', "version 99"),
        (None, "missing"),
    ],
)
def test_a_manifest_that_cannot_be_read(content, cause, uf, store, tmp_path):
    path = store / "data/manifest.json"
    path.unlink() if content is None else path.write_text(content)
    before = snapshot(store)
    for command in (["list"], ["convert", tmp_path / "uw"]):
        assert cause in uf(*command, "--data", store).stderr
    assert snapshot(store) == before


def test_an_ascii_locale(sample, tmp_path):
    environment = os.environ | {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "UF_DATA": str(tmp_path / "库"),
    }
    folders = [sample(name, f"语料/{name}") for name in ("dlef", "factbank")]
    for command in (["convert", *folders], ["info", "factbank"], ["bench", "run", "majority", "dlef_zh", "--json"]):
        done = subprocess.run([*UF, *command], env=environment, cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout)["items"] == 12
    assert "图书馆" in str(uf.Store(tmp_path / "库").documents("dlef_zh"))
