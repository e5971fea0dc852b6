"""The three ways in which a model annotates documents that have no mentions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol, runtime_checkable

from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.models.mention.parsing import with_parses
from unified_factuality.models.mention.rules.model import RuleBased
from unified_factuality.models.protocol import Model
from unified_factuality.schema.labels import LABEL_SCORES, label_of
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Attribute, Document, Mention, Sentence, Span
from unified_factuality.schema.spans import token_spans, tokens_under

WEIGHT = "weight"


@runtime_checkable
class EventFinder(Protocol):
    def find_events(self, sentences: Sequence[Sentence]) -> Iterable[Sequence[tuple[Span, float]]]:
        """For each sentence, of which only `text` need be set, its events' spans and their scores on UW's scale."""


def found_by(model: EventFinder, documents: Sequence[Document]) -> Iterator[Document]:
    sentences = [sentence for document in documents for sentence in document.sentences]
    if isinstance(model, RuleBased):  # it parses in any case, so the output may as well have the parses
        sentences = with_parses(sentences)
    found = zip(sentences, model.find_events(sentences), strict=True)
    for document in documents:
        own = list(islice(found, len(document.sentences)))
        mentions = (
            _scored(_mention(document, index, sentence, span, offsets), score)
            for index, (sentence, events) in enumerate(own)
            for offsets in [token_spans(sentence)]
            for span, score in events
        )
        yield replace(document, sentences=tuple(sentence for sentence, _ in own), mentions=tuple(mentions))


def scored_by(model: Model, documents: Sequence[Document]) -> Iterator[Document]:
    """The rules find the events."""
    hidden = [
        replace(document, mentions=tuple(replace(m, score=None, label=None) for m in document.mentions))
        for document in found_by(RuleBased(), documents)
    ]
    answers = {prediction.id: prediction for prediction in model.predict(hidden)}
    for document in hidden:
        yield replace(document, mentions=tuple(_scored(m, _score(answers, m.id)) for m in document.mentions))


def judged_by(model: Model, documents: Sequence[Document]) -> Iterator[Document]:
    """The mentions are the sentences that decided, heaviest first."""
    for document in documents:
        if not document.sentences:
            raise UserError("there is no text to judge the event by", document.native_id.rpartition("-")[0])
        answers = {prediction.id: prediction for prediction in model.predict([document])}
        score = _score(answers, document.id)
        weights: dict[int, float] = defaultdict(float)
        for weight in answers[document.id].weights or ():
            weights[weight.sentence] += weight.weight
        mentions = (
            replace(
                _mention(document, index, sentence, Span(0, len(sentence.text)), ()),
                attributes=(Attribute(WEIGHT, f"{weight:.4f}"),),
            )
            for index, weight in sorted(weights.items(), key=lambda pair: -pair[1])
            for sentence in [document.sentences[index]]
            if weight > 0
        )
        yield replace(document, mentions=tuple(mentions), score=score, label=label_of(score))


def _mention(document: Document, index: int, sentence: Sentence, span: Span, offsets: Sequence[Span]) -> Mention:
    name, text = f"{document.id}/{index}-{span.start}-{span.end}", sentence.text[span.start : span.end]
    return Mention(name, index, (span,), tokens_under([span], offsets), text)


def _scored(mention: Mention, score: float) -> Mention:
    score = _on_scale(score, mention.id)
    return replace(mention, score=score, label=label_of(score))


def _on_scale(score: float, name: str) -> float:
    if not math.isfinite(score):
        raise UserError(f"the model's score for {name} is {score}")
    return round(min(3.0, max(-3.0, float(score))), 2) + 0.0


def _score(answers: dict[str, Prediction], name: str) -> float:
    answer = answers.get(name, Prediction(name))
    if answer.score is not None:
        return _on_scale(answer.score, name)
    for label, score in LABEL_SCORES.items():
        if label == answer.label:
            return score
    raise UserError(f"the model gave no score or class for {name}")
