"""The device and the precision, chosen without flags."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import set_seed


def has_bf16(device: torch.device) -> bool:
    """Only in hardware: emulated bf16 is many times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@cache
def accelerator() -> Accelerator:
    return Accelerator(mixed_precision="bf16" if has_bf16(PartialState().device) else "no")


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
        with torch.no_grad(), accelerator().autocast():
            yield
    finally:
        network.train(was_training)
