"""An encoder's matrix products in 8-bit integers, for prediction on x86 CPUs that have no bf16."""

import copy
import platform
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from unified_factuality.models.neural.hardware import accelerator, device, forced_precision, predicting
from unified_factuality.models.neural.text_encoder import TextEncoder

Network = TypeVar("Network", bound=nn.Module)

_LEVELS = 127  # of the inputs: with more, the sum of two products overflows AVX2's 16 bits
_OUTLIERS = 15
# Only to see which features run large. They are much the same for any text.
_PROBE = [
    "Officials said on Monday that the company had not agreed to sell its 40% stake, but talks may resume.",
    '"I don\'t think she ever knew," he wrote (in 1998), after the storm destroyed the old harbour.',
    "Will they try again? 他们没有证实这个消息。",
]


class Int8Linear(nn.Module):
    """Each token is rounded on its own scale, so its neighbours in a batch do not matter.

    BERT has a few features that are far larger than the rest and would set that scale. They stay in fp32.
    """

    def __init__(self, linear: nn.Linear, seen: Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.outliers = seen.abs().amax(0).topk(min(_OUTLIERS, linear.in_features // 2)).indices
        rest = weight.index_fill(1, self.outliers, 0)
        self.steps = rest.abs().amax(1).clamp(min=1e-12) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((rest / self.steps[:, None]).round().to(torch.int8), None)
        # What multiplies the outliers, each token's least value, and 1.
        self.exact = torch.cat([weight[:, self.outliers].T, rest.sum(1)[None], linear.bias.detach()[None]])

    def forward(self, values: Tensor) -> Tensor:
        rest = values.index_fill(1, self.outliers, 0)
        least = rest.amin(1, keepdim=True)
        step = (rest.amax(1, keepdim=True) - least).clamp_(min=1e-12) / _LEVELS
        levels = rest.div_(step).add_(0.5 - least / step).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self.packed, self.steps, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        exact = torch.cat([values[:, self.outliers], least, torch.ones_like(least)], 1)
        return product.mul_(step).addmm_(exact, self.exact)


def suits(encoder: TextEncoder) -> bool:
    """Elsewhere bf16 or the GPU is the fast way. ACCELERATE_MIXED_PRECISION=no asks for fp32, and gets it."""
    x86 = platform.machine().lower() in ("x86_64", "amd64") and hasattr(torch.ops.onednn, "qlinear_pointwise")
    plain = device().type == "cpu" and accelerator().mixed_precision == "no" and not forced_precision()
    return x86 and plain and encoder.packs


def in_int8(network: Network, encoder: TextEncoder) -> Network:
    """A copy to predict with, which shares all other weights."""
    linears = [module for module in encoder.model.encoder.modules() if isinstance(module, nn.Linear)]
    kept: dict[int, Any] = {id(part): part for part in (*network.parameters(), encoder.tokenizer)}

    def convert(linear: nn.Linear, inputs: tuple[Tensor]) -> None:
        kept[id(linear)] = Int8Linear(linear, inputs[0])

    hooks = [linear.register_forward_pre_hook(convert) for linear in linears]
    try:
        with predicting(network):
            encoder.first([encoder.window(tokens) for tokens in encoder.tokenise(_PROBE)])
    finally:
        for hook in hooks:
            hook.remove()
    return copy.deepcopy(network, kept)
