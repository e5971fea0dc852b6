"""A pretrained encoder with its tokenizer: text to token ids, and token ids to vectors."""

import re
from bisect import bisect_left, bisect_right
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from unified_factuality import progress
from unified_factuality.models.neural.attention import Rows
from unified_factuality.models.neural.hardware import predicting
from unified_factuality.models.neural.packed import can_pack, embed, first_position, run_layers
from unified_factuality.schema.records import Span

LONGEST = 512  # attention's cost is quadratic, so longer sentences are windowed even where the encoder takes them
_TOKENS_TRAINING = 6144  # whose activations are kept; past that they are computed again in the backward pass
_REMEMBERED_BYTES = 2 * 2**30
_SURROGATES = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Tokens:
    """A whole text's tokens, however many, without special tokens. `starts` and `ends` count characters."""

    ids: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]

    def under(self, span: Span) -> range:
        """The tokens that a span touches; empty if the tokenizer dropped its characters."""
        return range(bisect_right(self.ends, span.start), bisect_left(self.starts, span.end))


def runs_of(sizes: Iterable[int], budget: int) -> Iterator[slice]:
    """Cuts a sequence into runs whose sizes add up to at most `budget`, or that hold one item."""
    start = stop = total = 0
    for size in sizes:
        if stop > start and total + size > budget:
            yield slice(start, stop)
            start, total = stop, 0
        stop, total = stop + 1, total + size
    if stop > start:
        yield slice(start, stop)


class TextEncoder(nn.Module):
    """`model` is the Hugging Face model, `width` its vectors' size, `room` the most tokens of text in one sequence.

    `prefix` and `suffix` are the special tokens around a sequence. Set `packs` to False for the plain forward pass.
    """

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self.tokenizer = model, tokenizer
        self.width: int = model.config.hidden_size
        self.packs = can_pack(model.config)
        self.tokens_predicting = 2048  # in one pass
        self._frozen: list[nn.Module] = []  # the embeddings, then layers
        self._remembered: dict[tuple[int, ...], Tensor] = {}
        probe = tokenizer("a", return_special_tokens_mask=True)
        text = [at for at, special in enumerate(probe["special_tokens_mask"]) if not special]
        self.prefix: list[int] = probe["input_ids"][: text[0]]
        self.suffix: list[int] = probe["input_ids"][text[-1] + 1 :]
        positions = getattr(model.config, "max_position_embeddings", LONGEST) - first_position(model.config)
        self.room: int = min(LONGEST, positions, tokenizer.model_max_length) - len(self.prefix) - len(self.suffix)

    def tokenise(self, texts: Sequence[str]) -> list[Tokens]:
        """Equal texts are tokenised once. "[SEP]" or "<pad>" in a text is text."""
        distinct = list(dict.fromkeys(texts))
        if not distinct:
            return []
        clean = [_SURROGATES.sub("\ufffd", text) for text in distinct]
        found = self.tokenizer(
            clean, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True, verbose=False
        )
        tokens = {
            text: Tokens(ids, [start for start, _ in offsets], [end for _, end in offsets])
            for text, ids, offsets in zip(distinct, found["input_ids"], found["offset_mapping"], strict=True)
        }
        return [tokens[text] for text in texts]

    def wrap(self, ids: Sequence[int]) -> list[int]:
        """Adds the special tokens to at most `room` ids."""
        return [*self.prefix, *ids, *self.suffix]

    def window(self, tokens: Tokens, around: int = 0, room: int | None = None) -> list[int]:
        """A sequence to encode: the text, or if it is longer than `room`, the part centred on the token `around`."""
        room = min(room or self.room, self.room)
        start = max(0, min(around - room // 2, len(tokens.ids) - room))
        return self.wrap(tokens.ids[start : start + room])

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
        """Runs the frozen layers over these sequences once, as far as 2 GiB go, instead of in every epoch.

        It is done ahead and in a fixed order, so that a resumed training sees the same numbers to the last bit.
        """
        distinct = list(dict.fromkeys(map(tuple, sequences))) if self.packs and self._frozen else []
        distinct = distinct[next(runs_of(map(len, distinct), _REMEMBERED_BYTES // (4 * self.width)), slice(0))]
        try:
            with progress.bar("frozen layers", len(distinct)) as advance, predicting(self):
                for run in runs_of(map(len, distinct), self.tokens_predicting):
                    self._remembered.update(self._through_frozen(distinct[run]))
                    advance(run.stop - run.start)
            yield
        finally:
            self._remembered.clear()

    def _through_frozen(self, sequences: Sequence[tuple[int, ...]]) -> dict[tuple[int, ...], Tensor]:
        lengths = [len(ids) for ids in sequences]
        hidden = run_layers(self._frozen[1:], embed(self.model, sequences), lengths)
        return dict(zip(sequences, torch.split(hidden.cpu(), lengths), strict=True))

    def _packed_forward(self, sequences: Rows, reads: Rows) -> Tensor:
        layers, lengths = list(self.model.encoder.layer), [len(ids) for ids in sequences]
        if not self._remembered:
            return run_layers(layers, embed(self.model, sequences), lengths, reads)
        keys = [tuple(ids) for ids in sequences]
        unknown = [key for key in keys if key not in self._remembered]
        known = ChainMap(self._remembered, self._through_frozen(unknown) if unknown else {})
        hidden = torch.cat([known[key] for key in keys]).to(self.model.device)
        return run_layers(layers[len(self._frozen) - 1 :], hidden, lengths, reads)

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
