"""A job predicts one split, and the other one later without training again."""

import json

import pytest

import unified_factuality as uf
from tests.bench.plugins import Mean, Spy
from unified_factuality.bench import jobs

MEAN = "tests.bench.plugins:Mean"


@pytest.fixture
def log(here):
    Mean.log.clear()
    return Mean.log


def answers(run, file):
    return {json.loads(line)["score"] for line in (run.folder / file).read_text().splitlines()}


def kept(here):
    return list(here.glob("results/.jobs/*/model"))


@pytest.mark.parametrize("order", [("validation", "test"), ("test", "validation")])
def test_the_other_split_is_predicted_later_by_the_same_model(order, here, log):
    (first,) = uf.run(MEAN, "uw", split=order[0])
    assert (log, len(kept(here))) == (["fit", first.scores.items], 1)
    (second,) = uf.run(MEAN, "uw", split=order[1])
    assert (log.count("fit"), log[-1], kept(here)) == (1, second.scores.items, [])
    assert answers(first, "seed-0.jsonl") == answers(first, "seed-0.validation.jsonl")
    assert (second.seeds[0].train_seconds, second.seeds[0].note) == (first.seeds[0].train_seconds, "A mean.")


@pytest.mark.parametrize("model", ["majority", "all-factual"])
def test_our_kept_models_answer_as_new_ones(model, here):
    uf.run(model, "uw", split="validation")
    assert len(kept(here)) == 1
    assert uf.run(model, "uw")[0].scores == uf.run(model, "uw", results="fresh")[0].scores


def test_a_pilot_keeps_its_model_for_the_whole_run(log):
    uf.run(MEAN, "uw", sample=9)
    assert log == ["fit", 9]
    uf.run(MEAN, "uw")
    assert log.count("fit") == 1


def test_a_model_that_loads_as_another_is_trained_again(log, capsys):
    uf.run(MEAN, "uw", settings={"forgetful": True}, split="validation")
    (run,) = uf.run(MEAN, "uw", settings={"forgetful": True})
    assert (log.count("fit"), -3 in answers(run, "seed-0.jsonl")) == (2, False)
    assert "gives other answers" in capsys.readouterr().err


def test_without_room_a_long_training_predicts_the_test_at_once(here, log, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_KEPT_BYTES", 1)
    monkeypatch.setattr(jobs, "LONG_TRAINING_SECONDS", 0)
    uf.run(MEAN, "uw", split="validation")
    assert (len(log), kept(here)) == (3, [])
    uf.run(MEAN, "uw")
    assert len(log) == 3


def test_a_quick_model_without_load_is_only_asked_for_the_scored_split(here):
    Spy.calls.clear()
    uf.run("tests.bench.plugins:Spy", "uw", split="validation")
    assert {document.id.split("/")[1] for document in Spy.calls[0]["predicted"]} == {"validation"}


def test_force_on_validation_leaves_no_old_test_job(log):
    uf.run(MEAN, "uw", split="validation")
    old = answers(uf.run(MEAN, "uw")[0], "seed-0.jsonl")
    (run,) = uf.run(MEAN, "uw", split="validation", force=True)
    assert not (run.folder / "seed-0.json").exists()
    uf.run(MEAN, "uw")
    assert answers(run, "seed-0.jsonl") == answers(run, "seed-0.validation.jsonl") != old
    assert log.count("fit") == 2


def test_training_time_includes_the_saved_models_that_a_run_began_from(here, log):
    assert uf.run(MEAN, "uw", save="a")[0].seeds[0].earlier_seconds == 0
    record = json.loads((here / "a/uf_model.json").read_text())
    (here / "a/uf_model.json").write_text(json.dumps(record | {"train_seconds": 414}))
    (second,) = uf.run(MEAN, "uw", settings={"start_from": "a"}, save="b")[0].seeds
    (third,) = uf.run(MEAN, "uw", settings={"start_from": "b"})[0].seeds
    assert (second.earlier_seconds, third.earlier_seconds) == (414, pytest.approx(414 + second.train_seconds))
    del record["train_seconds"]
    (here / "a/uf_model.json").write_text(json.dumps(record))
    assert uf.run(MEAN, "uw", settings={"start_from": "a"})[0].seeds[0].earlier_seconds is None
