"""The device, the precision and the random state."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import torch

from unified_factuality.models.neural.process import forced_precision


def device() -> torch.device:
    """The current GPU if there is one, else the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    if torch.xpu.is_available():
        return torch.device("xpu", torch.xpu.current_device())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def has_bf16(device: torch.device) -> bool:
    """Only in hardware: emulated bf16 is many times slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = Path("/proc/cpuinfo")
    return device.type == "cpu" and features.exists() and b"avx512_bf16" in features.read_bytes()


def uses_bf16() -> bool:
    if precision := forced_precision():
        return precision == "bf16"
    return has_bf16(device())


def autocast() -> torch.autocast:
    # A weight is used once in a pass, so the cache would only hold on to a second copy of the model.
    return torch.autocast(device().type, torch.bfloat16, enabled=uses_bf16(), cache_enabled=False)


def seed_all(seed: int) -> None:
    """Seeds Python, NumPy and torch."""
    random.seed(seed % 2**32)
    np.random.seed(seed % 2**32)
    torch.manual_seed(seed % 2**32)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """`seed_all` for the block alone: afterwards the random state is what it was before."""
    python, numpy, kind = random.getstate(), np.random.get_state(), device().type
    gpus = 0 if kind == "cpu" else torch.get_device_module(kind).device_count()
    try:
        with torch.random.fork_rng(range(gpus), device_type=kind):
            seed_all(seed)
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


@contextmanager
def predicting(network: torch.nn.Module) -> Iterator[None]:
    """On the device, without dropout or gradients, in the hardware's precision. Do not `yield` inside it."""
    was_training = network.training
    network.to(device()).eval()
    try:
        with torch.no_grad(), autocast():
            yield
    finally:
        network.train(was_training)
