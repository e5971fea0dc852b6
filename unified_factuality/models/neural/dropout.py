"""Dropout with cheap random numbers, which on a CPU are most of its cost."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Each 64-bit number serves four values. torch gives the seed, so its random state decides the mask."""
    if not training or rate == 0 or rate == 1 or values.device.type != "cpu":
        return functional.dropout(values, rate, training)
    dropped = min(round(rate * 2**16), 2**16 - 1)
    numbers = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw((values.numel() + 3) // 4)
    bits = torch.from_numpy(numbers.view(np.int16)[: values.numel()]).view(values.shape)
    return values * bits.ge_(dropped - 2**15).to(values.dtype).mul_(2**16 / (2**16 - dropped))
