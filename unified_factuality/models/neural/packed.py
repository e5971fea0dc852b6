"""BERT's forward pass over sentences laid end to end, so that only attention sees padding.

It calls the modules of the Hugging Face model, and gives that model's outputs and gradients.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unified_factuality.models.neural.tokens import Rows
from unified_factuality.models.neural.weights import first_position


def embed(model: Any, sequences: Rows) -> Tensor:
    """The first layer's input: [tokens, width]."""
    ids = torch.tensor([list(chain.from_iterable(sequences))], device=model.device)
    positions = ids.new_tensor([[at for each in sequences for at in range(len(each))]]) + first_position(model.config)
    hidden: Tensor = model.embeddings(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))
    return hidden[0]


def run_layers(layers: Sequence[Any], hidden: Tensor, lengths: Sequence[int], groups: Rows = ()) -> Tensor:
    """[tokens, width] through the layers. `groups` lists the sentences that are padded together for attention."""
    blocks = _Blocks(lengths, groups or similar_lengths(lengths), hidden.device)
    for layer in layers:
        hidden = layer.attention.output(_attend(layer.attention.self, hidden, blocks), hidden)
        hidden = layer.output(layer.intermediate(hidden), hidden)
    return hidden


def similar_lengths(lengths: Sequence[int]) -> list[list[int]]:
    """Groups the indices, so that one long sentence does not make all the others as long."""
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or lengths[index] > 1.3 * lengths[groups[-1][0]] + 4:
            groups.append([])
        groups[-1].append(index)
    return groups


class _Blocks:
    """Moves packed rows into a padded block for each group of sentences, and back."""

    def __init__(self, lengths: Sequence[int], groups: Rows, device: torch.device) -> None:
        sizes = np.asarray(lengths)
        starts = np.cumsum(sizes) - sizes
        self.masks: list[Tensor] = []  # [sentences, 1, 1, longest]: 0, and minus infinity at padding
        blocks = []
        for group in map(list, groups):
            places = np.arange(sizes[group].max())
            real = places < sizes[group, None]
            blocks.append(np.where(real, starts[group, None] + places, -1).ravel())
            self.masks.append(torch.as_tensor(np.where(real, 0, -np.inf).astype(np.float32)[:, None, None]).to(device))
        rows = np.concatenate(blocks)  # for each cell its row, or -1 for padding
        self.rows = torch.as_tensor(rows.clip(0), device=device)
        self.cells = torch.as_tensor(np.argsort(rows)[-sizes.sum() :], device=device)  # for each row its cell

    def spread(self, rows: Tensor, heads: int) -> list[Tensor]:
        """[tokens, width] to a [sentences, heads, longest, width / heads] for each group."""
        cells = torch.unflatten(rows.index_select(0, self.rows), 1, (heads, -1))
        parts = torch.split(cells, [mask.numel() for mask in self.masks])
        return [
            torch.unflatten(part, 0, (len(mask), -1)).transpose(1, 2)
            for part, mask in zip(parts, self.masks, strict=True)
        ]

    def gather(self, blocks: Sequence[Tensor]) -> Tensor:
        cells = torch.cat([block.transpose(1, 2).flatten(0, 1) for block in blocks])
        return cells.flatten(1).index_select(0, self.cells)


def _attend(attention: Any, hidden: Tensor, blocks: _Blocks) -> Tensor:
    rate = attention.dropout.p if attention.training else 0.0
    mix = _mix_plainly if hidden.device.type == "cpu" else functional.scaled_dot_product_attention
    maps = attention.query, attention.key, attention.value
    queries, keys, values = (blocks.spread(linear(hidden), attention.num_attention_heads) for linear in maps)
    groups = zip(queries, keys, values, blocks.masks, strict=True)
    return blocks.gather([mix(query, key, value, mask.to(query.dtype), rate) for query, key, value, mask in groups])


def _mix_plainly(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, rate: float) -> Tensor:
    """On a CPU and on sentences, this is faster than torch's own attention."""
    scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5 + mask
    mixed: Tensor = functional.dropout(scores.softmax(-1), rate) @ value
    return mixed
