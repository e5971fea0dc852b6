import random

import pytest
import torch
from msgspec.structs import replace

from tests.sdin import reference
from tests.sdin.documents import corpus, document
from unified_factuality.models.document.mentions import MentionFinder
from unified_factuality.models.document.sdin.examples import Example, groups_of
from unified_factuality.models.document.sdin.joint import Joint
from unified_factuality.models.neural.loading import load_encoder
from unified_factuality.schema.records import Span


@pytest.fixture
def joint(encoder):
    torch.manual_seed(0)
    return Joint(load_encoder(encoder)).double().eval()


def groups(joint, documents):
    return groups_of(documents, MentionFinder(False), joint.encoder)


def test_the_joint_loss_equals_a_loop_over_sentences_in_value_and_gradients(joint):
    documents = corpus(6, 0, lambda labels, rng: rng.choice(labels))
    documents.append(document(["the town will close", "new bridge"], ["CT+", "Uu", "PS-"], "PS-", places=[0, 0, 1]))
    pairs = zip(groups(joint, documents), documents, strict=True)
    batch = [Example.of(group, d.label, True, random.Random(0)) for group, d in pairs]
    first, second = [], []
    for d, example in zip(documents, batch, strict=True):
        inputs = [joint.encoder.tokenizer(d.sentences[m.sentence].text, return_tensors="pt") for m in d.mentions]
        vectors = [joint.encoder.model(**one).last_hidden_state[0, 0] for one in inputs]
        inference, identified, _ = reference.forward(joint.network, vectors, [m.label for m in d.mentions])
        first += [-inference[i, reference.table_1(d.mentions[i].label, d.label)].log() for i in example.inferences]
        second.append(-identified[reference.CLASSES.index(d.label)].log())
    expected, found = sum(first) / len(first) + sum(second) / len(second), joint.loss(batch)  # 18 to 20
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(loss, list(joint.parameters())) for loss in (found, expected)))


def test_batch_neighbours_change_nothing(joint):
    documents = groups(joint, corpus(150, 1))  # more than one pass
    with torch.no_grad():
        together = list(joint.outputs(documents, 64))[::10]
        torch.testing.assert_close(together, [joint([group]) for group in documents[::10]])


def test_a_sentence_with_several_triggers_is_encoded_once(joint):
    encoded = []
    joint.encoder.model.embeddings.word_embeddings.register_forward_hook(
        lambda _, ids, __: encoded.append(ids[0].numel())
    )
    (group,) = groups(joint, [document(["the town will close"], ["CT+", "CT-", "PS+"], places=[0, 0, 0])])
    joint.loss([Example.of(group, "CT+", True, random.Random(0))])
    assert encoded == [6]


def test_a_long_sentence_is_read_around_its_trigger(joint):
    long = document(["town " * 500 + "close" + " town" * 500], ["CT+"])
    (group,) = groups(joint, [replace(long, mentions=(replace(long.mentions[0], spans=(Span(2500, 2505),)),))])
    tokens = joint.encoder.tokenizer.convert_ids_to_tokens(list(group.sequences[0]))
    assert (len(tokens), tokens.index("close")) == (32, 16)


@pytest.mark.parametrize("size", [1, 8, 9, 16, 17, 101])
def test_many_mentions_are_cut_into_even_groups(joint, size):
    (group,) = groups(joint, [document(["town"] * size, ["CT+"] * size)])
    sizes = [len(part.mentions) for part in group.cut(8)]
    assert [mention for part in group.cut(8) for mention in part.mentions] == group.mentions
    assert max(sizes) <= min(8, min(sizes) + 1)


def test_trains_under_bf16_autocast(encoder):
    joint = Joint(load_encoder(encoder)).eval()
    batch = [Example.of(group, "CT+", True, random.Random(0)) for group in groups(joint, corpus(4, 0))]
    with torch.autocast("cpu", torch.bfloat16):
        loss = joint.loss(batch)
    loss.backward()
    assert loss.item() == pytest.approx(joint.loss(batch).item(), abs=0.05)
    assert all(p.grad.isfinite().all() for p in joint.parameters())
