"""The device and the precision, chosen without flags."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import AutocastKwargs, set_seed

from unified_factuality.errors import UserError
from unified_factuality.models.neural.memory import reusing_memory


def has_bf16(device: torch.device) -> bool:
    """Only in hardware: emulated bf16 is many times slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def forced_precision() -> str:
    """Accelerate's own variable, `no` or `bf16`, overrides the choice."""
    return os.environ.get("ACCELERATE_MIXED_PRECISION", "")


@cache
def accelerator() -> Accelerator:
    suited = "bf16" if has_bf16(PartialState().device) else "no"
    if (precision := forced_precision() or suited) not in ("no", "bf16"):
        raise UserError(f"ACCELERATE_MIXED_PRECISION must be no or bf16, not {precision!r}")
    # A weight is used once in a pass, so the cache would only hold on to a second copy of the model.
    return Accelerator(mixed_precision=precision, kwargs_handlers=[AutocastKwargs(cache_enabled=False)])


def device() -> torch.device:
    found: torch.device = accelerator().device
    return found


def seed_all(seed: int) -> None:
    """Seeds Python, NumPy and torch."""
    set_seed(seed % 2**32)


@contextmanager
def predicting(network: torch.nn.Module) -> Iterator[None]:
    """On the device, without dropout or gradients, in the hardware's precision. Do not `yield` inside it."""
    was_training = network.training
    network.to(device()).eval()
    try:
        with torch.no_grad(), accelerator().autocast(), reusing_memory():
            yield
    finally:
        network.train(was_training)
