"""What the harness asks of a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from unified_factuality.schema.predictions import Prediction, TaskName
from unified_factuality.schema.records import Document


@dataclass(frozen=True)
class Context:
    """What a model is fitted for. `workdir` is its own, and outlives a kill: the place for checkpoints."""

    task: TaskName
    seed: int
    workdir: Path
    end_to_end: bool = False


class Model(Protocol):
    """The constructor's keyword arguments, each with a JSON value as its default, are the model's settings.

    Only `fit` and `predict` are required. docs/benchmark.md lists the optional attributes, such as `tasks`.
    """

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        """Learn from `train`; choose epochs and settings on `validation`, which may be empty."""

    def predict(self, documents: Sequence[Document]) -> Iterable[Prediction]:
        """Answer the fitted task for documents whose answers are hidden."""

    def save(self, folder: Path) -> None:
        """Write all that `load` needs into an existing folder. No pickles: users share these folders."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """A model that answers as the saved one did."""
