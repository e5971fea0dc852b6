"""BERT's forward pass over sentences laid end to end, so that no matrix product is spent on padding.

It reads the weights of the Hugging Face model, and gives its outputs and gradients.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

Rows = Sequence[Sequence[int]]

_FROM_ZERO = {"bert"}
_AFTER_PADDING = {"roberta", "xlm-roberta", "camembert"}  # their positions count from the padding id plus one


def can_pack(config: Any) -> bool:
    absolute = getattr(config, "position_embedding_type", None) in (None, "absolute")
    return config.model_type in _FROM_ZERO | _AFTER_PADDING and absolute and not getattr(config, "is_decoder", False)


def first_position(config: Any) -> int:
    return int(config.pad_token_id + 1) if config.model_type in _AFTER_PADDING else 0


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """On a CPU the random numbers are dropout's cost, so each one serves four values."""
    if not training or rate == 0 or rate == 1 or values.device.type != "cpu":
        return functional.dropout(values, rate, training)
    dropped = round(rate * 2**16)
    bits = torch.empty((values.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
    mask = (bits[: values.numel()] >= dropped - 2**15).view(values.shape).to(values.dtype)
    return (
        values * mask.mul_(2**16 / (2**16 - dropped)) if values.dtype == torch.float32 else values * mask / (1 - rate)
    )


@dataclass(frozen=True)
class _Grid:
    """Packed rows as padded rectangles, one for each group of sentences. Only attention needs them."""

    source: Tensor  # for each cell, its packed row
    cells: Tensor  # for each packed row, its cell
    real: list[Tensor]  # for each group, [sentences, longest]: false at padding

    @classmethod
    def of(cls, counts: Sequence[int], groups: Rows, device: torch.device) -> "_Grid":
        lengths = np.asarray(counts)
        starts = np.cumsum(lengths) - lengths
        real = [np.arange(lengths[group].max()) < lengths[group, None] for group in map(list, groups)]
        rows = [(starts[list(g), None] + np.arange(r.shape[1])) * r for g, r in zip(groups, real, strict=True)]
        source = np.concatenate([row.ravel() for row in rows])
        used = np.flatnonzero(np.concatenate([mask.ravel() for mask in real]))
        cells = np.empty_like(used)
        cells[source[used]] = used
        source_, cells_, *real_ = (torch.as_tensor(array, device=device) for array in (source, cells, *real))
        return cls(source_, cells_, real_)

    def spread(self, rows: Tensor, heads: int) -> list[Tensor]:
        """[rows, width] to a [sentences, heads, longest, width / heads] for each group."""
        parts = torch.split(rows.index_select(0, self.source), [mask.numel() for mask in self.real])
        shapes = ((*mask.shape, heads, rows.shape[1] // heads) for mask in self.real)
        return [part.view(shape).transpose(1, 2) for part, shape in zip(parts, shapes, strict=True)]

    def gather(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat([part.transpose(1, 2).flatten(2).flatten(0, 1) for part in parts]).index_select(0, self.cells)


def _similar_lengths(lengths: Sequence[int]) -> list[list[int]]:
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or lengths[index] > 1.3 * lengths[groups[-1][0]] + 4:
            groups.append([])
        groups[-1].append(index)
    return groups


def _attend(attention: Any, asking: Tensor, hidden: Tensor, queries: _Grid, keys: _Grid) -> Tensor:
    heads, rate = attention.num_attention_heads, attention.dropout.p if attention.training else 0.0
    parts = []
    for query, key, value, real in zip(
        queries.spread(attention.query(asking), heads),
        keys.spread(attention.key(hidden), heads),
        keys.spread(attention.value(hidden), heads),
        keys.real,
        strict=True,
    ):
        mask = real[:, None, None, :]
        if hidden.device.type == "cpu" and (rate or query.requires_grad):  # the fused kernel's backward pass is slower
            scores = (query * query.shape[-1] ** -0.5 @ key.transpose(2, 3)).masked_fill_(~mask, -torch.inf)
            parts.append(dropout(scores.softmax(-1), rate, True) @ value)
        else:
            parts.append(functional.scaled_dot_product_attention(query, key, value, mask, rate))
    return queries.gather(parts)


def _add_and_norm(block: Any, values: Tensor, residual: Tensor) -> Tensor:
    normed: Tensor = block.LayerNorm(dropout(block.dense(values), block.dropout.p, block.training) + residual)
    return normed


def embed(model: Any, sequences: Rows) -> Tensor:
    """The first layer's input: [tokens, width]."""
    embeddings, lengths = model.embeddings, [len(ids) for ids in sequences]
    ids = torch.tensor(list(chain.from_iterable(sequences)), device=model.device)
    positions = np.arange(len(ids)) - np.repeat(np.cumsum(lengths) - lengths, lengths) + first_position(model.config)
    hidden = embeddings.word_embeddings(ids) + embeddings.token_type_embeddings.weight[0]
    hidden = embeddings.LayerNorm(hidden + embeddings.position_embeddings(torch.as_tensor(positions).to(ids)))
    return dropout(hidden, embeddings.dropout.p, embeddings.training)


def run_layers(layers: Sequence[Any], hidden: Tensor, lengths: Sequence[int], reads: Rows | None = None) -> Tensor:
    """[tokens, width] through the layers. With `reads`, the last is computed at those positions alone."""
    groups = _similar_lengths(lengths)
    keys = _Grid.of(lengths, groups, hidden.device)
    for layer in layers:
        asking, queries = hidden, keys
        if reads is not None and layer is layers[-1]:
            counts = [len(read) for read in reads]
            rows = np.fromiter(chain.from_iterable(reads), int) + np.repeat(np.cumsum(lengths) - lengths, counts)
            asking = hidden.index_select(0, torch.as_tensor(rows, device=hidden.device))
            queries = _Grid.of(counts, groups, hidden.device)
        attended = _attend(layer.attention.self, asking, hidden, queries, keys)
        hidden = _add_and_norm(layer.attention.output, attended, asking)
        hidden = _add_and_norm(layer.output, layer.intermediate(hidden), hidden)
    return hidden
