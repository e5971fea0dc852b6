"""An encoder's matrix products in 8-bit integers, for prediction on x86 CPUs."""

import copy
import platform
from functools import cache
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from unified_factuality.models.neural.hardware import device, predicting
from unified_factuality.models.neural.process import forced_precision
from unified_factuality.models.neural.text_encoder import TextEncoder

Network = TypeVar("Network", bound=nn.Module)

_TOKENS_AT_ONCE = 512  # few enough for their vectors to stay in the cache
_OUTLIERS = 15
# Only to see which features run large. They are much the same for any text.
_PROBE = [
    "Officials said on Monday that the company had not agreed to sell its 40% stake, but talks may resume.",
    '"I don\'t think she ever knew," he wrote (in 1998), after the storm destroyed the old harbour.',
    "Will they try again? 他们没有证实这个消息。",
]


def _product(levels: Tensor, packed: Tensor, steps: Tensor, zeros: Tensor) -> Tensor:
    product: Tensor = torch.ops.onednn.qlinear_pointwise(
        levels, 1.0, 0, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )
    return product


@cache
def top_level() -> int:
    """Of the inputs. Without VNNI, oneDNN adds two products in 16 bits, which all eight bits would overflow."""
    packed = torch.ops.onednn.qlinear_prepack(torch.full((64, 64), 127, dtype=torch.int8), None)
    sums = _product(torch.full((64, 64), 255, dtype=torch.uint8), packed, torch.ones(64), torch.zeros(64).long())
    return 255 if bool((sums == 64 * 127 * 255).all()) else 127


class Int8Linear(nn.Module):
    """Each token is rounded on its own scale, so its neighbours in a batch do not matter.

    BERT has a few features that are far larger than the rest and would set that scale. They stay in fp32.
    """

    def __init__(self, linear: nn.Linear, seen: Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.outliers = seen.abs().amax(0).topk(min(_OUTLIERS, linear.in_features // 2)).indices
        self.is_rounded = torch.ones(linear.in_features).index_fill_(0, self.outliers, 0)
        rest = weight * self.is_rounded
        self.steps = rest.abs().amax(1).clamp(min=1e-12) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.onednn.qlinear_prepack((rest / self.steps[:, None]).round().to(torch.int8), None)
        # What multiplies the outliers, each token's least value, and 1.
        self.exact = torch.cat([weight[:, self.outliers].T, rest.sum(1)[None], linear.bias.detach()[None]])

    def forward(self, values: Tensor) -> Tensor:
        rest = values * self.is_rounded
        least = rest.amin(1, keepdim=True)
        step = (rest.amax(1, keepdim=True) - least).clamp_(min=1e-12) / top_level()
        levels = rest.sub_(least - step / 2).div_(step).to(torch.int16).to(torch.uint8)  # two casts beat the direct one
        exact = torch.cat([values.index_select(1, self.outliers), least, torch.ones_like(least)], 1)
        return _product(levels, self.packed, self.steps, self.zeros).mul_(step).addmm_(exact, self.exact)


def suits(encoder: TextEncoder) -> bool:
    """A GPU or AMX keeps bf16: int8 has not been timed there. ACCELERATE_MIXED_PRECISION gets what it asks for."""
    x86 = platform.machine().lower() in ("x86_64", "amd64") and hasattr(torch.ops.onednn, "qlinear_pointwise")
    plain = device().type == "cpu" and not torch.cpu._is_amx_tile_supported() and not forced_precision()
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
    rounded = copy.deepcopy(network, kept)
    return rounded
