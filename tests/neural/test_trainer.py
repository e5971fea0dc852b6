import os
import random
import signal
from functools import partial

import numpy as np
import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from tests.neural.tiny import tiny_encoder
from unified_factuality.errors import UserError
from unified_factuality.models.neural import hardware, trainer
from unified_factuality.models.neural.loading import load_encoder
from unified_factuality.models.neural.trainer import Recipe, shuffled_batches, train
from unified_factuality.models.protocol import Context

TEXTS = ["he left", "he did not leave", "she may go", "they won", "nobody came", "it could rain"]
RECIPE = Recipe(3, 1e-2, "linear", warmup=0.2, weight_decay=0.1, clip=0.5, average=0.6)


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


def test_only_matrices_decay_and_heads_have_their_own_rate(folder):
    network = Network(folder)
    optimiser = trainer.optimiser_for(network, Recipe(1, 1, weight_decay=0.1, head_factor=5))
    trainer.take_step(optimiser, network.loss, [0, 1], 0.01)
    settings = {p: (group["lr"], group["weight_decay"]) for group in optimiser.param_groups for p in group["params"]}
    assert (settings[network.head.weight], settings[network.head.bias]) == ((0.05, 0.1), (0.05, 0))
    assert settings[network.encoder.layers[0].output.dense.weight] == (0.01, 0.1)
    assert settings[network.encoder.model.get_input_embeddings().weight] == (0.01, 0)


def test_gradients_are_clipped_before_the_kernel_which_on_some_gpus_cannot(folder, tmp_path):
    network, norms = Network(folder), []

    def measure(*_):
        norms.append(torch.nn.utils.get_total_norm([p.grad for p in network.parameters()]).item())

    with register_optimizer_step_pre_hook(measure):
        network.fit(tmp_path, Recipe(1, 1e-3, clip=0.01))
    assert norms == pytest.approx([0.01] * 3, rel=1e-3)


def test_the_weights_end_as_their_mean_over_the_last_steps(folder, tmp_path):
    plain, averaged, seen = Network(folder), Network(folder), []
    with register_optimizer_step_pre_hook(lambda *_: seen.append(plain.head.weight.detach().clone())):
        plain.fit(tmp_path, Recipe(2, 1e-2), validate=iter([0, 1]).__next__)
    averaged.fit(tmp_path, Recipe(2, 1e-2, average=2 / 3), validate=iter([0, 1]).__next__)
    torch.testing.assert_close(averaged.head.weight, torch.stack([*seen[3:], plain.head.weight]).mean(0))


def test_training_leaves_the_random_state(folder, tmp_path):
    def draw():
        return random.random(), np.random.random(), torch.rand(()).item()

    Network(folder)
    expected = draw()
    Network(folder).fit(tmp_path)
    assert draw() == expected


def test_accelerates_state_and_a_clusters_variables_play_no_part(folder, unbroken, tmp_path, monkeypatch):
    from accelerate import Accelerator
    from accelerate.state import AcceleratorState, is_initialized
    from transformers import TrainingArguments

    def trains_as_ever(name):
        return Network(folder).fit(tmp_path / name) == unbroken[1]

    monkeypatch.setattr(os, "environ", os.environ.copy())
    AcceleratorState._reset_state(True)
    with monkeypatch.context() as srun:
        for name in ("PMI_SIZE", "WORLD_SIZE", "SLURM_NTASKS"):
            srun.setenv(name, "4")
        assert trains_as_ever("first") and not is_initialized()
    Accelerator(mixed_precision="no" if hardware.uses_bf16() else "bf16")
    assert trains_as_ever("after an accelerator")
    TrainingArguments(tmp_path, use_cpu=True)
    assert trains_as_ever("after training arguments")


def test_the_precision_variable_overrides_the_hardware(monkeypatch):
    for value, expected in [("no", torch.float32), ("bf16", torch.bfloat16)]:
        monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", value)
        with hardware.predicting(linear := torch.nn.Linear(2, 2)):
            assert linear(torch.ones(2, device=hardware.device())).dtype == expected
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "fp8")
    with pytest.raises(UserError, match="no or bf16"):
        hardware.autocast()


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
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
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
