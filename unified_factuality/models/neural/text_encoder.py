"""A pretrained encoder with its tokenizer: text to token ids, and token ids to vectors."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from unified_factuality.models.neural.frozen import Ids, frozen_outputs
from unified_factuality.models.neural.hardware import predicting
from unified_factuality.models.neural.packed import can_pack, embed, first_position, run_layers
from unified_factuality.models.neural.tokens import LONGEST, Rows, Tokeniser
from unified_factuality.models.neural.tokens import Tokens as Tokens
from unified_factuality.models.neural.tokens import runs_of as runs_of

_TOKENS_TRAINING = 6144  # whose activations are kept; past that they are computed again in the backward pass


class TextEncoder(nn.Module, Tokeniser):
    """`model` is the Hugging Face model, and `width` its vectors' size. Unset `packs` for its own forward pass."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        nn.Module.__init__(self)
        positions = getattr(model.config, "max_position_embeddings", LONGEST) - first_position(model.config)
        Tokeniser.__init__(self, tokenizer.backend_tokenizer.to_str(), min(positions, tokenizer.model_max_length))
        self.model, self.tokenizer = model, tokenizer
        self.width: int = model.config.hidden_size
        self.packs = can_pack(model.config)
        self.tokens_predicting = 2048  # in one pass
        self._frozen: list[nn.Module] = []  # the embeddings, then layers
        self._remembered: dict[Ids, Tensor] = {}

    def set_dropout(self, rate: float) -> None:
        for module in self.model.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate

    @property
    def layers(self) -> list[nn.Module]:
        stacks = (module for module in self.model.modules() if isinstance(module, nn.ModuleList))
        return list(max(stacks, key=len, default=[]))

    def freeze(self, share: float) -> None:
        """Stops training the embeddings and this share of the layers, from the bottom; they also lose their dropout."""
        layers = self.layers
        count = min(int(share * len(layers) + 1e-9), len(layers) - 1)
        embeddings = getattr(self.model, "embeddings", self.model.get_input_embeddings())
        self._frozen = [embeddings, *layers[:count]] if count > 0 else []
        self.model.requires_grad_(True)
        for module in self._frozen:
            module.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    @contextmanager
    def remembering(self, sequences: Rows) -> Iterator[None]:
        """Runs the frozen layers over these sequences once, or reads their outputs from the cache: see frozen.py."""
        if self.packs and self._frozen:
            with predicting(self):
                distinct = list(dict.fromkeys(map(tuple, sequences)))
                self._remembered = frozen_outputs(self.model, self._frozen[1:], distinct)
        try:
            yield
        finally:
            self._remembered = {}

    def _packed_forward(self, sequences: Rows, reads: Rows) -> Tensor:
        layers, lengths = list(self.model.encoder.layer), [len(ids) for ids in sequences]
        if not self._remembered:
            return run_layers(layers, embed(self.model, sequences), lengths, reads)
        keys = [tuple(ids) for ids in sequences]
        known = {key: self._remembered[key].to(self.model.device) for key in keys if key in self._remembered}
        if unknown := [key for key in keys if key not in known]:
            sizes = [len(key) for key in unknown]
            hidden = run_layers(self._frozen[1:], embed(self.model, unknown), sizes)
            known.update(zip(unknown, torch.split(hidden, sizes), strict=True))
        return run_layers(layers[len(self._frozen) - 1 :], torch.cat([known[key] for key in keys]), lengths, reads)

    def vectors(self, sequences: Rows, reads: Rows) -> NDArray[np.float32]:
        """What `forward` gives under `predicting`, as an array."""
        with predicting(self):
            return self.forward(sequences, reads).float().cpu().numpy()

    def first(self, sequences: Rows) -> Tensor:
        """The [CLS] vectors of any number of sequences from `window`: [sequences, width]."""
        return self.forward(sequences, [(0,)] * len(sequences))

    def forward(self, sequences: Rows, reads: Rows) -> Tensor:
        """The vectors at each sequence's positions `reads`, one after another: [positions, width]."""
        learning = torch.is_grad_enabled()
        runs = list(runs_of(map(len, sequences), _TOKENS_TRAINING if learning else self.tokens_predicting))
        encode = self._packed_forward if self.packs else partial(_padded_forward, self.model)
        parts = [
            checkpoint(encode, sequences[run], reads[run], use_reentrant=False)
            if learning and run is not runs[-1]
            else encode(sequences[run], reads[run])
            for run in runs
        ]
        return torch.cat(parts) if parts else torch.zeros(0, self.width, device=self.model.device)


def _padded_forward(model: Any, sequences: Rows, reads: Rows) -> Tensor:
    """Any architecture, through its own forward pass, in groups of similar length."""
    groups: dict[int, list[int]] = {}
    for index, ids in enumerate(sequences):
        groups.setdefault(len(ids).bit_length(), []).append(index)
    vectors = {}
    for group in groups.values():
        rows = [torch.tensor(sequences[index], device=model.device) for index in group]
        padded = nn.utils.rnn.pad_sequence(rows, True, getattr(model.config, "pad_token_id", None) or 0)
        mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], True)
        hidden = model(input_ids=padded, attention_mask=mask).last_hidden_state
        vectors.update({index: row[list(reads[index])] for index, row in zip(group, hidden.unbind(), strict=True)})
    return torch.cat([vectors[index] for index in range(len(sequences))])
