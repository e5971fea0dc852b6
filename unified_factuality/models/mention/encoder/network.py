"""The encoder with two outputs for each word and head: a score, and whether the word is an event."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Self

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from unified_factuality.models.mention.encoder.saving import Base, State
from unified_factuality.models.mention.encoder.scorer import LIMIT, Scorer
from unified_factuality.models.mention.encoder.windows import Item, Window
from unified_factuality.models.neural.loading import HEADS, load_encoder, load_heads, save_network
from unified_factuality.models.neural.text_encoder import TextEncoder

if TYPE_CHECKING:
    from unified_factuality.models.mention.encoder.adapter import Adapter

_FINDING_WEIGHT = 2.0


class Network(nn.Module):
    """A head is the sum of a shared linear map and its own, so a small corpus learns only how it differs.

    With a `base`, the encoder's own weights are those on the Hub, and all that it has learnt is in `adapter`.
    """

    def __init__(self, encoder: TextEncoder, heads: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.adapter: Adapter | None = None
        self.base: Base | None = None
        self.shared = nn.Parameter(torch.zeros(2, encoder.width))
        self.own = nn.Parameter(torch.zeros(heads, 2, encoder.width))
        self.bias = nn.Parameter(torch.zeros(heads, 2))

    @classmethod
    def load(cls, folder: Path, state: State) -> Self:
        if base := state.base:
            with base.downloading():
                encoder = load_encoder(base.name, base.layers, base.revision)
        else:
            encoder = load_encoder(folder)
        network = cls(encoder, len(state.heads))
        load_heads(network, folder)
        if base:
            network.encoder.freeze(base.frozen)
            with torch.random.fork_rng([]):  # peft draws first weights, and the caller's random state is its own
                network.add_adapter(base.rank, base).load(folder)
        return network

    def save(self, folder: Path) -> None:
        if self.adapter:
            self.adapter.save(folder)
            save_file({name: p.detach().cpu() for name, p in self.named_parameters(recurse=False)}, folder / HEADS)
        else:
            save_network(self, self.encoder, folder)

    def add_adapter(self, rank: int, base: Base | None) -> "Adapter":
        from unified_factuality.models.mention.encoder.adapter import Adapter  # peft is slow to import

        self.adapter, self.base = Adapter(self.encoder, rank, base.revision if base else None), base
        return self.adapter

    def merge(self) -> None:
        """Leaves a plain encoder that answers as before."""
        if self.adapter:
            self.adapter.merge()
        self.adapter, self.base = None, None

    def scorer(self) -> Scorer:
        weights, bias = (self.shared + self.own).detach().cpu(), self.bias.detach().cpu()
        return Scorer(self.encoder, weights.numpy(), bias.numpy())

    def forward(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The mentions' scores and the words' event logits. Nothing is clamped."""
        vectors = self.encoder([w.ids for w in windows], [w.reads for w in windows]).float()
        placed = list(zip(windows, accumulate((len(w.reads) for w in windows), initial=0), strict=False))
        heads, ends, words = (
            torch.tensor(indices, dtype=torch.long, device=vectors.device)
            for indices in (
                [w.head for w in windows for _ in w.reads],
                [offset + end for w, offset in placed for _, *both in w.mentions for end in both],
                [offset + place for w, offset in placed for _, place, _ in w.words],
            )
        )
        # Not a matrix product, which autocast would round to bf16's steps of 1/64 near 3.
        weights = (self.shared + self.own).index_select(0, heads)  # [reads, 2, width]
        outputs = (weights * vectors[:, None]).sum(-1) + self.bias.index_select(0, heads)
        return outputs[:, 0].index_select(0, ends).view(-1, 2).mean(1), outputs[:, 1].index_select(0, words)

    def loss(self, windows: Sequence[Window], items: Sequence[Item], squared_below: float) -> Tensor:
        """Errors above `squared_below` cost their size, as in MAE."""
        scores, logits = self.forward(windows)
        gold = scores.new_tensor([items[w.item].mentions[at].score for w in windows for at, _, _ in w.mentions])
        events = logits.new_tensor([is_event for w in windows for _, _, is_event in w.words])
        # Going past the end of the scale is free where the answer is that end: the prediction is clamped to it.
        scores = torch.where((gold.abs() == LIMIT) & (scores * gold.sign() > LIMIT), gold, scores)
        scoring = functional.smooth_l1_loss(scores, gold, reduction="sum", beta=squared_below)
        finding = functional.binary_cross_entropy_with_logits(logits, events, reduction="sum")
        return scoring / max(len(gold), 1) + _FINDING_WEIGHT * finding / max(len(events), 1)
