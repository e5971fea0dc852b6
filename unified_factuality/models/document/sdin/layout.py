"""Who is whose premise in a batch, and the premises' features of section 4.2."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional as F

from unified_factuality.schema.labels import INFERENCES, LABELS, Label, inference_of

_TABLE_1 = [[INFERENCES.index(inference_of(premise, hypothesis)) for premise in LABELS] for hypothesis in LABELS]


@dataclass(frozen=True)
class Layout:
    """M mentions in groups of at most N. Row i lists the group of mention i, itself included, then padding."""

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
        peers = first[:, None] + slots * is_peer
        is_premise = is_peer & (peers != torch.arange(len(labels))[:, None])
        inference = torch.tensor(_TABLE_1)[labels[:, None], labels[peers]]
        counts = (F.one_hot(inference, len(INFERENCES)) * is_premise[..., None]).sum(1)
        features = torch.stack([inference, counts.gather(1, inference)], dim=-1)
        return cls(*(tensor.to(device) for tensor in (labels, peers, is_peer, is_premise, features)))

    def spread(self, vectors: Tensor) -> Tensor:
        """[M, d] to [M, N, d]. Unlike indexing, an embedding look-up has a deterministic backward pass."""
        return F.embedding(self.peers, vectors)
