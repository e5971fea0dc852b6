import json

import pytest

from benchmarks import encoder_speed
from tests.neural.tiny import tiny_encoder
from unified_factuality.models.mention.encoder.model import Encoder
from unified_factuality.models.neural.hardware import seed_all
from unified_factuality.models.protocol import Context
from unified_factuality.store.reading import Store


@pytest.fixture
def base(sample_store, tmp_path, monkeypatch):
    monkeypatch.setenv("UF_DATA", str(sample_store))
    texts = [document.sentences[0].text for document in Store().splits("uw")["train"]]
    return str(tiny_encoder(tmp_path / "base", texts, positions=512))


def test_the_timed_pipeline_has_our_weights(base, tmp_path, capsys):
    splits, model = Store().splits("uw"), Encoder(base, epochs=30, lr=3e-3)
    seed_all(0)
    model.fit(splits["train"] + splits["validation"], [], Context("mention", 0, tmp_path / "work"))
    model.save(tmp_path)
    encoder_speed.main(["annotate", str(tmp_path), "--sentences", "2", "--batch-sizes", "2"])
    report = json.loads(capsys.readouterr().out)
    stock, ours = report["pipeline, batches of 2"], report["ours"]
    assert stock["f1"] == ours["f1"] > 0
    assert stock["mae"] == pytest.approx(ours["mae"], abs=0.05)


def test_both_trainings_are_tried_for_longer_until_they_reach_the_goal(base, capsys):
    encoder_speed.main(["train", "--encoder", base, "--epochs", "2", "--goal", "2"])
    report = json.loads(capsys.readouterr().out)
    assert report["ratio"] is None
    assert [[row["epochs"] for row in report[way]] for way in ("ours", "transformers_trainer")] == [[1, 2], [1, 2]]
