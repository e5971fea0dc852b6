import signal
from functools import partial

import pytest
import torch

from tests.neural.tiny import tiny_encoder
from unified_factuality.errors import UserError
from unified_factuality.models.neural import hardware, trainer
from unified_factuality.models.neural.loading import load_encoder
from unified_factuality.models.neural.optimiser import Adam, sparse_word_gradients
from unified_factuality.models.neural.trainer import Recipe, shuffled_batches, train
from unified_factuality.models.protocol import Context

TEXTS = ["he left", "he did not leave", "she may go", "they won", "nobody came", "it could rain"]
RECIPE = Recipe(3, 1e-2, "linear", warmup=0.2, weight_decay=0.1, clip=0.5)


class Killed(BaseException):
    pass


class Network(torch.nn.Module):
    """Three steps an epoch. `trouble` maps the number of a step, from 1, to what happens in it."""

    def __init__(self, folder, trouble=None):
        super().__init__()
        hardware.seed_all(0)
        self.encoder, self.head = load_encoder(folder), torch.nn.Linear(32, 1)
        self.ids = [self.encoder.window(tokens) for tokens in self.encoder.tokenise(TEXTS)]
        self.steps, self.trouble = 0, trouble or {}

    def loss(self, batch):
        self.steps += self.training
        self.trouble.pop(self.steps, lambda: None)()
        outputs = self.head(self.encoder.first([self.ids[at] for at in batch]))[:, 0].float()
        return (outputs - outputs.new_tensor(batch)).square().mean()

    def fit(self, workdir, recipe=RECIPE, seed=0, validate=None, **names):
        batches = partial(shuffled_batches, range(6), 2)
        validate = validate or (lambda: -self.loss(list(range(6))).item())
        return train(self, recipe, batches, self.loss, validate, Context("mention", seed, workdir), **names)


def kill():
    raise Killed


def same(one, other):
    return all(torch.equal(a, b) for a, b in zip(one.parameters(), other.parameters(), strict=True))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("tiny"), TEXTS)


@pytest.fixture(scope="module")
def unbroken(folder, tmp_path_factory):
    network = Network(folder)
    return network, network.fit(tmp_path_factory.mktemp("unbroken"))


@pytest.mark.parametrize(("decay", "clip"), [(0, 0), (0.1, 0.5)])
def test_the_optimiser_is_torchs_adamw(folder, decay, clip):
    ours, plain = Network(folder).eval().double(), Network(folder).eval().double()
    matrices = {p for name, p in plain.named_parameters() if p.ndim > 1 and "embeddings" not in name}
    groups = [{"params": [p], "weight_decay": decay * (p in matrices)} for p in plain.parameters()]
    adam, reference = Adam(ours, decay, clip), torch.optim.AdamW(groups, 1e-2)
    for batch in ([0], [2, 3], [1], [0, 5], [4]):  # new words keep arriving, and old ones keep their momentum
        with sparse_word_gradients(ours):
            ours.loss(batch).backward()
        assert ours.encoder.model.get_input_embeddings().weight.grad.is_sparse
        adam.step(1e-2)
        plain.loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), clip or torch.inf)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours.state_dict(), plain.state_dict(), atol=1e-5, rtol=0)


def test_the_seed_decides_the_result(folder, unbroken, tmp_path):
    again, other = Network(folder), Network(folder)
    assert again.fit(tmp_path) == unbroken[1] and same(again, unbroken[0])
    assert other.fit(tmp_path, seed=1) != unbroken[1]
    assert max(unbroken[1].scores) > -Network(folder).eval().loss(list(range(6))).item()


@pytest.mark.parametrize(("seconds", "step", "left"), [(-1, 2, 8), (-1, 6, 4), (300, 2, 9), (300, 6, 6), (300, 9, 3)])
def test_a_killed_training_resumes_to_the_same_weights(folder, unbroken, tmp_path, monkeypatch, seconds, step, left):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", seconds)
    with pytest.raises(Killed):
        Network(folder, {step: kill}).fit(tmp_path)
    resumed = Network(folder)
    assert resumed.fit(tmp_path) == unbroken[1]
    assert same(resumed, unbroken[0]) and resumed.steps == left
    assert [path.name for path in tmp_path.glob("*/*")] == ["latest.safetensors"]


@pytest.mark.parametrize("step", [1, 3, 5, 9])
def test_ctrl_c_loses_no_step(folder, unbroken, tmp_path, step):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            Network(folder, {step: partial(signal.raise_signal, signal.SIGINT)}).fit(tmp_path)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    resumed = Network(folder)
    assert resumed.fit(tmp_path) == unbroken[1]
    assert same(resumed, unbroken[0]) and resumed.steps == 9 - step


def test_the_best_epoch_is_kept_and_patience_stops(folder, tmp_path):
    network, two, scores = Network(folder), Network(folder), iter([float("nan"), 5, 4, 5, 9])
    outcome = network.fit(tmp_path, Recipe(5, 1e-2, patience=2), validate=lambda: next(scores))
    train(two, Recipe(2, 1e-2), partial(shuffled_batches, range(6), 2), two.loss, None, Context("mention", 0, tmp_path))
    assert (outcome.epoch, len(outcome.scores)) == (2, 4)
    assert same(network, two) and not network.training


def test_two_trainings_share_a_workdir_and_neither_is_repeated(folder, tmp_path):
    networks = Network(folder), Network(folder)
    for network in networks:
        network.fit(tmp_path, name="first")
        network.encoder.requires_grad_(False)
        network.fit(tmp_path, name="second")
    assert [network.steps for network in networks] == [18, 0] and same(*networks)
    (other := Network(folder)).fit(tmp_path, name="first", data="other examples")
    assert other.steps == 9


def test_training_in_bf16_learns_and_keeps_fp32_weights(folder, tmp_path, monkeypatch):
    network, kinds = Network(folder), set()
    network.head.register_forward_hook(lambda _, __, output: kinds.add(output.dtype))
    monkeypatch.setattr(hardware.accelerator(), "autocast", partial(torch.autocast, "cpu", torch.bfloat16))
    scores = network.fit(tmp_path, Recipe(30, 5e-3)).scores
    assert max(scores) > -1 > scores[0]
    assert kinds == {torch.bfloat16} and {p.dtype for p in network.parameters()} == {torch.float32}


def test_a_damaged_checkpoint_and_a_diverged_loss_are_clear_errors(folder, tmp_path):
    Network(folder).fit(tmp_path)
    next(tmp_path.glob("*/latest.safetensors")).write_bytes(b"cut")
    with pytest.raises(UserError, match="checkpoint is damaged"):
        Network(folder).fit(tmp_path)
    with pytest.raises(UserError, match="diverged"):
        Network(folder).fit(tmp_path, Recipe(3, 1e30))


@pytest.mark.parametrize("settings", [(-1, 1e-5), (1, 0), (1, float("nan")), (1, 1e-5, "linear", 1.0)])
def test_impossible_recipes_are_refused(settings):
    with pytest.raises(UserError, match="the setting"):
        Recipe(*settings)


def test_the_linear_schedule_rises_and_falls():
    assert [Recipe(1, 2, "linear", 0.2).rate(share) for share in (0.1, 0.2, 0.6, 1)] == pytest.approx([1, 2, 1, 0])
