"""Baselines that give one answer to everything."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from unified_factuality.errors import UserError
from unified_factuality.models.protocol import Context
from unified_factuality.models.saved import read_state
from unified_factuality.schema.predictions import Prediction, TaskName
from unified_factuality.schema.records import Document


class AllFactual:
    """Everything happened: +3."""

    tasks: tuple[TaskName, ...] = ("mention", "document")

    def __init__(self) -> None:
        self._of_documents = False
        self._answer: dict[str, Any] = {"score": 3.0}

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        self._of_documents = context.task == "document"

    def predict(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        for document in documents:
            for part in (document,) if self._of_documents else document.mentions:
                yield Prediction(part.id, **self._answer)

    def save(self, folder: Path) -> None:
        (folder / "answer.json").write_text(json.dumps([self._of_documents, self._answer]))

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls()
        model._of_documents, model._answer = read_state(folder / "answer.json", tuple[bool, dict[str, Any]])
        return model


class Majority(AllFactual):
    """The commonest class of the training data; for a corpus without classes, the commonest score."""

    tasks = ("mention", "document", "inference")

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        super().fit(train, validation, context)
        parts = train if self._of_documents else [mention for document in train for mention in document.mentions]
        for field in ("inference_label",) if context.task == "inference" else ("label", "score"):
            if counts := Counter(value for part in parts if (value := getattr(part, field)) is not None):
                self._answer = {field.removeprefix("inference_"): max(sorted(counts), key=counts.__getitem__)}
                return
        raise UserError("majority needs training data with labels")
