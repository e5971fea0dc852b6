import pytest
import torch

from benchmarks import cue_labeller, sdin_learns, sdin_speed
from tests.neural.tiny import tiny_encoder
from tests.sdin.documents import WORDS, corpus, document
from unified_factuality.models.document.sdin.joint import Joint
from unified_factuality.models.neural.loading import load_encoder


@pytest.mark.parametrize("language", ["en", "zh"])
def test_sdin_beats_the_vote_where_only_words_decide(language, tmp_path):
    train = sdin_learns.generate(language, (200, 0, 0))[0]
    encoder = tiny_encoder(tmp_path, [sentence.text for d in train for sentence in d.sentences])
    found = sdin_learns.check(language, (200, 40, 100), encoder=str(encoder), epochs=10, lr=2e-3)
    assert found["passed"] and found["micro_f1"]["mention-vote"] < 0.65


def test_the_timed_ways_compute_the_same_loss(tmp_path):
    joint = Joint(load_encoder(tiny_encoder(tmp_path, WORDS, positions=150))).eval()
    batches = sdin_speed.dlef_shaped([d.sentences[0].text for d in corpus(50, 0)], joint.encoder)
    assert len(sdin_speed.sequences_of(batches)) == pytest.approx(5745, rel=0.03)
    torch.testing.assert_close(sdin_speed.Padded(joint)(batches[0])["loss"], joint.loss(batches[0]))


def test_the_speed_benchmark_runs(tmp_path):
    encoder = tiny_encoder(tmp_path, WORDS, positions=150)
    found = sdin_speed.measure(WORDS, str(encoder), 2, 2)
    assert found["tokens"] > 0 and len(found["in_each_round"]["ours"]) == 2
    assert set(found["speedup"]) == set(sdin_speed.WAYS) - {"ours"}


def test_the_cue_labeller_is_scored_by_mention():
    found = cue_labeller.measure([document(["It did not close", "It closed"], ["CT-", "CT+", "CT+"], places=[0, 0, 1])])
    assert found["cues"] == {"accuracy": 0.667, "macro_f1": 0.667, "f1": {"CT+": 0.667, "CT-": 0.667}}
    assert found["always_CT+"]["macro_f1"] == 0.4
