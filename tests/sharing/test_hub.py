"""Publishing to the stand-in for the Hub."""

import json
import os
import subprocess
import sys

import pytest

from tests.sharing.hub import Repository
from unified_factuality import Store, UserError, publish

NAME = "lab/facts"

LOAD = """
import json, sys
def only_the_stand_in(event, arguments):
    assert event != "socket.getaddrinfo" or arguments[0] == "127.0.0.1", arguments
sys.addaudithook(only_the_stand_in)
import datasets
datasets.config.USE_PARQUET_EXPORT = False  # it would ask the dataset viewer, which is another host
loaded = datasets.load_dataset("lab/facts", "meantime")
print(json.dumps({split: list(rows["id"]) for split, rows in loaded.items()}))
"""


def test_stock_datasets_loads_what_was_published(hub, store, tmp_path, uf):
    outcome = uf("publish", NAME, "--include", "meantime,rp", "--data", store, "--json")
    assert json.loads(outcome.stdout)["configs"] == ["meantime", "rp"]
    assert hub.repositories[NAME].private
    assert len(hub.repositories[NAME].commits) == 2  # the Hub's initial commit, and ours
    settings = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
    settings |= {"HF_HOME": str(tmp_path / "hf"), "HF_HUB_CACHE": str(tmp_path / "hf"), "HF_HUB_DISABLE_XET": "1"}
    run = subprocess.run([sys.executable, "-c", LOAD], env=os.environ | settings, capture_output=True, cwd=tmp_path)
    assert run.returncode == 0, run.stderr.decode()
    expected = {split: [d.id for d in documents] for split, documents in Store(store).splits("meantime").items()}
    assert json.loads(run.stdout) == expected


def test_a_folder_gets_the_same_repository(hub, store, tmp_path):
    publish(NAME, store, include="meantime")
    folder = tmp_path / "out"
    publish(NAME, store, include="meantime", to=folder)
    written = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert hub.repositories[NAME].files == Repository().files | written


def test_publishing_again_removes_our_stale_files_and_nothing_else(hub, store):
    first = publish(NAME, store, include=["meantime", "rp"])
    theirs = {"paper.pdf": b"1", "data/rp/notes.txt": b"2", "data/rp/train-0123456789abcdef.parquet": b"3"}
    hub.repositories[NAME].files |= theirs
    second = publish(NAME, store, include="meantime")
    assert second.removed == sorted(path for path in first.files if path.startswith("data/rp/")) != []
    assert hub.repositories[NAME].files.keys() == {".gitattributes", *theirs, *second.files}
    publish(NAME, store, include="meantime")
    assert len(hub.repositories[NAME].commits) == 3  # nothing changed, so no commit


def test_a_dry_run_makes_no_request(hub, store, uf):
    outcome = uf("publish", NAME, "--dry-run", "--include", "meantime", "--data", store)
    assert "would go" in outcome.stdout
    assert "LDC user agreement" in outcome.stdout
    assert hub.received == []


@pytest.mark.parametrize("theirs", ["README.md", "data/manifest.json"])
def test_someone_elses_file_is_not_replaced(hub, store, theirs):
    hub.repositories[NAME] = Repository(files={theirs: b"mine"})
    with pytest.raises(UserError, match=theirs):
        publish(NAME, store, include="meantime")
    assert hub.repositories[NAME].files == {theirs: b"mine"}


def test_a_public_repository_gets_nothing_without_public(hub, store):
    hub.repositories[NAME] = Repository(private=False)
    with pytest.raises(UserError, match="exists and is public"):
        publish(NAME, store, include="meantime")
    assert {route for route, _ in hub.received} <= {"info", "unknown"}
    publish(NAME, store, include="meantime", public=True)
    assert "README.md" in hub.repositories[NAME].files


def test_public_opens_a_private_repository_unless_its_history_holds_more(hub, store):
    publish("lab/new", store, include="meantime", public=True)
    publish("lab/same", store, include="meantime")
    publish("lab/same", store, include="meantime", public=True)
    publish("lab/more", store, include=["meantime", "dlef_en"])
    with pytest.raises(UserError, match="history"):
        publish("lab/more", store, include="meantime", public=True)
    assert [name for name, repository in hub.repositories.items() if repository.private] == ["lab/more"]


def test_no_token_and_a_wrong_one(hub, store, monkeypatch, uf):
    monkeypatch.delenv("HF_TOKEN")
    outcome = uf("publish", NAME, "--include", "meantime", "--data", store)
    assert (outcome.exit_code, hub.received) == (1, [])
    assert "hf auth login" in outcome.stderr
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    outcome = uf("publish", NAME, "--include", "meantime", "--data", store)
    assert "did not accept your token" in outcome.stderr
    assert "hf_expired" not in outcome.stderr


@pytest.mark.parametrize("route", ["create", "preupload", "upload", "commit"])
def test_403_is_one_message_and_no_retry(hub, store, route):
    hub.faults[route] = [403] * 9
    with pytest.raises(UserError, match="may not write to lab/facts"):
        publish(NAME, store, include="meantime")
    assert hub.waits == []


@pytest.mark.parametrize("route", ["info", "create", "validate", "upload", "commit"])
@pytest.mark.parametrize("fault", [429, 503, "error page", "drop", "drop after"])
def test_a_passing_fault_still_ends_in_one_commit(hub, store, route, fault):
    hub.faults[route] = [fault]
    done = publish(NAME, store, include="meantime")
    assert hub.faults[route] == []
    assert hub.repositories[NAME].files.keys() == {".gitattributes", *done.files}
    assert len(hub.repositories[NAME].commits) == 2


@pytest.mark.parametrize(
    ("fault", "message", "waits"),
    [
        (429, "limiting your requests", [7, 7, 7]),
        ("rate limit", "limiting", [46, 46, 46]),
        ("drop", "connection", [2, 4, 8]),
    ],
)
def test_a_lasting_fault_leaves_the_last_publication(hub, store, fault, message, waits):
    publish(NAME, store, include="rp")
    before = dict(hub.repositories[NAME].files)
    hub.faults["commit"] = [fault] * 9
    with pytest.raises(UserError, match=message):
        publish(NAME, store, include="meantime")
    assert (hub.repositories[NAME].files, hub.waits) == (before, waits)


def test_offline_mode_is_named(hub, store, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match="HF_HUB_OFFLINE"):
        publish(NAME, store, include="meantime")
