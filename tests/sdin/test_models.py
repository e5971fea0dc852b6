from pathlib import Path

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file

from tests.sdin.documents import corpus, document, hidden
from unified_factuality.errors import UserError
from unified_factuality.models.document.doc_encoder import DocEncoder
from unified_factuality.models.document.sdin.model import Sdin
from unified_factuality.models.document.sdin.network import ABLATIONS
from unified_factuality.models.document.training import default_encoder
from unified_factuality.models.neural.loading import load_encoder
from unified_factuality.models.protocol import Context

THREE = ["CT+", "PS+", "CT-"]
CUES = {"CT+": "will", "PS+": "may", "CT-": "not"}


def worst(labels, rng=None):
    return max(labels, key=THREE.index)


def in_words(documents):
    """The document's label shows in its first sentence's cue, and the sentence labels say nothing."""
    return [
        document([f"{CUES[d.label]} {d.sentences[0].text}", "the town"], ["CT+"], d.label, d.native_id, "town library")
        for d in documents
    ]


def accuracy(model, documents):
    pairs = zip(model.predict(hidden(documents)), documents, strict=True)
    return sum(answer.label == d.label for answer, d in pairs) / len(documents)


@pytest.fixture
def fit(encoder, tmp_path):
    def fit(train, validation=(), task="document", end_to_end=False, seed=0, kind=Sdin, workdir="work", **settings):
        model = kind(**{"encoder": encoder, "epochs": 3, "lr": 3e-3} | settings)
        model.fit(train, validation, Context(task, seed, tmp_path / workdir, end_to_end))
        return model

    return fit


def saved(model, folder: Path):
    folder.mkdir()
    model.save(folder)
    return folder


@pytest.mark.parametrize("without", ["", *ABLATIONS])
def test_the_model_and_each_ablation_learn(fit, without, tmp_path):
    test = corpus(100, 2, worst)
    model = fit(corpus(160, 0, worst), corpus(30, 1, worst), without=without)
    assert accuracy(model, test) > 0.85  # the commonest label has 0.6
    assert Sdin.load(saved(model, tmp_path / "saved")).predict(hidden(test)) == model.predict(hidden(test))


def test_frozen_layers_keep_their_weights_and_the_rest_learns(fit, encoder, tmp_path):
    test = corpus(100, 2, worst)
    model = fit(corpus(160, 0, worst), corpus(30, 1, worst), frozen=0.5)
    before, after = (load_encoder(folder).state_dict() for folder in (encoder, saved(model, tmp_path / "saved")))
    changed = [name for name in after if not torch.equal(before[name], after[name])]
    assert changed and all(".layer.1." in name for name in changed)
    assert accuracy(model, test) > 0.85


def test_without_joint_training_the_second_task_leaves_the_interaction_alone(fit, tmp_path):
    def heads(task, without):
        model = fit(corpus(16, 0), task=task, without=without, epochs=1)
        return load_file(saved(model, tmp_path / f"{task}{without}") / "heads.safetensors")

    first, both, joint = heads("inference", "JT"), heads("document", "JT"), heads("document", "")
    shared, own = "network.interaction.w3.weight", "network.aggregation.w5.weight"
    assert torch.equal(first[shared], both[shared])
    assert not torch.equal(first[own], both[own])
    assert not torch.equal(first[shared], joint[shared])


def test_random_labels_score_at_chance_and_test_answers_are_never_read(fit):
    def at_random(labels, rng):
        return rng.choice(THREE)

    model = fit(corpus(200, 0, at_random), corpus(30, 1, at_random))
    test, relabelled = corpus(600, 2, at_random), corpus(600, 2, lambda labels, rng: rng.choice(THREE[1:] + THREE[:1]))
    # The stored inference labels are left in: a model that read them would be nearly always right.
    answers = model.predict(test)
    assert sum(a.label == d.label for a, d in zip(answers, test, strict=True)) / 600 == pytest.approx(1 / 3, abs=0.06)
    assert all(a.label != b.label and a.sentences == b.sentences for a, b in zip(test, relabelled, strict=True))
    assert answers == model.predict(relabelled) == model.predict(hidden(test))


def test_the_inference_task(fit):
    def worded(d):  # section 4.2 knows a hypothesis's own label only from its words
        return document(
            [f"{CUES[m.label]} close" for m in d.mentions], [m.label for m in d.mentions], d.label, d.native_id
        )

    train, validation, test = (list(map(worded, corpus(size, size, worst))) for size in (240, 30, 100))
    model = fit(train, validation, task="inference", sampling=False, epochs=4)
    answers = {answer.id: answer.label for answer in model.predict(hidden(test))}
    mentions = [mention for d in test for mention in d.mentions]
    assert list(answers) == [mention.id for mention in mentions]
    assert sum(answers[mention.id] == mention.inference_label for mention in mentions) > 0.8 * len(
        mentions
    )  # SP has 0.6
    assert model.predict(test) == model.predict(hidden(test))


@pytest.mark.parametrize("kind", [Sdin, DocEncoder])
def test_end_to_end_learns_without_reading_mentions(fit, kind, tmp_path):
    train, test = in_words(corpus(160, 0)), in_words(corpus(50, 2))
    model = fit(train, end_to_end=True, kind=kind)
    bare = fit([replace(d, mentions=()) for d in train], end_to_end=True, kind=kind, workdir="bare")
    assert accuracy(model, test) > 0.9
    assert model.predict(test) == bare.predict(test) == kind.load(saved(model, tmp_path / "saved")).predict(test)


def test_seeds(fit):
    train = corpus(16, 0)
    first, again, other = (fit(train, seed=s, workdir=w).predict(train) for s, w in [(0, "a"), (0, "b"), (1, "c")])
    assert first == again != other


def test_unusual_documents(fit):
    many = document(["the town will close"] * 3000, THREE * 1000, "CT-", "many")
    raw = document(
        ["图书馆可能不关闭。", "。", *["了"] * 9], name="raw", event="图书馆关闭", language="zh", label="PS-"
    )
    wordless = document(["..."], label="Uu", name="wordless")
    documents = [many, raw, wordless, document(["town"], ["Uu"], "Uu", "one"), document([], name="empty")]
    model = fit(documents, documents[1:], epochs=1)
    answers = model.predict(hidden(documents))
    assert [len(answer.weights) for answer in answers] == [3000, 5, 0, 1, 0]
    assert [sum(w.weight for w in answer.weights) for answer in answers] == pytest.approx([1, 1, 0, 1, 0], abs=1e-4)
    assert [(w.sentence, w.mention) for w in answers[1].weights] == [(i, None) for i in (0, 2, 3, 4, 5)]
    assert answers[0].weights[-1].mention == "c/many/2999"
    assert model.predict([]) == []
    assert len(fit(documents, documents, kind=DocEncoder, epochs=1).predict(documents)) == 5


def test_the_default_encoder_follows_the_language():
    def chosen(*languages):
        return default_encoder([document([], language=code) for code in languages]).removeprefix("google-bert/bert-")

    assert [chosen("en"), chosen("zh", "zh-TW")] == ["base-uncased", "base-chinese"]
    assert chosen("nl") == chosen("en", "zh") == "base-multilingual-cased"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"without": "EH,XY"}, "no part 'XY'"),
        ({"layers": -1}, "layers must be"),
        ({"batch_size": 0}, "batch_size must be"),
        ({"max_mentions": 1}, "max_mentions must be"),
        ({"cues": "missing.tsv"}, "no such cue file"),
    ],
)
def test_bad_settings(fit, settings, message):
    with pytest.raises(UserError, match=message):
        fit(corpus(2, 0), **settings)


@pytest.mark.parametrize("kind", [Sdin, DocEncoder])
def test_needs_document_labels(fit, kind):
    with pytest.raises(UserError, match="no training document has a label"):
        fit(hidden(corpus(2, 0)), kind=kind)
