"""`nli`: its settings, how it weighs a document's claims, and what it learns from training documents."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import msgspec

from unified_factuality import progress
from unified_factuality.errors import UserError
from unified_factuality.models.document.nli.reading import Claim, Entails, Reading, read
from unified_factuality.models.neural.inference import folder_identity
from unified_factuality.models.protocol import Context
from unified_factuality.models.raw_text import SentenceModel, load_named
from unified_factuality.models.saved import read_state
from unified_factuality.schema.labels import LABELS, Label
from unified_factuality.schema.predictions import Prediction, Weight
from unified_factuality.schema.records import Document
from unified_factuality.text.fingerprints import short_hash
from unified_factuality.text.languages import base_language

FILE = "nli.json"
ENGLISH = "FacebookAI/roberta-large-mnli"
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
_ENGLISH_REVISION = "2a8f12d27941090092df78e4ba6f0928eb5eac98"

_DOCUMENTS_AT_ONCE = 16
_MOST_REMEMBERED = 50_000
_FEWEST_TO_LEARN_FROM = 30
_SPEAKS_OF_IT = 0.15  # the least weight of all claims together
_OVERRULED = 0.85  # the share of a guess that a later definite claim takes away

# Readings by all that they depend on, so that the folds and seeds of a run read each document once.
_remembered: dict[str, Reading] = {}


class Learnt(msgspec.Struct, frozen=True):
    """A logistic regression: for each class, a weight for each feature and then a bias."""

    classes: list[Label]
    weights: list[list[float]]


class Fitted(msgspec.Struct, frozen=True):
    nli: str
    sentence_model: str
    sentences: int
    learnt: Learnt | None = None


class Nli:
    """`nli` names the entailment model and `sentence_model` the one that scores mentions. See docs/nli.md."""

    tasks = ("document",)

    def __init__(self, nli: str = "", sentence_model: str = "", sentences: int = 6, learn_from: int = 2000) -> None:
        if sentences < 1 or learn_from < 0:
            raise UserError("the setting sentences must be at least 1, and learn_from at least 0")
        self._fitted, self._learn_from = Fitted(nli, sentence_model, sentences), learn_from
        self.details: dict[str, Any] = {}
        self.note = ""

    @classmethod
    def reading_with(cls, sentence_model: SentenceModel, nli: str) -> Self:
        model = cls(nli)
        model._sentence_model = sentence_model
        return model

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        """Keeps what it learns only if that does better on validation, or without one on a fifth of `train`."""
        self._fitted = msgspec.structs.replace(self._fitted, learnt=None)
        chance = random.Random(context.seed)
        train = [document for document in train if document.label]
        train = chance.sample(train, min(len(train), self._learn_from))
        validation = [document for document in validation if document.label]
        if not validation:
            train, validation = train[len(train) // 5 :], train[: len(train) // 5]
        self.details = {"learnt": False}
        if len(train) < _FEWEST_TO_LEARN_FROM or len({document.label for document in train}) < 2:
            return
        from unified_factuality.models.document.training import document_f1

        features, held_out = [_features(reading) for reading in self._read(train)], list(self._read(validation))

        def merit(learnt: Learnt | None) -> float:
            labels = [_label(reading, learnt) for reading in held_out]
            return document_f1(validation, labels) + document_f1(validation, labels, "macro")

        candidates = [None, *_regressions(features, [document.label for document in train])]
        self._fitted = msgspec.structs.replace(self._fitted, learnt=max(candidates, key=merit))
        self.details = {"learnt": self._fitted.learnt is not None}

    def predict(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        for document, reading in zip(documents, self._read(documents), strict=True):
            label = _label(reading, self._fitted.learnt)
            yield Prediction(document.id, label=label, weights=_weights(reading, label))

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self._fitted))

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = cls()
        model._fitted = read_state(folder / FILE, Fitted)
        return model

    @cached_property
    def _sentence_model(self) -> SentenceModel:
        return SentenceModel(load_named(self._fitted.sentence_model) if self._fitted.sentence_model else None)

    def _read(self, documents: Sequence[Document]) -> Iterator[Reading]:
        nli = self._fitted.nli
        from_text = [document for document in documents if not _is_annotated(document)]
        if not nli and (other := [d.language for d in from_text if base_language(d.language) != "en"]):
            hint = f"Name one that does, such as --nli {MULTILINGUAL} (with uf-bench: --set nli=NAME)."
            raise UserError(f"the default entailment model reads English, not {other[0]}", hint=hint)
        if len(from_text) < len(documents):
            self.note = "No event is stated, so it weighs the annotated mentions' labels and reads no text."
        version = folder_identity(Path(nli).expanduser()) if nli and Path(nli).expanduser().is_dir() else ""
        with progress.bar("reading", len(documents)) as advance:
            for start in range(0, len(documents), _DOCUMENTS_AT_ONCE):
                batch = documents[start : start + _DOCUMENTS_AT_ONCE]
                readings = self._from_text([document for document in batch if not _is_annotated(document)], version)
                yield from (_from_mentions(d) if _is_annotated(d) else next(readings) for d in batch)
                advance(len(batch))

    def _from_text(self, documents: Sequence[Document], version: str) -> Iterator[Reading]:
        if not documents:
            return iter(())
        models = (self._fitted.nli, version, self._sentence_model.identity, self._fitted.sentences)
        keys = [short_hash(repr((models, d.language, d.event, [s.text for s in d.sentences]))) for d in documents]
        known = {key: _remembered[key] for key in keys if key in _remembered}
        if new := {key: document for key, document in zip(keys, documents, strict=True) if key not in known}:
            entails = _entailment(self._fitted.nli, version)
            readings = read(list(new.values()), entails, self._sentence_model, self._fitted.sentences)
            known |= dict(zip(new, readings, strict=True))
            if len(_remembered) < _MOST_REMEMBERED:
                _remembered.update(known)
        return (known[key] for key in keys)


@lru_cache(maxsize=1)
def _entailment(name: str, version: str) -> Entails:
    """`version` tells the cache when a folder has changed."""
    try:
        from unified_factuality.models.document.nli.entailment import Entailment
    except ImportError as error:
        hint = 'In the checkout, run: pip install ".[bench]"'
        raise UserError(f"cannot load the entailment model: {error}", hint=hint) from error
    return Entailment(name) if name else Entailment(ENGLISH, _ENGLISH_REVISION)


def _is_annotated(document: Document) -> bool:
    """As in DLEF 1.0, where the event is not stated but its mentions are given with their labels."""
    return not document.event and any(mention.label for mention in document.mentions)


def _from_mentions(document: Document) -> Reading:
    claims = []
    for mention in sorted(document.mentions, key=lambda mention: mention.sentence):
        if mention.label == "Uu":
            claims.append(Claim(mention.sentence, question=1.0, mention=mention.id))
        elif mention.label:
            support, denial = (1.0, 0.0) if mention.label.endswith("+") else (0.0, 1.5)
            guess = 1.0 if mention.label.startswith("PS") else 0.0
            claims.append(Claim(mention.sentence, support, denial, guess, mention=mention.id))
    return Reading(claims)


def _votes(reading: Reading) -> list[dict[Label, float]]:
    """Each claim's weight for each class. A guess loses most of its weight to a definite claim that follows it.

    A definite claim settles less if the guessing goes on after it.
    """
    votes: list[dict[Label, float]] = []
    later, settles = 0.0, 1.0
    for claim in reversed(reading.claims):
        weight = claim.support + claim.denial
        needed = 1.8 if claim.is_headline else 0.9  # to overrule it in full: a headline knows the whole story
        kept = claim.guess * (1 - _OVERRULED * min(later / needed, 1.0) ** 2)
        votes.append(
            {
                "CT+": claim.support * (1 - claim.guess),
                "PS+": claim.support * kept,
                "CT-": claim.denial * (1 - claim.guess),
                "PS-": claim.denial * kept,
                "Uu": claim.question,
            }
        )
        if claim.guess < 0.5:
            later = max(later, settles * max(claim.support, claim.denial) * (1 - claim.guess))
        elif weight > 2 * _SPEAKS_OF_IT:
            settles = 0.5
    return votes[::-1]


def _totals(reading: Reading) -> dict[Label, float]:
    votes = _votes(reading)
    return {label: sum(vote[label] for vote in votes) for label in LABELS}


def _by_rule(reading: Reading) -> Label:
    total = _totals(reading)
    positive, negative = total["CT+"] + total["PS+"], total["CT-"] + total["PS-"]
    if total["Uu"] > 3 * (positive + negative):
        return "Uu"
    if positive + negative < _SPEAKS_OF_IT and reading.passage.support < 0.3:
        return "Uu"
    # The passage has a say in the polarity, as far as its own sentences are definite.
    own = [pair for pair in zip(reading.claims, _votes(reading), strict=True) if pair[0].sentence in reading.in_passage]
    before = sum(claim.support + claim.denial + claim.question for claim, _ in own)
    standing = sum(vote["CT+"] + vote["CT-"] + vote["PS+"] / 2 for _, vote in own) / before if before else 1.0
    passage_denial = reading.passage.denial if negative > _SPEAKS_OF_IT / 2 else reading.passage.denial / 2
    in_favour = total["CT+"] + 0.8 * total["PS+"] + standing * reading.passage.support
    if negative + passage_denial > in_favour + _SPEAKS_OF_IT / 2:
        return "PS-" if total["PS-"] > total["CT-"] else "CT-"
    return "PS+" if total["PS+"] > total["CT+"] + _SPEAKS_OF_IT / 2 else "CT+"


def _features(reading: Reading) -> list[float]:
    total, votes, ruled = _totals(reading), _votes(reading), _by_rule(reading)
    first = next((claim for claim in reading.claims if claim.support + claim.denial > _SPEAKS_OF_IT), Claim(0))
    features = [reading.passage.support, reading.passage.denial, first.support, first.denial, first.guess]
    features.append(math.log1p(sum(claim.support * claim.guess for claim in reading.claims)))
    for label in LABELS:
        share = total[label] / (sum(total.values()) + _SPEAKS_OF_IT)
        strongest = max((vote[label] for vote in votes), default=0.0)
        features += [1.0 if label == ruled else 0.0, share, math.log1p(total[label]), strongest]
    return features


def _regressions(features: list[list[float]], labels: Sequence[Label | None]) -> Iterator[Learnt]:
    """With rare classes weighed up not at all, and by the root of their rarity."""
    from sklearn.linear_model import LogisticRegression

    for power in (0.0, 0.5):
        class_weight = {label: (len(labels) / labels.count(label)) ** power for label in set(labels)}
        regression = LogisticRegression(class_weight=class_weight, max_iter=1000).fit(features, labels)
        weights = [
            [*row, bias] for row, bias in zip(regression.coef_.tolist(), regression.intercept_.tolist(), strict=True)
        ]
        if len(weights) == 1:  # of two classes, only the second has weights
            weights.insert(0, [0.0] * len(weights[0]))
        yield Learnt(regression.classes_.tolist(), weights)


def _label(reading: Reading, learnt: Learnt | None) -> Label:
    """Uu is still given by the rule if training never showed it."""
    ruled = _by_rule(reading)
    if learnt is None or (ruled == "Uu" and ruled not in learnt.classes):
        return ruled
    features = [*_features(reading), 1.0]
    logits = [sum(weight * value for weight, value in zip(row, features, strict=True)) for row in learnt.weights]
    return learnt.classes[logits.index(max(logits))]


def _weights(reading: Reading, label: Label) -> tuple[Weight, ...]:
    """The sentences that speak for the verdict, or failing those all that speak of the event. The weights sum to 1."""
    speaking = []
    for claim, vote in zip(reading.claims, _votes(reading), strict=True):
        own = max(vote, key=vote.__getitem__)
        if vote[own] >= _SPEAKS_OF_IT / 2:
            speaking.append(Weight(claim.sentence, vote[own], claim.mention, own))
    deciding = [weight for weight in speaking if weight.label == label]
    if not deciding and label != "Uu":
        deciding = speaking
    total = sum(weight.weight for weight in deciding)
    return tuple(msgspec.structs.replace(weight, weight=round(weight.weight / total, 4)) for weight in deciding)
