import random

import pytest
import torch

from tests.sdin import reference
from unified_factuality.models.document.sdin.network import Layout, Network
from unified_factuality.schema.labels import LABELS

D = 6


def example(seed, layers=2, without=()):
    rng = random.Random(seed)
    torch.manual_seed(seed)
    network = Network(D, layers, without).double()
    for parameter in network.parameters():  # the initial zeros and halves would hide a swapped term
        torch.nn.init.normal_(parameter, std=0.4)
    groups = [rng.choices(LABELS, k=size) for size in rng.sample([1, 2, 3, 5, 9], 5)]
    return network, groups, torch.randn(sum(map(len, groups)), D, dtype=torch.float64, requires_grad=True)


def batched(network, groups, vectors):
    output = network(vectors, Layout.of(groups))
    return [
        (inference.softmax(1), network.document(votes).softmax(0), gates / gates.sum())
        for inference, votes, gates in zip(*(part.split(list(map(len, groups))) for part in output), strict=True)
    ]


@pytest.mark.parametrize("layers", [0, 1, 2, 3])
@pytest.mark.parametrize("without", [(), ("EH",), ("MS",), ("ER",), ("GM",), ("IA",), ("EH", "ER", "IA")])
def test_equals_the_plain_loop_in_outputs_and_gradients(layers, without):
    network, groups, vectors = example(layers, layers, without)
    pieces = zip(vectors.split(list(map(len, groups))), groups, strict=True)
    expected = [reference.forward(network, piece, labels, layers, without) for piece, labels in pieces]
    found = batched(network, groups, vectors)
    torch.testing.assert_close(found, expected)

    def gradients(outputs):
        loss = sum(-inference[:, 1].log().sum() - document[2].log() for inference, document, _ in outputs)
        return torch.autograd.grad(loss, [vectors, *network.parameters()], materialize_grads=True)

    torch.testing.assert_close(gradients(found), gradients(expected))


@pytest.mark.parametrize("seed", range(5))
def test_padding_and_neighbours_change_nothing(seed):
    network, groups, vectors = example(seed)
    pieces = zip(groups, vectors.split(list(map(len, groups))), strict=True)
    alone = [batched(network, [labels], piece)[0] for labels, piece in pieces]
    torch.testing.assert_close(batched(network, groups, vectors), alone)


def test_a_premise_is_compared_with_the_hypothesis():
    layout = Layout.of([["CT-", "CT+", "PS-", "CT+"]])
    assert layout.features[0][layout.is_premise[0]].tolist() == [[1, 2], [2, 1], [1, 2]]  # RF, CJ, RF
    assert layout.features[1][layout.is_premise[1]].tolist() == [[1, 1], [2, 1], [0, 1]]  # RF, CJ, SP
