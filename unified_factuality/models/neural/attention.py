"""Self-attention within each of the sentences that are laid end to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unified_factuality.models.neural.dropout import dropout

Rows = Sequence[Sequence[int]]


class _Move(torch.autograd.Function):
    """Rows in another order. The gradient returns by the inverse order, which is cheaper than summing into zeros."""

    @staticmethod
    def forward(context: Any, rows: Tensor, there: Tensor, back: Tensor, left_out: Tensor) -> Tensor:
        context.save_for_backward(back, left_out)
        return rows.index_select(0, there)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        back, left_out = context.saved_tensors
        return gradient.index_select(0, back).index_fill_(0, left_out, 0), None, None, None


_move: Any = _Move.apply


@dataclass(frozen=True)
class Grid:
    """Packed rows as padded blocks, one for each group of sentences. A piece is one head's share of a row."""

    heads: int
    source: Tensor  # for each cell, its piece; padding repeats the first piece, and never has a gradient
    cells: Tensor  # for each piece, its cell
    padding: Tensor  # the cells that hold no piece of their own
    masks: list[Tensor]  # for each group, [sentences * heads, 1, longest]: 0, and minus infinity at padding

    @classmethod
    def of(cls, counts: Sequence[int], groups: Rows, heads: int, device: torch.device) -> Self:
        lengths = np.asarray(counts)
        starts = np.cumsum(lengths) - lengths
        pieces, masks = [], []
        for group in map(list, groups):
            places = np.arange(lengths[group].max())
            real = (places < lengths[group, None]).repeat(heads, 0)
            block = (starts[group, None, None] + places) * heads + np.arange(heads)[:, None]
            pieces.append(np.where(real, block.reshape(real.shape), -1).ravel())
            masks.append(np.where(real, 0, -np.inf).astype(np.float32)[:, None])
        source = np.concatenate(pieces)
        used = np.flatnonzero(source >= 0)
        cells = np.empty_like(used)
        cells[source[used]] = used
        arrays = source.clip(0), cells, np.flatnonzero(source < 0), *masks
        source_, cells_, padding, *masks_ = (torch.as_tensor(array, device=device) for array in arrays)
        return cls(heads, source_, cells_, padding, masks_)

    def spread(self, rows: Tensor) -> list[Tensor]:
        """[rows, width] to a [sentences * heads, longest, width / heads] for each group."""
        size = rows.shape[1] // self.heads
        moved = _move(rows.view(-1, size), self.source, self.cells, self.padding[:0])
        parts = torch.split(moved, [mask.numel() for mask in self.masks])
        return [part.view(len(mask), mask.shape[2], size) for part, mask in zip(parts, self.masks, strict=True)]

    def gather(self, parts: Sequence[Tensor]) -> Tensor:
        moved: Tensor = _move(torch.cat([part.flatten(0, 1) for part in parts]), self.cells, self.source, self.padding)
        return moved.view(-1, self.heads * moved.shape[1])


def similar_lengths(lengths: Sequence[int]) -> list[list[int]]:
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or lengths[index] > 1.3 * lengths[groups[-1][0]] + 4:
            groups.append([])
        groups[-1].append(index)
    return groups


def mix_plainly(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, rate: float) -> Tensor:
    scores = torch.baddbmm(mask, query, key.transpose(1, 2), alpha=query.shape[-1] ** -0.5)
    return dropout(scores.softmax(-1), rate, True).bmm(value)


def mix_fused(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, rate: float) -> Tensor:
    return functional.scaled_dot_product_attention(query[None], key[None], value[None], mask[None], rate)[0]


def attend(attention: Any, asking: Tensor, hidden: Tensor, queries: Grid, keys: Grid) -> Tensor:
    """BERT's `attention` module, for the rows `asking` over the rows `hidden`."""
    rate = attention.dropout.p if attention.training else 0.0
    mix = mix_plainly if hidden.device.type == "cpu" else mix_fused  # a CPU's fused kernel is slower on sentences
    groups = zip(
        queries.spread(attention.query(asking)),
        keys.spread(attention.key(hidden)),
        keys.spread(attention.value(hidden)),
        keys.masks,
        strict=True,
    )
    return queries.gather([mix(query, key, value, mask.to(query.dtype), rate) for query, key, value, mask in groups])
