"""BERT's forward pass over sentences laid end to end, so that no matrix product is spent on padding.

It reads the weights of the Hugging Face model, and gives its outputs and gradients.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from unified_factuality.models.neural.attention import Grid, Rows, attend, similar_lengths
from unified_factuality.models.neural.dropout import dropout

_FROM_ZERO = {"bert"}
_AFTER_PADDING = {"roberta", "xlm-roberta", "camembert"}  # their positions count from the padding id plus one


def can_pack(config: Any) -> bool:
    absolute = getattr(config, "position_embedding_type", None) in (None, "absolute")
    return config.model_type in _FROM_ZERO | _AFTER_PADDING and absolute and not getattr(config, "is_decoder", False)


def first_position(config: Any) -> int:
    return int(config.pad_token_id + 1) if config.model_type in _AFTER_PADDING else 0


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


def run_layers(
    layers: Sequence[Any], hidden: Tensor, lengths: Sequence[int], reads: Rows | None = None, groups: Rows = ()
) -> Tensor:
    """[tokens, width] through the layers. With `reads`, the last is computed at those positions alone.

    Under a CPU's autocast the vectors between layers are bf16, and those that are read are fp32.
    """
    if not layers:
        return hidden
    groups, heads = groups or similar_lengths(lengths), layers[0].attention.self.num_attention_heads
    keys = Grid.of(lengths, groups, heads, hidden.device)
    full = layers[0].output.LayerNorm.weight.dtype
    halved = hidden.device.type == "cpu" and torch.is_autocast_enabled("cpu")  # then no product has to cast its input
    hidden = hidden.to(torch.get_autocast_dtype("cpu") if halved else full)
    for layer in layers:
        asking, queries = hidden, keys
        if reads is not None and layer is layers[-1]:
            counts = [len(read) for read in reads]
            rows = np.fromiter(chain.from_iterable(reads), int) + np.repeat(np.cumsum(lengths) - lengths, counts)
            asking = hidden.index_select(0, torch.as_tensor(rows, device=hidden.device)).to(full)
            queries = Grid.of(counts, groups, heads, hidden.device)
        attended = attend(layer.attention.self, asking, hidden, queries, keys)
        hidden = _add_and_norm(layer.attention.output, attended, asking)
        hidden = _add_and_norm(layer.output, layer.intermediate(hidden), hidden)
    return hidden
