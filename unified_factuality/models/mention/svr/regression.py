"""A linear support vector regression over named binary features, tuned on validation."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVR

from unified_factuality.errors import UserError
from unified_factuality.models.mention.parsing import Parse, parsed_mentions
from unified_factuality.models.protocol import Context
from unified_factuality.models.saved import read_state
from unified_factuality.progress import bar
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Document, Mention

_FILE = "svr.json"
_GRID = tuple(product((0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0), (0.0, 0.1, 0.3)))  # C, epsilon
_UNTUNED = ((0.1, 0.1),)


class _State(msgspec.Struct):
    settings: dict[str, Any] = {}
    chosen: dict[str, float] = {}
    intercept: float = 0.0
    weights: dict[str, float] = {}


class Regression(ABC):
    """A linear SVR as a model of the task `mention`. Subclasses give the features."""

    tasks = ("mention",)
    languages = ("en",)

    def __init__(self) -> None:
        self._state = _State()

    @abstractmethod
    def features(self, parse: Parse, tokens: Sequence[int]) -> Iterable[Iterable[str]]:
        """The features of each of these tokens."""

    @property
    def details(self) -> dict[str, float]:
        return self._state.chosen

    def _examples(self, documents: Sequence[Document]) -> Iterator[tuple[Mention, dict[str, int]]]:
        for parse, mentions in parsed_mentions(documents):
            features = self.features(parse, [parse.head_of(mention) for mention in mentions])
            yield from zip(mentions, (dict.fromkeys(names, 1) for names in features), strict=True)

    def _rated(self, documents: Sequence[Document]) -> tuple[list[dict[str, int]], NDArray[np.float64]]:
        rated = [(mention.score, row) for mention, row in self._examples(documents) if mention.score is not None]
        return [row for _, row in rated], np.array([score for score, _ in rated], dtype=float)

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        (rows, scores), (held_rows, held_scores) = self._rated(train), self._rated(validation)
        if not rows:
            raise UserError("the training data has no mention with a score")
        vectoriser = DictVectorizer()
        matrix = vectoriser.fit_transform(rows)
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)  # for liblinear
        held = vectoriser.transform(held_rows) if held_rows else None
        centre = float(np.median(scores))  # liblinear shrinks the intercept too, so let it shrink towards this
        fits = []
        grid = _GRID if held_rows else _UNTUNED
        with bar("Fitting", len(grid)) as advance, warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # validation judges a fit, converged or not
            for c, epsilon in grid:
                svr = LinearSVR(C=c, epsilon=epsilon, max_iter=300, tol=1e-3, random_state=context.seed % 2**32)
                svr.fit(matrix, scores - centre)
                fits.append((_loss(svr.predict(held) + centre, held_scores) if held_rows else 0.0, svr))
                advance(1)
        best = min(fits, key=lambda fit: fit[0])[1]
        weights = {name: float(w) for name, w in zip(vectoriser.feature_names_, best.coef_, strict=True) if w}
        chosen = {"C": best.C, "epsilon": best.epsilon}
        self._state = _State(self._state.settings, chosen, centre + float(best.intercept_[0]), weights)

    def predict(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        for mention, row in self._examples(documents):
            score = self._state.intercept + sum(self._state.weights.get(name, 0.0) for name in row)
            yield Prediction(mention.id, round(min(3.0, max(-3.0, score)), 3))

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(msgspec.json.encode(self._state))

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = read_state(folder / _FILE, _State)
        model = cls(**state.settings)
        model._state = state
        return model


def _loss(predicted: NDArray[np.float64], gold: NDArray[np.float64]) -> float:
    """MAE minus Pearson's r. On the news corpora MAE alone would choose a constant."""
    predicted = predicted.clip(-3, 3)
    r = np.corrcoef(predicted, gold)[0, 1] if min(predicted.std(), gold.std()) > 1e-9 else 0.0
    return float(np.abs(predicted - gold).mean() - r)
