"""Equations 1 to 20, for all the hypotheses of a batch at once. M mentions, N to a group, d units."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from unified_factuality.schema.labels import INFERENCES, LABELS, Label, inference_of

ABLATIONS = ("EH", "MS", "ER", "GM", "IA", "JT")
_TABLE_1 = [[INFERENCES.index(inference_of(premise, hypothesis)) for premise in LABELS] for hypothesis in LABELS]


@dataclass(frozen=True)
class Layout:
    """Who is whose premise in a batch. Row i lists the group of mention i, itself included, then padding."""

    labels: Tensor  # [M]
    peers: Tensor  # [M, N], indices of mentions
    is_peer: Tensor  # [M, N]
    is_premise: Tensor  # [M, N]
    features: Tensor  # [M, N, 2]: the premise's inference label, and how many premises share it

    @classmethod
    def of(cls, groups: Sequence[Sequence[Label]], device: torch.device | None = None) -> Self:
        """From sentence labels alone. A stored `inference_label` would give the document's label away."""
        labels = torch.tensor([LABELS.index(label) for group in groups for label in group])
        sizes = torch.tensor([len(group) for group in groups])
        first = (sizes.cumsum(0) - sizes).repeat_interleave(sizes)
        slots = torch.arange(int(sizes.max()))
        is_peer = slots < sizes.repeat_interleave(sizes)[:, None]
        peers = first[:, None] + torch.where(is_peer, slots, 0)
        is_premise = is_peer & (peers != torch.arange(len(labels))[:, None])
        inference = torch.tensor(_TABLE_1)[labels[:, None], labels[peers]]
        counts = F.one_hot(inference, len(INFERENCES)).masked_fill(~is_premise[..., None], 0).sum(1)
        features = torch.stack([inference, counts.gather(1, inference)], dim=-1)
        return cls(*(tensor.to(device) for tensor in (labels, peers, is_peer, is_premise, features)))

    def spread(self, vectors: Tensor) -> Tensor:
        """[M, d] to [M, N, d]. Unlike indexing, an embedding look-up has a deterministic backward pass."""
        return F.embedding(self.peers, vectors)


def _dot(rows: Tensor, query: Tensor) -> Tensor:
    """[M, N, d] and [M, d] to [M, N]."""
    return torch.einsum("mnd,md->mn", rows, query)


def _mix(weights: Tensor, rows: Tensor) -> Tensor:
    """[M, N] and [M, N, d] to [M, d]."""
    return torch.einsum("mn,mnd->md", weights.to(rows.dtype), rows)


def _softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """All zero where a row is all masked, so that a lone mention's hub is the zero vector."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1).masked_fill(~mask, 0)


class Interaction(nn.Module):
    """Section 4.2: each mention as the hypothesis, the others of its group as premises."""

    def __init__(self, d: int, layers: int, without: Collection[str]) -> None:
        super().__init__()
        self.layers, self.without = 0 if "MS" in without else layers, without
        self.feature = nn.Linear(2, d)
        self.w1 = nn.Linear(2 * d, d)
        self.w2 = nn.Linear(d, d, bias=False)
        self.u = nn.Parameter(torch.zeros(d))
        self.balance = nn.Parameter(torch.full((d,), 0.5))  # lambda
        self.w3 = nn.Linear(4 * d, d)
        # The scores of equation 2 are unscaled sums of d terms: the default would start the softmax saturated.
        nn.init.normal_(self.w2.weight, std=1 / d)

    def forward(self, s: Tensor, layout: Layout) -> Tensor:
        premise = layout.is_premise
        query = self.w2(s) + self.u  # (E W2) s + E u = E (W2 s + u)

        def biaffine(ends: Tensor) -> Tensor:
            return _mix(_softmax(_dot(ends, query), premise), ends)  # (2), (3)

        if "EH" in self.without:
            ends = layout.spread(s)
            hub = _mix(premise, ends)
        else:
            ends = self._end_nodes(s, layout)
            hub = biaffine(ends)
        share = premise.to(s.dtype) / premise.sum(1, keepdim=True).clamp(min=1)
        for _ in range(self.layers):
            gate = _dot(ends, hub).sigmoid()[..., None]  # (4)
            ends = gate * ends + (1 - gate) * hub[:, None]  # (5)
            hub = self.balance * biaffine(ends) + (1 - self.balance) * _mix(share, ends)  # (6), (7)
        if "ER" in self.without:
            return hub
        return torch.tanh(self.w3(torch.cat([s, hub, s * hub, (s - hub).abs()], dim=-1)))  # (8), (9)

    def _end_nodes(self, s: Tensor, layout: Layout) -> Tensor:
        """(1), with W1 applied to each half apart, so that no pair of mentions costs a d x d product."""
        for_sentence, for_feature = self.w1.weight.chunk(2, dim=1)
        own = s @ for_sentence.T + for_feature @ self.feature.bias + self.w1.bias  # [M, d]
        return layout.spread(own) + layout.features.to(s.dtype) @ (for_feature @ self.feature.weight).T


class Aggregation(nn.Module):
    """Section 4.3 up to equation 14. Returns the rows of H [M, d] and each mention's mean gate [M]."""

    def __init__(self, d: int, without: Collection[str]) -> None:
        super().__init__()
        self.without = without
        self.values = nn.Embedding(len(LABELS), d)
        self.w4 = nn.Linear(d, d)
        self.w5 = nn.Linear(3 * d, d)
        self.qkv = nn.Linear(d, 3 * d, bias=False)

    def forward(self, s: Tensor, r: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        gate = torch.ones_like(r) if "GM" in self.without else torch.tanh(self.w4(r)).sigmoid()  # (10)
        h = self.w5(torch.cat([gate * s, gate * self.values(layout.labels), gate * r], dim=-1))  # (11), (12)
        if "IA" not in self.without:
            q, k, v = self.qkv(h).chunk(3, dim=-1)  # (14)
            attention = _softmax(_dot(layout.spread(k), q) / math.sqrt(q.shape[-1]), layout.is_peer)
            h = _mix(attention, layout.spread(v))  # (13)
        return h, gate.mean(-1)


class Output(NamedTuple):
    """A row for each mention."""

    inference: Tensor  # [M, 4], the logits of equation 16
    votes: Tensor  # [M, 5], for `Network.document`
    gates: Tensor  # [M], Figure 3's scores before they are normalised


class Network(nn.Module):
    """Everything above the encoder."""

    def __init__(self, d: int, layers: int = 2, without: Collection[str] = ()) -> None:
        super().__init__()
        self.without = without
        self.interaction = Interaction(d, layers, without)
        self.aggregation = Aggregation(d, without)
        self.inference_head = nn.Linear(d, len(INFERENCES))
        self.document_head = nn.Linear(d, len(LABELS))

    def forward(self, s: Tensor, layout: Layout) -> Output:
        """`s` [M, d] holds the [CLS] vector of each mention's sentence."""
        r = self.interaction(s, layout)
        h, gates = self.aggregation(s, r, layout)
        return Output(self.inference_head(r), h @ self.document_head.weight.T, gates)

    def document(self, votes: Tensor) -> Tensor:
        """(15), (17) from the votes of one document's mentions [n, 5].

        The head is linear, so it can come before the mean; a huge document can then pass through in pieces.
        """
        return votes.sum(0) / (1 if "IA" in self.without else len(votes)) + self.document_head.bias
