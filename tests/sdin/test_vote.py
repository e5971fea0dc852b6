import pytest

from tests.sdin.documents import document
from unified_factuality.models.document.vote import MentionVote
from unified_factuality.models.protocol import Context

TEXTS = ["It may close", "It might close", "It closed"]


def fitted(folder, task="document", end_to_end=False, train=(), **settings):
    model = MentionVote(**settings)
    model.fit(train, [], Context(task, 0, folder, end_to_end))
    model.save(folder)
    return MentionVote.load(folder)


def test_the_commonest_label_wins(tmp_path):
    given = [document(TEXTS, ["CT-", "CT+", "CT-"], event="It closes")]
    (answer,) = fitted(tmp_path).predict(given)
    assert (answer.label, [w.weight for w in answer.weights]) == ("CT-", [0.5, 0, 0.5])
    assert [p.label for p in fitted(tmp_path, "inference").predict(given)] == ["SP", "RF", "SP"]
    assert [p.label for p in fitted(tmp_path, end_to_end=True).predict(given)] == ["PS+"]


@pytest.mark.parametrize("winner", ["CT+", "CT-"])
def test_ties_follow_the_training_data(tmp_path, winner):
    model = fitted(tmp_path, train=[document(TEXTS, ["CT+", "CT+", "CT-"], winner)])
    assert [p.label for p in model.predict([document(TEXTS, ["CT-", "CT+"])])] == [winner]


def test_own_cues_travel_with_the_model(tmp_path):
    (cues := tmp_path / "cues.csv").write_text("cue,kind\nclose,negation\n")
    fitted(tmp_path, end_to_end=True, cues=str(cues))
    cues.unlink()
    assert [p.label for p in MentionVote.load(tmp_path).predict([document(TEXTS, event="It closes")])] == ["CT-"]
