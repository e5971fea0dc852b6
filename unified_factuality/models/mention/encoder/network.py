"""The encoder with two outputs for each word and head: a score, and whether the word is an event."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional

from unified_factuality.models.mention.encoder.windows import Window
from unified_factuality.models.neural.text_encoder import TextEncoder

_LIMIT = 3.0
_FINDING_WEIGHT = 2.0


class Network(nn.Module):
    """A head is the sum of a shared linear map and its own, so a small corpus learns only how it differs."""

    def __init__(self, encoder: TextEncoder, heads: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.shared = nn.Parameter(torch.zeros(2, encoder.width))
        self.own = nn.Parameter(torch.zeros(heads, 2, encoder.width))
        self.bias = nn.Parameter(torch.zeros(heads, 2))

    def forward(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The mentions' scores, [mentions], and each word's score and event logit, [words, 2]. Nothing is clamped."""
        vectors = self.encoder([w.ids for w in windows], [w.reads for w in windows]).float()
        placed = list(zip(windows, accumulate((len(w.reads) for w in windows), initial=0), strict=False))
        heads, ends, words = (
            torch.tensor(indices, dtype=torch.long, device=vectors.device)
            for indices in (
                [w.head for w in windows for _ in w.reads],
                [base + end for w, base in placed for _, *both in w.mentions for end in both],
                [base + place for w, base in placed for _, place, _ in w.words],
            )
        )
        # Not a matrix product, which autocast would round to bf16's steps of 1/64 near 3.
        weights = (self.shared + self.own).index_select(0, heads)  # [reads, 2, width]
        outputs = (weights * vectors[:, None]).sum(-1) + self.bias.index_select(0, heads)
        return outputs[:, 0].index_select(0, ends).view(-1, 2).mean(1), outputs.index_select(0, words)

    def loss(self, windows: Sequence[Window], squared_below: float) -> Tensor:
        """Errors above `squared_below` cost their size, as in MAE."""
        scores, words = self.forward(windows)
        gold = scores.new_tensor([mention.score for w in windows for mention, _, _ in w.mentions])
        events = words.new_tensor([is_event for w in windows for _, _, is_event in w.words])
        # Going past the end of the scale is free where the answer is that end: the prediction is clamped to it.
        scores = torch.where((gold.abs() == _LIMIT) & (scores * gold.sign() > _LIMIT), gold, scores)
        scoring = functional.smooth_l1_loss(scores, gold, reduction="sum", beta=squared_below)
        finding = functional.binary_cross_entropy_with_logits(words[:, 1], events, reduction="sum")
        return scoring / max(len(gold), 1) + _FINDING_WEIGHT * finding / max(len(events), 1)


def on_scale(scores: Tensor) -> list[float]:
    return [round(score, 4) + 0.0 for score in scores.clamp(-_LIMIT, _LIMIT).tolist()]
