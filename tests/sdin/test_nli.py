"""The two pretrained models are stood in for by a few lines each, so these tests are of the weighing alone."""

import pytest
from transformers import BertConfig, BertForSequenceClassification

from tests.neural.tiny import tiny_encoder
from tests.sdin.documents import WORDS, document, hidden
from unified_factuality import annotate
from unified_factuality.errors import UserError
from unified_factuality.models.document.nli import model as nli
from unified_factuality.models.document.nli.entailment import Entailment
from unified_factuality.models.document.nli.reading import Relation
from unified_factuality.models.protocol import Context
from unified_factuality.schema.checks import faults

EVENT = "The plant will close."


@pytest.mark.parametrize(
    ("text", "label", "deciding"),
    [
        ("It rained. The plant will close.", "CT+", [1]),
        ("Plant to close in June", "CT+", [0]),
        ("The plant may close.", "PS+", [0]),
        ("The firm is considering closing the plant.", "PS+", [0]),
        ("The plant will not close.", "CT-", [0]),
        ("The plant may not close.", "PS-", [0]),
        ("The plant will stay open.", "CT-", [0]),
        ("The plant may close. The plant may close by June. On Friday the plant closed.", "CT+", [2]),
        ("The plant may close. The plant may close by June. The plant will not close, it says.", "CT-", [2]),
        ("The plant may close. Workers met. The owner denied the report.", "CT-", [2]),
        ("The plant may close. Workers met. The owner confirmed the news.", "CT+", [2]),
        ("The plant may close. The owner confirmed that he will retire.", "PS+", [0]),
        ("The plant may close. The owner did not confirm the report.", "PS+", [0]),
        ("Will the plant close? It rained.", "Uu", [0]),
        ("The plant hired 200 workers.", "Uu", []),
        ("It rained. Nobody was hurt.", "Uu", []),
        ("...", "Uu", []),
    ],
)
def test_verdicts(asked, text, label, deciding):
    [judged] = annotate(text, event=EVENT)
    assert (judged.label, [mention.sentence for mention in judged.mentions]) == (label, deciding)
    assert not list(faults(judged))


def test_a_long_document_costs_no_more(asked):
    text = "".join(f"The plant may close, says paper {n}. It rained. " for n in range(500)) + "The plant closed."
    assert next(annotate(text, event=EVENT)).label == "CT+"
    assert 0 < len(asked) <= 2 * (6 + 1 + 2)


def test_another_language_needs_a_model_by_name(asked, uf):
    outcome = uf("annotate", "--event", "工厂关闭", stdin="工厂不会关闭。")
    assert outcome.exit_code == 1 and f"--nli {nli.MULTILINGUAL}" in outcome.stderr
    assert uf("annotate", "--event", "工厂关闭", "--nli", "mine", stdin="工厂不会关闭。").exit_code == 0


def test_it_learns_a_corpus_habit_and_keeps_it(asked, tmp_path):
    texts = {"The plant may close.": "CT+", "The plant will close.": "CT+", "The plant will not close.": "CT-"}
    train = [document([text], (), label, f"{i}{text}", EVENT) for i in range(15) for text, label in texts.items()]
    test = hidden([*train[:3], document(["It rained."], event=EVENT)])
    model = nli.Nli()
    model.fit([], [], Context("document", 0, tmp_path))
    assert [answer.label for answer in model.predict(test)] == ["PS+", "CT+", "CT-", "Uu"]
    model.fit(train, [], Context("document", 0, tmp_path))
    model.save(tmp_path)
    assert [answer.label for answer in nli.Nli.load(tmp_path).predict(test)] == ["CT+", "CT+", "CT-", "Uu"]
    assert len(asked) == len(set(asked))

    disagreeing = [document(["The plant may close."], (), "PS+", event=EVENT)]
    model.fit(train, disagreeing, Context("document", 0, tmp_path))
    assert model.details == {"learnt": False}


def test_without_a_stated_event_it_weighs_the_annotated_mentions(asked):
    model = nli.Nli()
    [answer] = model.predict([document(["a", "b", "c"], ["PS+", "PS+", "CT-"], language="zh")])
    assert (answer.label, [weight.mention for weight in answer.weights], asked) == ("CT-", ["c/d/2"], [])
    assert "annotated mentions" in model.note


def test_a_headline_that_stands_in_for_the_event_keeps_its_own_polarity(asked):
    texts = ["The plant never closes", "The owner says the plant never closes."]
    assert [answer.label for answer in nli.Nli().predict([document(texts)])] == ["CT-"]


def classifier(folder, labels):
    config = BertConfig.from_pretrained(tiny_encoder(folder, WORDS), id2label=dict(enumerate(labels)))
    network = BertForSequenceClassification(config)
    network.classifier.weight.data.zero_()
    network.classifier.bias.data[0] = 9
    network.save_pretrained(folder)
    return str(folder)


def test_a_models_classes_are_read_by_their_names(tmp_path):
    pairs = [("the town " * 200, "the school"), ("the", "town"), ("the bridge will open", "the town")]
    found = Entailment(classifier(tmp_path / "a", ["CONTRADICTION", "NEUTRAL", "ENTAILMENT"]))(pairs)
    assert [round(each.contradiction) for each in found] == [1, 1, 1]
    found = Entailment(classifier(tmp_path / "b", ["entailment", "neutral", "contradiction"]))(pairs)
    assert [round(each.entailment) for each in found] == [1, 1, 1]
    with pytest.raises(UserError, match="classes are negative, positive"):
        Entailment(classifier(tmp_path / "c", ["negative", "positive"]))
    with pytest.raises(UserError, match="cannot load the entailment model"):
        Entailment(str(tmp_path / "missing"))


@pytest.mark.parametrize(("together", "label"), [(0.99, "CT+"), (0.1, "PS+")])
def test_a_confirmation_that_takes_its_names_from_the_guess(asked, monkeypatch, together, label):
    """Neither sentence entails the event alone. Together they do, unless the second is about someone else."""
    texts = ["The Norwick steel plant may close.", "On Friday it closed."]

    def entails(pairs):
        shares = [together if premise == " ".join(texts) else 0.05 for premise, _ in pairs]
        return [Relation(share, 1 - share, 0.0) for share in shares]

    monkeypatch.setattr(nli, "_entailment", lambda *_: entails)
    assert next(annotate(" ".join(texts), event="The Norwick steel plant will close.")).label == label
