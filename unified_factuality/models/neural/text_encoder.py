"""A pretrained encoder with its tokenizer: text to token ids, and token ids to vectors."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint

from unified_factuality.models.neural.frozen import Ids, frozen_outputs
from unified_factuality.models.neural.hardware import predicting, seeded
from unified_factuality.models.neural.packed import embed, run_layers
from unified_factuality.models.neural.tokens import LONGEST, Rows, Tokeniser, runs_of
from unified_factuality.models.neural.weights import Array, first_position, is_like_bert

_TOKENS_TRAINING = 6144  # whose activations are kept; past that they are computed again in the backward pass
_TOKENS_PREDICTING = 2048
# Not cuDNN's, which plans anew for each shape, and here nearly every batch has its own.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class TextEncoder(nn.Module, Tokeniser):
    """`model` is the Hugging Face model, and `width` its vectors' size. Unset `packs` for its own forward pass."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        nn.Module.__init__(self)
        positions = getattr(model.config, "max_position_embeddings", LONGEST) - first_position(model.config)
        Tokeniser.__init__(self, tokenizer.backend_tokenizer.to_str(), min(positions, tokenizer.model_max_length))
        self.model, self.tokenizer = model, tokenizer
        self.width: int = model.config.hidden_size
        self.packs = is_like_bert(model.config)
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

    def vectors(self, sequences: Rows, reads: Rows) -> Array:
        """What `forward` gives under `predicting`, as an array."""
        with predicting(self):
            return self.forward(sequences, reads).float().cpu().numpy()

    def first(self, sequences: Rows) -> Tensor:
        """The [CLS] vectors of any number of sequences from `window`: [sequences, width]."""
        return self.forward(sequences, [(0,)] * len(sequences))

    def forward(self, sequences: Rows, reads: Rows) -> Tensor:
        """The vectors at each sequence's positions `reads`, one after another: [positions, width]."""
        learning = torch.is_grad_enabled()
        runs = list(runs_of(map(len, sequences), _TOKENS_TRAINING if learning else _TOKENS_PREDICTING))
        parts = []
        for run in runs:
            if learning and run != runs[-1]:
                seed = int(torch.randint(2**32, ()))
                # From a tensor among the arguments, `checkpoint` learns whose autocast to restore.
                on_device = torch.empty(0, device=self.model.device)
                parts.append(
                    checkpoint(self._repeatable, on_device, seed, sequences[run], reads[run], use_reentrant=False)
                )
            else:
                parts.append(self._encode(sequences[run], reads[run]))
        return torch.cat(parts) if parts else torch.zeros(0, self.width, device=self.model.device)

    def _repeatable(self, _: Tensor, seed: int, sequences: Rows, reads: Rows) -> Tensor:
        """The same dropout at each call. `checkpoint` itself does not save the random state of every kind of GPU."""
        with seeded(seed):
            return self._encode(sequences, reads)

    def _encode(self, sequences: Rows, reads: Rows) -> Tensor:
        lengths = [len(ids) for ids in sequences]
        with sdpa_kernel(_ATTENTION_KERNELS):
            if not self.packs:
                hidden = _padded_forward(self.model, sequences)
            elif self._remembered:
                hidden = run_layers(self.layers[len(self._frozen) - 1 :], self._after_frozen(sequences), lengths)
            else:
                hidden = run_layers(self.layers, embed(self.model, sequences), lengths)
        rows = [start + at for start, read in zip(accumulate([0, *lengths[:-1]]), reads, strict=True) for at in read]
        return hidden.index_select(0, torch.tensor(rows, dtype=torch.long, device=hidden.device))

    def _after_frozen(self, sequences: Rows) -> Tensor:
        keys = [tuple(ids) for ids in sequences]
        known = {
            key: self._remembered[key].to(self.model.device, self.model.dtype)
            for key in keys
            if key in self._remembered
        }
        if unknown := [key for key in keys if key not in known]:
            lengths = [len(key) for key in unknown]
            hidden = run_layers(self._frozen[1:], embed(self.model, unknown), lengths)
            known.update(zip(unknown, torch.split(hidden, lengths), strict=True))
        return torch.cat([known[key] for key in keys])


def _padded_forward(model: Any, sequences: Rows) -> Tensor:
    """Any architecture, through its own forward pass, in groups of similar length: [tokens, width]."""
    groups: dict[int, list[int]] = {}
    for index, ids in enumerate(sequences):
        groups.setdefault(len(ids).bit_length(), []).append(index)
    vectors: dict[int, Tensor] = {}
    for group in groups.values():
        rows = [torch.tensor(sequences[index], device=model.device) for index in group]
        padded = nn.utils.rnn.pad_sequence(rows, True, getattr(model.config, "pad_token_id", None) or 0)
        mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], True)
        vectors.update(zip(group, model(input_ids=padded, attention_mask=mask).last_hidden_state.unbind(), strict=True))
    return torch.cat([vectors[index][: len(ids)] for index, ids in enumerate(sequences)])
