"""The training loop of every neural model."""

import math
import random
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, TypeVar

import torch
from torch import Tensor, nn
from torch.optim import AdamW

from unified_factuality import progress
from unified_factuality.errors import UserError
from unified_factuality.models.neural.checkpoints import Checkpoints, Position
from unified_factuality.models.neural.hardware import autocast, device, predicting, seed_all, seeded, uses_bf16
from unified_factuality.models.neural.text_encoder import TextEncoder
from unified_factuality.models.protocol import Context
from unified_factuality.text.fingerprints import short_hash

Batch = TypeVar("Batch")
Item = TypeVar("Item")

CHECKPOINT_SECONDS = 300.0


@dataclass(frozen=True)
class Recipe:
    """How to train. The defaults are plain Adam at a constant rate.

    `warmup` is a share of all steps; `linear` then falls to zero. `clip` bounds the gradient's norm, and `patience`
    stops after so many epochs without a better score (0: never). Weights outside the encoder learn `head_factor` times
    as fast. The last epoch ends with the mean of the weights over the last share `average` of all steps.
    """

    epochs: int
    lr: float
    schedule: Literal["constant", "linear"] = "constant"
    warmup: float = 0.0
    weight_decay: float = 0.0
    clip: float = 0.0
    head_factor: float = 1.0
    patience: int = 0
    average: float = 0.0

    def __post_init__(self) -> None:
        for name in ("epochs", "weight_decay", "clip", "head_factor", "patience"):
            check_setting(name, getattr(self, name), 0)
        check_setting("warmup", self.warmup, 0, 0.99)
        check_setting("average", self.average, 0, 1)
        if not 0 < self.lr < math.inf:
            raise UserError(f"the setting lr must be above 0, not {self.lr}")

    def rate(self, share: float) -> float:
        """The learning rate once this share of the training is done."""
        if share < self.warmup:
            return self.lr * share / self.warmup
        return self.lr * (1 - share) / (1 - self.warmup) if self.schedule == "linear" else self.lr


@dataclass(frozen=True)
class History:
    """The epoch whose weights the network now has, from 1 (0: untrained), and each epoch's validation score."""

    epoch: int
    scores: tuple[float, ...]


def check_setting(name: str, value: float, least: float, most: float = math.inf) -> None:
    if not (least <= value <= most and math.isfinite(value)):
        bounds = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise UserError(f"the setting {name} must be {bounds}, not {value}")


def shuffled_batches(items: Sequence[Item], size: int, chance: random.Random) -> list[list[Item]]:
    """Nothing is padded, so batches need no sorting by length."""
    check_setting("batch_size", size, 1)
    order = chance.sample(list(items), len(items))
    return [order[start : start + size] for start in range(0, len(order), size)]


def train(
    network: nn.Module,
    recipe: Recipe,
    batches: Callable[[random.Random], Sequence[Batch]],
    loss: Callable[[Batch], Tensor],
    validate: Callable[[], float] | None,
    context: Context,
    name: str = "training",
    data: str = "",
) -> History:
    """Trains the network in place, on the device, and leaves it in evaluation mode with its best epoch's weights.

    `batches` gives one epoch's batches, of any type, and must take all its chance from its argument. `loss` may draw
    from torch, NumPy or `random`, which are seeded at each step; its tensors belong on `hardware.device()`. `validate`
    runs under `predicting` after each epoch, and higher is better; without it the last epoch is kept.

    A second call resumes, and gives what an unbroken one would. Trainings share a workdir safely if they differ in
    `name`, recipe, seed, first weights or `data`, which is any text that identifies the examples and other settings.
    """
    first = [
        (key, p.shape, p.requires_grad, p.detach().flatten()[:16].tolist()) for key, p in network.named_parameters()
    ]
    key = short_hash(repr((name, recipe, context.seed, data, first, uses_bf16())))
    optimiser = optimiser_for(network.to(device()), recipe)
    checkpoints = Checkpoints(context.workdir / f"checkpoints-{key}", network, optimiser)
    at = checkpoints.resume()
    if not at.done and at != Position():
        progress.say(f"{name}: resuming in epoch {at.epoch + 1}, after {at.step} of its steps")

    with progress.bar(name, recipe.epochs) as advance, seeded(context.seed):
        advance(at.epoch)
        while not at.done and at.epoch < recipe.epochs:
            steps = batches(random.Random(f"{context.seed}/{at.epoch}"))
            advance(at.step / max(len(steps), 1))
            saved = time.monotonic()
            network.train()
            with _held_interrupt() as interrupted:
                for batch in steps[at.step :]:
                    seed_all(int(short_hash(f"{context.seed}/{at.epoch}/{at.step}"), 16))
                    share = (at.epoch + (at.step + 0.5) / len(steps)) / recipe.epochs
                    take_step(optimiser, loss, batch, recipe.rate(share), recipe.clip)
                    if share > 1 - recipe.average:
                        _add_to_mean(optimiser, at)
                    at.step += 1
                    advance(1 / len(steps))
                    if interrupted.is_set() or time.monotonic() - saved > CHECKPOINT_SECONDS:
                        checkpoints.save(at)
                        saved = time.monotonic()
                    if interrupted.is_set():
                        break
            if at.epoch + 1 == recipe.epochs:
                _use_mean(optimiser)
            _end_epoch(network, recipe, validate, at, checkpoints)
            checkpoints.save(at)
    network.eval()
    return History(at.best, tuple(at.scores))


def optimiser_for(network: nn.Module, recipe: Recipe) -> AdamW:
    """Only matrices outside the embeddings decay. A group's `factor` multiplies the learning rate."""
    tables = {module.weight for module in network.modules() if isinstance(module, nn.Embedding)}
    pretrained = {p for module in network.modules() if isinstance(module, TextEncoder) for p in module.parameters()}
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for weight in network.parameters():
        factor = 1.0 if weight in pretrained else recipe.head_factor
        decay = recipe.weight_decay if weight.ndim > 1 and weight not in tables else 0.0
        groups.setdefault((factor, decay), []).append(weight)
    settings = [{"params": group, "factor": factor, "weight_decay": decay} for (factor, decay), group in groups.items()]
    return AdamW(settings, recipe.lr, fused=True)


def take_step(optimiser: AdamW, loss: Callable[[Batch], Tensor], batch: Batch, lr: float, clip: float = 0) -> None:
    """One update of the weights."""
    with autocast():
        value = loss(batch)
    if not torch.isfinite(value):
        raise UserError(f"the training diverged: the loss became {value.item()}", hint="Lower --lr.")
    if not value.requires_grad:
        return
    torch.autograd.backward(value)
    if clip:
        nn.utils.clip_grad_norm_([weight for group in optimiser.param_groups for weight in group["params"]], clip)
    for group in optimiser.param_groups:
        group["lr"] = lr * group["factor"]
    optimiser.step()
    optimiser.zero_grad()


def _add_to_mean(optimiser: AdamW, at: Position) -> None:
    """The mean is kept with the optimiser's state, and so in the checkpoints."""
    at.averaged += 1
    for weight, state in optimiser.state.items():
        if "mean" in state:
            state["mean"].lerp_(weight.detach(), 1 / at.averaged)
        else:
            state["mean"] = weight.detach().clone()


def _use_mean(optimiser: AdamW) -> None:
    for weight, state in optimiser.state.items():
        if "mean" in state:
            weight.detach().copy_(state["mean"])


def _end_epoch(
    network: nn.Module, recipe: Recipe, validate: Callable[[], float] | None, at: Position, checkpoints: Checkpoints
) -> None:
    at.epoch, at.step = at.epoch + 1, 0
    if validate is None:
        at.best = at.epoch
    else:
        with predicting(network):
            at.scores.append(float(validate()))
        at.scores[-1] = max(-1e30, at.scores[-1])  # also for NaN, which JSON cannot hold
        at.best = at.scores.index(max(at.scores)) + 1
    at.done = at.epoch == recipe.epochs or 0 < recipe.patience <= at.epoch - at.best
    if at.done and at.best != at.epoch:
        checkpoints.go_back_to(at.best)
    elif not at.done and validate is not None and at.best == at.epoch:
        checkpoints.keep(at.epoch)


@contextmanager
def _held_interrupt() -> Iterator[threading.Event]:
    """Holds back a first Ctrl-C until the block ends, since half a step cannot be saved. A second one acts at once."""
    asked = threading.Event()
    ours = threading.current_thread() is threading.main_thread()
    if not ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield asked
        return

    def hold(*_: object) -> None:
        asked.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, hold)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if asked.is_set():
        raise KeyboardInterrupt
