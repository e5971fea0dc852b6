"""Finds and scores the events of raw text with any model of the task `mention`, and loads models by name for that."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Protocol, runtime_checkable

from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.models import packaged
from unified_factuality.models.mention.parsing import with_parses
from unified_factuality.models.mention.rules.model import RuleBased
from unified_factuality.models.neural.inference import folder_identity
from unified_factuality.models.protocol import Model
from unified_factuality.models.registry import MODELS
from unified_factuality.models.saved import RECORD, Saved, load_model
from unified_factuality.schema.labels import LABEL_SCORES, label_of
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.schema.spans import token_spans, tokens_under
from unified_factuality.text.languages import base_language, language_of
from unified_factuality.text.pasted import Plain, plain

RULES = "rule-based"
_WITHOUT_DOWNLOAD = f"For English, --model {RULES} needs no download but spaCy's en_core_web_sm."


@runtime_checkable
class EventFinder(Protocol):
    def find_events(self, sentences: Sequence[Sentence]) -> Iterable[Sequence[tuple[Span, float]]]:
        """For each sentence, of which only `text` need be set, its events' spans and their scores on UW's scale."""


@runtime_checkable
class EventScorer(Protocol):
    def score_events(self, sentences: Sequence[Sentence], events: Sequence[Sequence[Span]]) -> Iterable[list[float]]:
        """For each sentence, the scores on UW's scale of the events that are given for it."""


@dataclass(frozen=True)
class NamedModel:
    """A model as the user named it. `languages` is empty where it reads any. The rules have no `saved` record."""

    name: str
    model: Model
    saved: Saved | None
    languages: tuple[str, ...]

    @property
    def task(self) -> str:
        return self.saved.task if self.saved else "mention"


def is_saved_model(name: str | PathLike[str]) -> bool:
    return (Path(name).expanduser() / RECORD).is_file()


def load_named(name: str | PathLike[str]) -> NamedModel:
    """A saved model's folder, else a packaged model or the rules, else a model on the Hub."""
    if isinstance(name, str) and not is_saved_model(name):
        if name in packaged.NAMES:
            return _load_packaged(packaged.folder_of(name))
        if name == RULES:
            return NamedModel(name, RuleBased(), None, RuleBased.languages)
        if "/" not in name and not Path(name).is_dir():
            hint = f"Choose from {', '.join(packaged.NAMES)} and {RULES}, or give a saved model's folder."
            if name in MODELS:
                hint = f"Train it first: uf-bench run {name} CONFIG --save DIR. Then give --model DIR."
            raise UserError(f"{name!r} is neither a trained model nor a folder", hint=hint)
    model, saved = load_model(Path(name).expanduser())
    return NamedModel(str(name), model, saved, tuple(getattr(model, "languages", None) or ()))


@cache
def _load_packaged(folder: Path) -> NamedModel:
    try:
        model, saved = load_model(folder)
    except UserError as error:
        hint = "\n".join(filter(None, [error.hint, _WITHOUT_DOWNLOAD]))
        raise UserError(error.cause, error.file, error.line, hint) from error
    return NamedModel(folder.name, model, saved, () if folder.name == "multilingual" else ("en",))


def check_language(languages: Sequence[str], document: Document, reader: str) -> None:
    if languages and document.sentences and base_language(document.language) not in languages:
        start = " ".join(document.sentences[0].text[:30].split())
        cause = f"{reader} reads {', '.join(languages)}, and the text {start!r} is in {document.language}"
        hint = f"Without --model, any language is read. If the guess is wrong, give --language {languages[0]}."
        raise UserError(cause, hint=hint)


def score_of(prediction: Prediction | None, name: str) -> float:
    """The score that a model gave to the item `name`, or that of the class that it gave."""
    if prediction and prediction.score is not None:
        return _on_scale(prediction.score, name)
    for label, score in LABEL_SCORES.items():
        if prediction and prediction.label == label:
            return score
    raise UserError(f"the model gave no score or class for {name}")


def _on_scale(score: float, name: str) -> float:
    if not math.isfinite(score):
        raise UserError(f"the model's score for {name} is {score}")
    return round(min(3.0, max(-3.0, float(score))), 2) + 0.0  # adding 0 turns -0.0 into 0.0


def mentions_at(document: Document, places: Iterable[tuple[int, Span]]) -> Iterator[Mention]:
    """A mention without a score for each sentence index and span. Their ids differ even where the spans do not."""
    seen: Counter[str] = Counter()
    offsets: dict[int, list[Span]] = {}
    for index, span in places:
        sentence, name = document.sentences[index], f"{document.id}/{index}-{span.start}-{span.end}"
        seen[name] += 1
        if seen[name] > 1:
            name += f"-{seen[name]}"
        if index not in offsets:
            offsets[index] = token_spans(sentence)
        yield Mention(name, index, (span,), tokens_under([span], offsets[index]), sentence.text[span.start : span.end])


@dataclass
class _Input:
    """A sentence as a model reads it, with its events in that plain text."""

    document: Document
    index: int
    plain: Plain
    sentence: Sentence
    spans: list[Span] = field(default_factory=list)
    scores: Sequence[float] = ()

    def pasted_span(self, span: Span) -> Span:
        return Span(*self.plain.pasted_offsets(span.start, span.end))

    def pasted_sentence(self) -> Sentence:
        """With the parse, if one was made."""
        pasted = self.document.sentences[self.index]
        spans = map(self.pasted_span, token_spans(self.sentence))
        parsed = replace(self.sentence, text=pasted.text, tokens=tuple(pasted.text[s.start : s.end] for s in spans))
        try:
            token_spans(parsed)
        except ValueError:  # two tokens stand for one pasted character
            return pasted
        return parsed


class SentenceModel:
    """One model, or without one the packaged model for each text's language. `identity` changes with its files."""

    def __init__(self, named: NamedModel | None = None) -> None:
        if named and named.saved:
            _check_scale(named.model, named.saved)
        self._named = named
        folder = Path(named.name).expanduser() if named else packaged.FOLDER
        self.identity = (str(folder), folder_identity(folder) if is_saved_model(folder) else "")

    def found(self, documents: Sequence[Document]) -> list[Document]:
        """With their events as mentions. The rules find them for a model that cannot."""
        inputs = [_inputs_of(document) for document in documents]
        for named, own in self._by_model(each for sentences in inputs for each in sentences):
            finder = named.model
            if not isinstance(finder, EventFinder):
                finder = RuleBased()
                for each in own:
                    check_language(finder.languages, each.document, "what finds the events for this model")
            if isinstance(finder, RuleBased):
                _parse(own)
            for each, events in zip(own, finder.find_events([each.sentence for each in own]), strict=True):
                each.spans, each.scores = [span for span, _ in events], [score for _, score in events]
            if finder is not named.model:
                _score(named, own)
        annotated = []
        for document, sentences in zip(documents, inputs, strict=True):
            document = _with_parses(document, sentences)
            places = [(each.index, each.pasted_span(span)) for each in sentences for span in each.spans]
            annotated.append(_with_scores(document, places, [score for each in sentences for score in each.scores]))
        return annotated

    def scored(self, documents: Sequence[Document]) -> list[Document]:
        """With scores for the mentions that they have, each of one span."""
        inputs = [_inputs_of(document) for document in documents]
        for document, sentences in zip(documents, inputs, strict=True):
            for mention in document.mentions:
                each, span = sentences[mention.sentence], mention.spans[0]
                start, end = each.plain.plain_offsets(span.start, span.end)
                if not each.plain.text[start:end].strip():
                    raise UserError(f"the event {mention.text!r} is markup, not a word")
                each.spans.append(Span(start, end))
        for named, own in self._by_model(each for sentences in inputs for each in sentences if each.spans):
            _score(named, own)
        annotated = []
        for document, sentences in zip(documents, inputs, strict=True):
            scores = [iter(each.scores) for each in sentences]
            places = [(mention.sentence, mention.spans[0]) for mention in document.mentions]
            in_order = [next(scores[index]) for index, _ in places]
            annotated.append(_with_scores(_with_parses(document, sentences), places, in_order))
        return annotated

    def _by_model(self, inputs: Iterable[_Input]) -> list[tuple[NamedModel, list[_Input]]]:
        inputs = [each for each in inputs if each.plain.text]
        if self._named:
            for each in inputs:
                check_language(self._named.languages, each.document, self._named.name)
            return [(self._named, inputs)] if inputs else []
        groups = defaultdict(list)
        for each in inputs:
            language = each.document.language
            if language == "en" and len(each.document.sentences) > 1 and not each.plain.text.isascii():
                language = language_of(each.plain.text, expected=language)  # a quotation, perhaps
            groups[packaged.default_for(language)].append(each)
        return [(_load_packaged(packaged.folder_of(name)), own) for name, own in groups.items()]


def _check_scale(model: Model, saved: Saved) -> None:
    if saved.task != "document" and isinstance(model, EventFinder):
        return
    if saved.task != "mention":
        cause = f"a model of the task `{saved.task}` gives no factuality of mentions"
        raise UserError(cause, hint="Use one of the task `mention`.")
    recipes = known_configs()
    if other := [config for config in saved.trained_on if config in recipes and not recipes[config].labels.classes]:
        cause = f"this model learnt from {other[0]}, which asks whether events have happened"
        raise UserError(cause, hint="Raw text is scored on UW's scale: use a model trained on other corpora.")


def _inputs_of(document: Document) -> list[_Input]:
    inputs = []
    for index, sentence in enumerate(document.sentences):
        cleaned = plain(sentence.text)
        inputs.append(_Input(document, index, cleaned, Sentence(sentence.id, cleaned.text, start=sentence.start)))
    return inputs


def _parse(inputs: Sequence[_Input]) -> None:
    for each, sentence in zip(inputs, with_parses([each.sentence for each in inputs]), strict=True):
        each.sentence = sentence


def _score(named: NamedModel, inputs: Sequence[_Input]) -> None:
    model = RuleBased("uw") if isinstance(named.model, RuleBased) else named.model
    if isinstance(model, EventScorer):
        scored = model.score_events([each.sentence for each in inputs], [each.spans for each in inputs])
        for each, scores in zip(inputs, scored, strict=True):
            each.scores = scores
        return
    if named.languages == ("en",):  # such a model would parse by itself, and keep the text on disk
        _parse(inputs)
    documents = []
    for _, group in groupby(inputs, key=lambda each: each.document.id):
        own = list(group)
        document = replace(own[0].document, sentences=tuple(each.sentence for each in own))
        places = [(index, span) for index, each in enumerate(own) for span in each.spans]
        documents.append(replace(document, mentions=tuple(mentions_at(document, places))))
    answers = {prediction.id: prediction for prediction in model.predict(documents)}
    in_order = (score_of(answers.get(m.id), m.id) for document in documents for m in document.mentions)
    for each in inputs:
        each.scores = [next(in_order) for _ in each.spans]


def _with_parses(document: Document, inputs: Sequence[_Input]) -> Document:
    if not any(each.sentence.tokens for each in inputs):
        return document
    return replace(document, sentences=tuple(each.pasted_sentence() for each in inputs))


def _with_scores(document: Document, places: Sequence[tuple[int, Span]], scores: Sequence[float]) -> Document:
    mentions = []
    for mention, score in zip(mentions_at(document, places), scores, strict=True):
        score = _on_scale(score, mention.id)
        mentions.append(replace(mention, score=score, label=label_of(score)))
    return replace(document, mentions=tuple(mentions))
