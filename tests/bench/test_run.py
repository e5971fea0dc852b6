import json
import os
import random
import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import unified_factuality as uf
from tests.bench.plugins import Spy
from tests.files import edit, snapshot
from unified_factuality.bench.evaluation import Corpus
from unified_factuality.bench.training_data import training_data_for
from unified_factuality.models.registry import settings_of
from unified_factuality.schema.records import Document, Sentence

SPY, DICE = "tests.bench.plugins:Spy", "tests.bench.plugins:Dice"


@pytest.fixture
def calls():
    Spy.calls.clear()
    return Spy.calls


@pytest.mark.parametrize(
    ("config", "task", "end_to_end", "labels"),
    [
        ("meantime", "mention", False, {False}),
        ("dlef_zh", "document", False, {True}),
        ("dlef_zh", "document", True, set()),
        ("dlef_v2_en", None, False, set()),
        ("uw", "detection", False, set()),
    ],
)
def test_a_model_gets_what_its_task_gives(config, task, end_to_end, labels, calls, sample_store, tmp_path):
    uf.run(SPY, config, task=task, end_to_end=end_to_end, data=sample_store, results=tmp_path)
    documents = [document for call in calls for document in call["predicted"]]
    assert {document.label for document in documents} == {None}
    assert {mention.score is not None for document in documents for mention in document.mentions} == labels


def test_cross_validation_tests_on_k_and_validates_on_the_next(here, calls):
    (run,) = uf.run(SPY, "dlef_en")
    for fold, call in enumerate(calls):
        following = (fold + 1) % 10
        assert {d.fold for d in call["validation"]} == {following}
        assert {d.fold for d in call["train"]} == set(range(10)) - {fold, following}
    assert (len(calls), len((run.folder / "seed-0.jsonl").read_text().splitlines())) == (10, 60)
    assert uf.score("dlef_en", run.folder / "seed-0.jsonl") == run.scores


def test_shared_sentences_and_translations_leave_the_training_data(sample_store, calls, tmp_path):
    store = shutil.copytree(sample_store, tmp_path / "store")
    rows = [
        "train,The school might move!,move,1",
        "train,It hailed.,hailed,3",
        "dev,Rangers counted forty herons,counted,3",
    ]
    (tmp_path / "own.csv").write_text("split,text,trigger,score\n" + "\n".join(rows))
    uf.convert(tmp_path / "own.csv", store, name="own")
    (run,) = uf.run(SPY, "uw", train_on="own", data=store, results=tmp_path / "r")
    assert ([d.sentences[0].text for d in calls[0]["train"]], calls[0]["validation"]) == (["It hailed."], [])
    assert (run.name, run.seeds[0].left_out, run.seeds[0].setup.trained_on) == ("Spy+train-on=own", 1, ("own",))
    uf.run(SPY, "meantime", train_on="meantime_es", folds=[2], data=store, results=tmp_path / "r")
    assert calls[1]["train"] == []


def corpus_of_rows(rows):
    Path("own.csv").write_text("split,text,trigger,score\n" + "".join(f"{row},fell,3\n" for row in rows))
    uf.convert("own.csv", name="own")


def texts(documents):
    return [sentence.text for document in documents for sentence in document.sentences]


def test_training_loses_validation_and_test_text(calls, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ["train,Rain fell.", "train,Snow fell.", "train,Hail fell.", "dev,SNOW fell!", "dev,Ash fell."]
    corpus_of_rows([*rows, "test,Hail  fell", "test,ash fell"])
    (run,) = uf.run(SPY, "own")
    assert (texts(calls[0]["train"]), texts(calls[0]["validation"])) == (["Rain fell."], ["SNOW fell!"])
    assert run.seeds[0].left_out == 2


@pytest.mark.parametrize(
    ("task", "kept"),
    [
        ("mention", ["Snow fell."]),
        ("document", ["By Reuters.", "Snow fell."]),
        ("inference", ["By Reuters.", "Snow fell."]),
    ],
)
def test_tasks_on_documents_compare_whole_documents(task, kept, plain_store):
    def document(name, *lines):
        return Document(f"own/{name}", name, "own", "en", tuple(Sentence(line, line) for line in lines), ())

    corpus = Corpus(uf.Store(plain_store), "uw")
    train = [document("copy", "By Reuters. Rain", "fell"), document("other", "By Reuters.", "Snow fell.")]
    splits = {"train": train, "validation": [], "test": [document("test", "By Reuters.", "Rain fell.")]}
    corpus.stored_split = splits.get
    assert texts(training_data_for(corpus, None, [corpus], task).train) == kept


def test_a_validation_score_says_that_fit_saw_the_data(here):
    def notes(**options):
        (run,) = uf.run(SPY, "uw", **options)
        return [sum("in `fit`" in note for note in scores.notes) for scores in (run.scores, run.seeds[0])]

    assert notes(split="validation") == [1, 1]
    assert notes() == notes(split="validation", train_on="dlef_en") == [0, 0]


def test_a_model_that_does_not_learn(here, calls):
    uf.run(SPY, "uw", save="start")
    calls.clear()
    (run,) = uf.run("tests.bench.plugins:Ready", "dlef_en", settings={"start_from": "start"})
    assert [(call["train"], call["validation"]) for call in calls] == [([], [])]
    setup = run.seeds[0].setup
    assert (run.name, setup.trained_on, setup.settings["size"]) == ("Ready+start_from=start", ("uw",), "for en")


@pytest.mark.parametrize(("config", "task"), [("uw", "mention"), ("dlef_en", "document"), ("dlef_en", "inference")])
def test_a_pilot_is_marked_and_part_of_larger_ones(config, task, here):
    small, large = (uf.run(SPY, config, task=task, sample=size)[0] for size in (7, 20))
    assert (small.scores.items, small.seeds[0].pilot, "|pilot:7|" in small.scores.signature) == (7, 7, True)
    assert small.name.endswith("+sample=7")
    few, many = (set((run.folder / "seed-0.jsonl").read_text().splitlines()) for run in (small, large))
    assert (len(few), len(many), few < many) == (7, 20, True)
    with pytest.raises(uf.UserError, match="another --sample"):
        uf.run(SPY, config, task=task, name=small.name)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_run_leaves_the_process_as_it_was(jobs, here):
    def state():
        generators = random.getstate(), np.random.get_state()[1].tolist()
        return generators, list(sys.path), list(warnings.filters), Path.cwd(), dict(os.environ)

    uf.run(DICE, "uw", name="imports")
    before = state()
    uf.run(DICE, "uw", seeds=[1, 2], jobs=jobs)
    assert state() == before


def test_finished_jobs_are_not_repeated_and_changes_rerun(here, calls):
    uf.run(SPY, "dlef_en", folds=[0, 1])
    uf.run(SPY, "dlef_en", folds=[0, 1])
    assert len(calls) == 2
    assert (uf.run(SPY, "dlef_en")[0].name, len(calls)) == ("Spy", 10)
    assert (uf.run(SPY, "dlef_en", folds=[3])[0].name, len(calls)) == ("Spy+folds=3", 10)
    shutil.rmtree("results/.jobs")
    uf.run(SPY, "dlef_en")
    assert len(calls) == 10
    assert (uf.run(SPY, "dlef_en", folds=[3], settings={"start_from": "x"})[0].name, len(calls)) == (
        "Spy+start_from=x",
        11,
    )
    uf.run(SPY, "dlef_en", folds=[3], force=True)
    assert len(calls) == 12


def test_one_fit_serves_all_jobs_with_its_training_data(here, calls):
    assert len(uf.run(SPY, ["uw", "dlef_en"], task="mention", train_on="uw")) == 2
    assert len(calls) == 1


def test_other_settings_or_data_never_overwrite_a_result(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    uf.convert(folder := sample("uw"))
    first = uf.run(DICE, "uw")[0].folder
    before = snapshot(first)
    with pytest.raises(uf.UserError, match="other settings"):
        uf.run(DICE, "uw", name="Dice", settings={"shift": "1"})
    edit(folder / "test.conll", "\t3.0\t", "\t1.0\t")
    uf.convert(folder)
    assert uf.run(DICE, "uw")[0].folder != first
    assert snapshot(first) == before


def test_a_saved_model_cannot_be_tested_on_what_it_saw(sample_store, tmp_path):
    options = {"data": sample_store, "results": tmp_path / "r"}
    uf.run(SPY, "meantime", folds=[0], save=tmp_path / "model", **options)
    (run,) = uf.run(SPY, "uw", settings={"start_from": tmp_path / "model"}, **options)
    assert run.seeds[0].setup.trained_on == ("meantime", "uw")
    with pytest.raises(uf.UserError, match=r"has seen \d+ test texts of meantime, fold 1"):
        uf.run(SPY, "meantime", settings={"start_from": tmp_path / "model"}, **options)
    with pytest.raises(uf.UserError, match="new or empty folder"):
        uf.run(SPY, "uw", save=tmp_path / "model", **options)


@pytest.mark.parametrize(("typed", "value"), [("3", 3), (0, 0), ("None", None), (None, None)])
def test_a_setting_that_takes_a_number_or_none(typed, value):
    assert repr(settings_of("tests.bench.plugins:Ready", {"epochs": typed})["epochs"]) == repr(value)


def test_a_run_by_class_equals_the_score_of_its_file(here):
    (run,) = uf.run(DICE, "uw", by="class")
    assert sum(group.items for group in run.scores.groups.values()) == run.scores.items
    assert run.scores.groups == uf.score("uw", run.folder / "seed-0.jsonl", by="class").groups


def test_command_line(uf, here):
    found = json.loads(uf("bench", "run", DICE, "uw", "--seeds", "0-1,5", "--set", "shift=1", "--json").stdout)
    assert (found["name"], [seed["seed"] for seed in found["seeds"]]) == ("Dice+shift=1.0", [0, 1, 5])
    by_seed = {seed["metrics"]["mae"] for seed in found["seeds"]}
    assert found["metrics"]["mae"] == pytest.approx(sum(by_seed) / 3)
    assert "differs from the published corpus" in uf("bench", "run", "all-factual", "uw").stdout
    assert json.loads(uf("bench", "compare", "uw", "all-factual", found["name"], "--json").stdout)["primary"] == "mae"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nope uw", "no model is called"),
        ("nowhere:Model uw", "cannot load the model"),
        ("majority rp", "uf-convert --download rp"),
        ("majority uw --folds 1", "no folds"),
        ("majority dlef_en --folds 10", "from 0 to 9"),
        ("tests.bench.plugins:Ready uw --train-on uw", "takes no --train-on"),
        ("my/model.py:Mean uw", "give module:Class"),
        ("majority uw --by colour", "colour"),
        ("majority uw --sample 0", "1 or more"),
        ("majority uw --jobs 0", "1 or more"),
        ("majority uw --seeds x", "--seeds takes numbers"),
        ("majority uw --task document", "no document labels"),
        ("majority uw --end-to-end", "cannot run end to end"),
        ("majority uw --epochs 2", "no setting 'epochs'"),
        ("majority uw --name ../up", "cannot name a result"),
        ("majority dlef_en --train-on uw", "nothing to learn"),
        ("all-factual uw --task detection", "cannot do the detection task"),
        (f"{DICE} uw --set skip=true", "1 missing"),
        (f"{DICE} uw --set shift=nan", "shift"),
    ],
)
def test_refusals(arguments, message, uf, here):
    outcome = uf("bench", "run", *arguments.split())
    assert (outcome.exit_code, list(here.glob("results/uw"))) == (1, [])
    assert message in outcome.stderr


def test_a_suite_shows_the_published_table(uf, here):
    (here / "s.toml").write_text(
        'title = "T"\npublished = "zhang_table4"\n[[runs]]\nmodel = "majority"\nconfigs = ["dlef_en", "dlef_zh"]\n'
    )
    printed = uf("bench", "suite", "s.toml", "dlef_en", "--folds", "0").stdout
    assert "majority" in printed
    assert "92.09" in printed.partition("Reported, not rerun")[2]
    everything = uf("bench", "suite", "s.toml", "--folds", "0", "--sample", "3")
    assert ("majority+sample=3" in everything.stdout, "lacks dlef_zh" in everything.stderr) == (True, True)
    assert "no config 'dlef_zh'" in uf("bench", "suite", "s.toml", "dlef_zh").stderr
    assert "setting epochs" in uf("bench", "suite", "s.toml", "dlef_en", "--epochs", "1").stderr


def test_a_missing_split_is_named_with_those_that_there_are(here):
    (here / "two.csv").write_text("text,trigger,score,split\nIt fell.,fell,3,train\nIt may rise.,rise,1,dev\n")
    store = uf.convert("two.csv", "own", name="two").store
    with pytest.raises(uf.UserError, match="two has no test split\nChoose with --split from train, validation"):
        uf.run("all-factual", "two", data=store)
    assert uf.run("all-factual", "two", split="validation", data=store)[0].scores.metrics["mae"] == 2
