"""The encoder and the network together: one pass over a batch's sentences serves both tasks."""

from collections.abc import Collection, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from unified_factuality.models.document.sdin.examples import Example, Group
from unified_factuality.models.document.sdin.network import Layout, Network, Output
from unified_factuality.models.neural.text_encoder import TextEncoder
from unified_factuality.models.neural.tokens import runs_of

BOTH = ("inference", "document")
_MENTIONS_PREDICTING = 256  # in one pass


class Joint(nn.Module):
    def __init__(self, encoder: TextEncoder, layers: int = 2, without: Collection[str] = ()) -> None:
        super().__init__()
        self.encoder = encoder
        self.network = Network(encoder.width, layers, without)

    def forward(self, groups: Sequence[Group]) -> Output:
        rows: dict[tuple[int, ...], int] = {}  # a sentence with several triggers is encoded once
        order = [rows.setdefault(sequence, len(rows)) for group in groups for sequence in group.sequences]
        vectors = self.encoder.first(list(rows))  # section 4.1
        return self.above_encoder(F.embedding(torch.tensor(order, device=vectors.device), vectors), groups)

    def above_encoder(self, vectors: Tensor, groups: Sequence[Group]) -> Output:
        layout = Layout.of([[mention.label for mention in group.mentions] for group in groups], vectors.device)
        # Under 1% of the arithmetic, and bf16 would round away the small differences between the mentions' gates.
        with torch.autocast(vectors.device.type, enabled=False):
            output: Output = self.network(vectors.to(self.network.document_head.weight.dtype), layout)
        return output

    def loss(self, batch: Sequence[Example], tasks: Collection[str] = BOTH) -> Tensor:
        return self.loss_of(self.forward([example.group for example in batch]), batch, tasks)

    def loss_of(self, output: Output, batch: Sequence[Example], tasks: Collection[str] = BOTH) -> Tensor:
        device, sizes = output.votes.device, [len(example.group.mentions) for example in batch]
        losses = {}
        targets = [e.inferences.get(i, -1) for e, size in zip(batch, sizes, strict=True) for i in range(size)]
        losses["inference"] = F.cross_entropy(output.inference, torch.tensor(targets, device=device), ignore_index=-1)
        logits = torch.stack([self.network.document(votes) for votes in torch.split(output.votes, sizes)])
        losses["document"] = F.cross_entropy(logits, torch.tensor([e.document for e in batch], device=device))
        return torch.stack([losses[task] for task in tasks]).sum()  # (18) to (20)

    def outputs(self, documents: Sequence[Group], most: int) -> Iterator[Output]:
        """For each document, a row for each of its mentions, however many. Every document must have one."""
        groups = [group for document in documents for group in document.cut(most)]
        runs = runs_of((len(group.mentions) for group in groups), _MENTIONS_PREDICTING)
        columns = zip(*(self.forward(groups[run]) for run in runs), strict=True)
        sizes = [len(document.mentions) for document in documents]
        return (Output(*parts) for parts in zip(*(torch.split(torch.cat(c), sizes) for c in columns), strict=True))
