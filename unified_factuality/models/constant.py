"""Baselines that give one answer to everything."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mode
from typing import Any, Self

from unified_factuality.errors import UserError
from unified_factuality.models.protocol import Context
from unified_factuality.models.saved import read_state
from unified_factuality.schema.predictions import Prediction, TaskName
from unified_factuality.schema.records import Document
from unified_factuality.tasks import TASKS


class AllFactual:
    """Everything happened: +3."""

    tasks: tuple[TaskName, ...] = ("mention", "document")

    def __init__(self) -> None:
        self._of_documents = False
        self._answer: dict[str, Any] = {"score": 3.0}

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        self._of_documents = TASKS[context.task].unit == "document"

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
        task = TASKS[context.task]
        items = [item for document in train for item in task.items(document)]
        if labelled := [task.gold_class(item) for item in items if item.label]:
            self._answer = {"label": mode(sorted(labelled))}
        elif items:
            self._answer = {"score": mode(sorted(item.score or 0 for item in items))}
        else:
            raise UserError("majority needs training data with labels")
