"""`doc-encoder`: a fine-tuned encoder over the document's text, with no sentence labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from unified_factuality.models.document.training import default_encoder, document_f1, labelled
from unified_factuality.models.neural import trainer
from unified_factuality.models.neural.hardware import predicting, seeded
from unified_factuality.models.neural.loading import load_encoder, load_heads, save_network
from unified_factuality.models.protocol import Context
from unified_factuality.models.saved import read_state
from unified_factuality.schema.labels import LABELS, Label
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Document
from unified_factuality.text.fingerprints import short_hash

FILE = "end_to_end.json"
_CHARACTERS = 16  # read for each token that fits: several times what real text needs


class Classifier(nn.Module):
    def __init__(self, encoder: str | Path) -> None:
        super().__init__()
        self.encoder = load_encoder(encoder)
        self.head = nn.Linear(self.encoder.width, len(LABELS))

    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        logits: Tensor = self.head(self.encoder.first(sequences))
        return logits

    def loss(self, batch: Sequence[tuple[list[int], int]]) -> Tensor:
        logits = self.forward([ids for ids, _ in batch])
        return nn.functional.cross_entropy(logits, torch.tensor([label for _, label in batch], device=logits.device))

    def labels(self, sequences: Sequence[Sequence[int]]) -> list[Label]:
        return [LABELS[index] for index in self.forward(sequences).argmax(1).tolist()]


class DocEncoder:
    """Reads the event, then as much of the document as the encoder takes."""

    tasks = ("document",)

    def __init__(self, encoder: str = "", epochs: int = 5, lr: float = 2e-5, batch_size: int = 8) -> None:
        trainer.check_setting("batch_size", batch_size, 1)
        self._recipe = trainer.Recipe(epochs, lr, "linear", warmup=0.1, weight_decay=0.01, clip=1.0)
        self._encoder, self._batch_size = encoder, batch_size
        self.details: dict[str, Any] = {}

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        with seeded(context.seed):
            self._fit(*labelled(train, validation), context)

    def _fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        name = self._encoder or default_encoder(train)
        self._end_to_end, self._classifier = context.end_to_end, Classifier(name)
        examples = list(zip(self._sequences(train), [LABELS.index(d.label) for d in train], strict=True))
        held_out = self._sequences(validation)
        outcome = trainer.train(
            self._classifier,
            self._recipe,
            lambda chance: trainer.shuffled_batches(examples, self._batch_size, chance),
            self._classifier.loss,
            (lambda: document_f1(validation, self._classifier.labels(held_out))) if validation else None,
            context,
            "doc-encoder",
            short_hash(repr((examples, held_out, [d.label for d in validation], self._batch_size))),
        )
        self.details = {"encoder": name, "epoch": outcome.epoch, "validation_scores": outcome.scores}

    def predict(self, documents: Sequence[Document]) -> list[Prediction]:
        with predicting(self._classifier):
            labels = self._classifier.labels(self._sequences(documents))
        return [Prediction(document.id, label=label) for document, label in zip(documents, labels, strict=True)]

    def save(self, folder: Path) -> None:
        save_network(self._classifier, self._classifier.encoder, folder)
        (folder / FILE).write_text("true" if self._end_to_end else "false")

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls()
        model._end_to_end, model._classifier = read_state(folder / FILE, bool), Classifier(folder)
        load_heads(model._classifier, folder)
        return model

    def _sequences(self, documents: Sequence[Document]) -> list[list[int]]:
        encoder = self._classifier.encoder
        events = encoder.tokenise([self._event(document) for document in documents])
        texts = encoder.tokenise(
            [" ".join(s.text for s in d.sentences)[: _CHARACTERS * encoder.room] for d in documents]
        )
        heads = ([*event.ids[: encoder.room // 4], *encoder.suffix] if event.ids else [] for event in events)
        return [encoder.wrap([*head, *text.ids][: encoder.room]) for head, text in zip(heads, texts, strict=True)]

    def _event(self, document: Document) -> str:
        """The stated event, else the first trigger where mentions are given."""
        return document.event or ("" if self._end_to_end or not document.mentions else document.mentions[0].text)
