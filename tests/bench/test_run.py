import json
import shutil

import pytest

import unified_factuality as uf
from tests.bench.plugins import Spy
from tests.files import edit, snapshot

SPY, DICE = "tests.bench.plugins:Spy", "tests.bench.plugins:Dice"


@pytest.fixture
def calls():
    Spy.calls.clear()
    return Spy.calls


@pytest.mark.parametrize(
    ("config", "task", "end_to_end", "given"),
    [
        ("meantime", "mention", False, set()),
        ("dlef_zh", "mention", False, set()),
        ("dlef_zh", "document", False, {"score", "label"}),
        ("dlef_zh", "inference", False, {"score", "label"}),
        ("dlef_zh", "document", True, None),
        ("dlef_v2_en", None, False, None),
        ("uw", "detection", False, None),
    ],
)
def test_a_model_never_gets_the_answers(config, task, end_to_end, given, calls, sample_store, tmp_path):
    uf.run(SPY, config, task=task, end_to_end=end_to_end, data=sample_store, results=tmp_path)
    documents = [document for call in calls for document in call["predicted"]]
    assert {(d.score, d.label, d.native_label) for d in documents} == {(None, None, None)}
    mentions = [mention for document in documents for mention in document.mentions]
    answers = ("score", "label", "native_label", "inference_label", "attributes")
    assert ({f for m in mentions for f in answers if getattr(m, f) is not None} if mentions else None) == given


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


def test_finished_jobs_are_not_repeated_and_changes_rerun(here, calls):
    uf.run(SPY, "dlef_en", folds=[0, 1], split="validation")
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
    assert "setting epochs" in uf("bench", "suite", "s.toml", "dlef_en", "--epochs", "1").stderr
