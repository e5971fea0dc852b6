"""A change to anything that a result depends on makes new jobs, and no other change does."""

import importlib
import json
import shutil
import sys
import types
from pathlib import Path

import pytest

import unified_factuality as uf
from tests.files import edit, snapshot
from unified_factuality.bench import identity
from unified_factuality.models import registry

MODEL = """
import importlib
from pathlib import Path

from unified_factuality import Prediction

from mine_kit import top


class Mine:
    neutral_settings = ("log",)

    def __init__(self, folder="", log="fits"):
        self.folder, self.log = folder, log

    def fit(self, train, validation, context):
        import mine_late

        with Path(self.log).open("a") as log:
            log.write("x")
        self.answer = top.VALUE + mine_late.VALUE + importlib.import_module("mine_named").VALUE
        if self.folder:
            self.answer += sum(float(file.read_text()) for file in Path(self.folder).rglob("*.txt"))

    def predict(self, documents):
        return [Prediction(mention.id, self.answer) for document in documents for mention in document.mentions]
"""
FILES = {
    "mine.py": MODEL,
    "mine_kit/__init__.py": "",
    "mine_kit/top.py": "from .deep.values import VALUE",
    "mine_kit/deep/values.py": "VALUE = 0.0",
    "mine_kit/unused.py": "VALUE = 0.0",
    "mine_late.py": "VALUE = 0.0",
    "mine_named.py": "VALUE = 0.0",
    "lists/more/a.txt": "0.0",
    "notes.txt": "0.0",
}


@pytest.fixture
def project(here):
    for name, content in FILES.items():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(content)
    yield here
    for name in [name for name in sys.modules if name.startswith("mine")]:
        del sys.modules[name]


def run(**options):
    return uf.run("mine:Mine", "uw", **{"settings": {"folder": "lists"}} | options)[0]


def answers(folder):
    return {json.loads(line)["score"] for file in folder.glob("*.jsonl") for line in file.read_text().splitlines()}


@pytest.mark.parametrize("file", ["mine_kit/deep/values.py", "mine_late.py", "mine_named.py", "lists/more/a.txt"])
def test_a_change_gives_the_new_score_and_seeds_never_mix(file, project, capsys):
    old = run(seeds=[0, 1])
    edit(project / file, "0.0", "1.0")
    new = run(seeds=[1, 2])
    assert (new.folder, answers(new.folder), len(list(new.folder.glob("*.jsonl")))) == (old.folder, {1}, 2)
    (aside,) = project.glob("results/.replaced/uw/*")
    assert (answers(aside), aside.name in capsys.readouterr().err) == ({0}, True)
    edit(project / file, "1.0", "0.0")
    assert (answers(run().folder), (project / "fits").read_text()) == ({0}, "xxxx")


def test_unrelated_changes_keep_the_jobs(project):
    run()
    for file in ("mine_kit/unused.py", "notes.txt"):
        edit(project / file, "0.0", "1.0")
    edit(project / "mine_late.py", "VALUE = 0.0", "# A comment.\nVALUE   =   0.0")
    (project / "lists/.DS_Store").write_text("x")
    shutil.rmtree(project / "results/uw")
    run(settings={"folder": "lists", "log": "elsewhere"})
    assert ((project / "fits").read_text(), (project / "elsewhere").exists()) == ("x", False)


def test_a_chosen_name_is_replaced_only_by_force(project):
    before = snapshot(folder := run(name="best").folder)
    edit(project / "mine_late.py", "0.0", "1.0")
    with pytest.raises(uf.UserError, match=r"(?s)other code or files.*--force"):
        run(name="best", seeds=[1])
    with pytest.raises(uf.UserError, match="other model"):
        uf.run("majority", "uw", name="best", seeds=[1], force=True)
    assert snapshot(folder) == before
    assert answers(run(name="best", seeds=[1], force=True).folder) == {1}


def test_a_module_that_the_caller_imported_before_its_edit(project, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.syspath_prepend(project)
    importlib.import_module("mine")
    edit(project / "mine_kit/deep/values.py", "0.0", "1.25")
    assert answers(run().folder) == {1.25}


def test_a_file_that_changes_during_a_run_stops_it(project):
    with pytest.raises(uf.UserError, match="setting folder names has changed during the run"):
        (project / "lists/log").touch()
        run(settings={"folder": "lists", "log": "lists/log"}, seeds=[0, 1])


def test_a_class_of_a_notebook(here, monkeypatch):
    notebook = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    cell = "class Mine:\n fit = lambda *_: None\n predict = lambda _, ds: [answer(m) for d in ds for m in d.mentions]"
    exec(cell, vars(notebook))
    for value in (1, 2):
        exec(f"answer = lambda m: {{'id': m.id, 'score': {value}}}", vars(notebook))
        assert answers(uf.run("__main__:Mine", "uw")[0].folder) == {value}


def test_a_library_counts_by_its_version(project):
    edit(project / "mine.py", "import importlib", "import importlib, yaml")
    stamps = run().seeds[0].setup.stamps
    assert {name for name in stamps if name.startswith("library")} == {"library yaml"}
    assert stamps["library yaml"] == importlib.import_module("yaml").__version__


@pytest.fixture
def changed_by(tmp_path, monkeypatch):
    """The models of ours whose code stamp an addition to one of our files changes, tried on a copy."""
    copy = shutil.copytree(Path(uf.__file__).parent, tmp_path / "copy", ignore=shutil.ignore_patterns("*.safetensors"))
    location_of = identity._location_of
    ours = str(copy / "__init__.py"), [str(copy)]
    monkeypatch.setattr(identity, "_location_of", lambda name: ours if name == uf.__name__ else location_of(name))

    def stamps(models):
        monkeypatch.setattr(identity, "_sources", {})
        return {model: identity.code_stamps(model, {})[identity.CODE] for model in models}

    def changed(file, models):
        before = stamps(models)
        with (copy / file).open("a") as content:
            content.write("\nADDED = 1\n")
        return {model for model, stamp in stamps(models).items() if stamp != before[model]}

    return changed


def test_our_code_and_data_files_count_for_the_models_that_use_them(changed_by):
    models = ("all-factual", "rule-based", "supervised", "llm")
    assert changed_by("models/mention/rules/lexicon.toml", models) == {"rule-based", "supervised"}
    assert changed_by("models/mention/svr/regression.py", models) == {"supervised"}
    assert changed_by("models/llm/prompts/mention.txt", models) == {"llm"}
    assert changed_by("bench/leaderboard.py", models) == set()


def test_every_data_file_of_our_models_is_in_some_stamp(monkeypatch):
    digested = set()
    monkeypatch.setattr(identity, "_sources", {})
    monkeypatch.setattr(identity, "_digest_of", lambda paths: str(digested.update(paths)))
    for model in registry.MODELS:
        identity.code_stamps(model, {})
    files = [f for f in Path(registry.__file__).parent.rglob("*.*") if f.suffix in (".toml", ".tsv", ".txt", ".json")]
    used = [file for file in files if "packaged" not in file.parts]  # those count as the folder that a setting names
    assert len(used) > 3
    assert [file for file in used if digested.isdisjoint([file, *file.parents])] == []


@pytest.mark.parametrize(
    "named", ["notes.txt, lists/more/a.txt", '{"words": "lists/more/a.txt"}', "lists/*/*.txt", Path("lists")]
)
def test_files_that_a_setting_names_in_other_ways(named, project):
    edit(project / "mine.py", "Path(self.folder)", 'Path("lists")')
    assert answers(run(settings={"folder": named}).folder) == {0}
    edit(project / "lists/more/a.txt", "0.0", "1.0")
    assert answers(run(settings={"folder": named}).folder) == {1}
