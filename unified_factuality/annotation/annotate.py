"""Annotates texts, files and tables, a batch at a time."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from msgspec.structs import replace

from unified_factuality.annotation import sources
from unified_factuality.annotation.sources import Documents, Event, Request, Text
from unified_factuality.annotation.tables import AnnotatedTable, TextTable, is_table
from unified_factuality.errors import UserError
from unified_factuality.models.protocol import Model
from unified_factuality.models.raw_text import (
    SentenceModel,
    check_language,
    is_saved_model,
    load_named,
    mentions_at,
    score_of,
)
from unified_factuality.schema.labels import LABEL_SCORES, Label, inference_of, label_of
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Attribute, Document, Evidence, Sentence, Span
from unified_factuality.text.languages import language_code
from unified_factuality.text.pasted import plain

if TYPE_CHECKING:
    from pandas import DataFrame

Texts: TypeAlias = Text | Iterable[Text]
Events: TypeAlias = Iterable[Iterable[Event]] | Iterable[Event]

WEIGHT = "weight"
_BATCH_CHARACTERS = 64_000


class Annotator:
    """A model that is loaded once and called many times. It is called as `annotate` is, without these arguments.

    `model` is `base`, `large`, `multilingual`, `rule-based`, a folder that `uf-bench run --save` wrote, or such a
    model's name on the Hub. Without one, English is read by `base` and all else by `multilingual`. `language` takes the
    place of the guess at each text's language. `nli` names the entailment model that judges a stated event.
    """

    def __init__(
        self, model: str | PathLike[str] | None = None, *, language: str | None = None, nli: str | None = None
    ) -> None:
        if not isinstance(model, str | PathLike | None):
            raise UserError(f"the model is of the type {type(model).__name__}", hint="Give its name or its folder.")
        self._is_nli = model == "nli" and not is_saved_model("nli")
        self._named = None if model is None or self._is_nli else load_named(model)
        self._language, self._nli = language and language_code(language), nli
        self._document_model = self._named.model if self._named and self._named.task == "document" else None
        if self._document_model and nli:
            raise UserError("--nli does not go with a saved document model")
        self._sentence_model = SentenceModel(None if self._document_model else self._named)

    def __call__(
        self,
        text: "Texts | DataFrame",
        *,
        events: Events | None = None,
        event: str | Iterable[str] | None = None,
        lines: bool = False,
        paragraphs: bool | None = None,
        fields: Mapping[str, str] | None = None,
        encoding: str | None = None,
    ) -> Any:
        if _is_frame(text) or (isinstance(text, PathLike) and (fields or is_table(Path(text), encoding))):
            if events is not None or lines or paragraphs or not isinstance(event, str | None):
                hint = "Each row is one text. Its trigger, start and end, or its event, come from its columns."
                raise UserError("a table does not go with events, lines, paragraphs or a list of events", hint=hint)
            return self._frame(text, fields or {}, event, encoding)
        if fields:
            raise UserError("`fields` names the columns of a table", hint="Give a DataFrame, or the table's Path.")
        self._check_task(states_event=event is not None)
        texts, documents = sources.texts_in(text), self._documents(states_event=event is not None)
        texts = _without_tables(texts, encoding)
        if events is not None:
            if event is not None or lines or paragraphs:
                raise UserError("`events` does not go with event, lines or paragraphs")
            if sources.is_one_text(text) and isinstance(events, Iterable):
                listed: list[Any] = [events] if sources.is_event(events) else list(events)
                events = [listed] if all(map(sources.is_event, listed)) else listed
            return self._answers(sources.with_given_events(texts, events, documents, encoding))
        if event is not None:
            if isinstance(event, str):
                sources.checked_event(event)
            return self._answers(sources.with_stated_event(texts, event, documents, lines, encoding))
        if paragraphs is None:
            paragraphs = sources.is_one_text(text) and not isinstance(text, str)
        if lines or paragraphs:
            return self._answers(sources.in_parts(texts, documents, lines, encoding))
        return self._answers(sources.whole_texts(texts, documents, encoding))

    def rows(
        self, path: Path, fields: Mapping[str, str], event: str | None = None, encoding: str | None = None
    ) -> tuple[AnnotatedTable, Iterator[list[Any]]]:
        """A table file's new columns and its rows, which are annotated as they are read: for one too large to hold."""
        table, rows = self._annotated(TextTable.of_file(path, fields, encoding), fields, event)
        return table, ([*cells, *added] for _, cells, added in rows)

    def _annotated(
        self, given: TextTable, fields: Mapping[str, str], event: str | None
    ) -> tuple[AnnotatedTable, Iterator[tuple[int, Sequence[Any], list[Any]]]]:
        table = AnnotatedTable(given, fields, None if event is None else sources.checked_event(event))
        self._check_task(table.states_events)
        return table, table.rows(self._documents(table.states_events), self._answers)

    def _frame(self, given: Any, fields: Mapping[str, str], event: str | None, encoding: str | None) -> "DataFrame":
        import pandas

        if isinstance(given, PathLike):
            table, cells = self.rows(Path(given), fields, event, encoding)
            frame = pandas.DataFrame(list(cells), columns=table.columns)
        else:
            frame = given if isinstance(given, pandas.DataFrame) else given.to_pandas()
            table, rows = self._annotated(TextTable.of_frame(frame), fields, event)
            answers = [(position, added) for position, _, added in rows]
            frame = frame.iloc[[position for position, _ in answers]].copy()
            for at, column in enumerate(table.added_columns):
                frame[column] = [added[at] for _, added in answers]
        types = {"start": "Int64", "end": "Int64", "score": "float64"}
        named = {
            table.columns[table.positions[field]]: kind for field, kind in types.items() if field in table.positions
        }
        return frame.astype({column: kind for column, kind in named.items() if column in table.added_columns})

    def _check_task(self, states_event: bool) -> None:
        if not states_event and (self._document_model or self._is_nli or self._nli):
            raise UserError("this model judges one event in a whole document", hint='Name it: --event "SENTENCE"')

    def _documents(self, states_event: bool) -> Documents:
        if self._named and self._named.languages:
            return Documents(self._language, self._named.languages[0])
        return Documents(self._language, "en" if states_event else None)

    def _answers(self, requests: Iterable[Request]) -> Iterator[Document]:
        for batch in _batches(requests):
            stated = [request.document for request in batch if request.document.event]
            others = [request for request in batch if not request.document.event]
            given = [request.document for request in others if request.has_events]
            rest = [request.document for request in others if not request.has_events]
            done = [*self._judged(stated), *self._sentence_model.scored(given), *self._sentence_model.found(rest)]
            by_id = {document.id: document for document in done}
            yield from (by_id[request.document.id] for request in batch)

    @cached_property
    def _judge(self) -> Model:
        if self._document_model:
            return self._document_model
        from unified_factuality.models.document.nli.model import Nli

        return Nli.reading_with(self._sentence_model, self._nli or "")

    def _judged(self, documents: Sequence[Document]) -> Iterator[Document]:
        """A text without a sentence commits to nothing."""
        asked = [_in_plain_text(document) for document in documents if document.sentences]
        if self._named and self._document_model:
            for document in asked:
                check_language(self._named.languages, document, self._named.name)
        answers = {prediction.id: prediction for prediction in self._judge.predict(asked)} if asked else {}
        for document in documents:
            answer = answers.get(document.id) if document.sentences else Prediction(document.id, label="Uu")
            yield _with_verdict(document, answer)


def annotate(
    text: "Texts | DataFrame",
    model: str | PathLike[str] | None = None,
    *,
    events: Events | None = None,
    event: str | Iterable[str] | None = None,
    lines: bool = False,
    paragraphs: bool | None = None,
    fields: Mapping[str, str] | None = None,
    encoding: str | None = None,
    language: str | None = None,
    nli: str | None = None,
) -> Any:
    """Yields exactly one document for each text, in order, whose mentions are its events with scores and classes.

    `text` is a string, or an iterable of strings, `Path`s and open text files. A sentence's `start` plus a mention's
    span gives its characters in that text. `model`, `language` and `nli` are as for `Annotator`.

    `events` gives each text's own events to score, as `(start, end)` or by their word. `event` states an event to judge
    by the whole text, or one for each text: the document's `label` is the verdict, and its mentions are the sentences
    that decided it, heaviest first, with a `weight` attribute.

    With `lines`, each line is a sentence and a document. With `paragraphs`, each paragraph is a document; so it is for
    a `Path` or an open file that is given alone, which may then be of any size.

    A DataFrame, or the `Path` of a table, comes back as a DataFrame with its own columns, then trigger, start, end,
    score and label. `fields` names its columns, as in `{"text": "Note"}`.
    """
    annotator = Annotator(model, language=language, nli=nli)
    return annotator(
        text, events=events, event=event, lines=lines, paragraphs=paragraphs, fields=fields, encoding=encoding
    )


def _is_frame(value: object) -> bool:
    """Of pandas, or of a library that converts to it, as `datasets` and Polars do."""
    if "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame):
        return True
    return hasattr(value, "to_pandas") and (hasattr(value, "column_names") or hasattr(value, "columns"))


def _without_tables(texts: Iterable[Text], encoding: str | None) -> Iterable[Text]:
    def checked(text: Text) -> Text:
        if isinstance(text, PathLike) and is_table(Path(text), encoding):
            raise UserError("this is a table, and a table is annotated alone", text)
        return text

    return [checked(text) for text in texts] if isinstance(texts, list) else map(checked, texts)


def _batches(requests: Iterable[Request]) -> Iterator[list[Request]]:
    batch: list[Request] = []
    size = 0
    for request in requests:
        batch.append(request)
        size += 20 + sum(len(sentence.text) + 20 for sentence in request.document.sentences)
        if request.is_typed or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_plain_text(document: Document) -> Document:
    sentences = tuple(Sentence(sentence.id, plain(sentence.text).text) for sentence in document.sentences)
    return replace(document, sentences=sentences, event=plain(document.event or "").text)


def _with_verdict(document: Document, answer: Prediction | None) -> Document:
    """Each deciding sentence is evidence, and a mention of the class that the model read in it, else the verdict's."""
    score = score_of(answer, document.id)
    verdict = label_of(score)
    weights: dict[int, float] = defaultdict(float)
    labels: dict[int, Label] = {}
    for weight in sorted((answer and answer.weights) or (), key=lambda weight: -weight.weight):
        if weight.weight > 0:
            weights[weight.sentence] += weight.weight
            labels.setdefault(weight.sentence, weight.label or verdict)
    heaviest_first = sorted(weights, key=lambda index: -weights[index])
    places = [(index, Span(0, len(document.sentences[index].text))) for index in heaviest_first]
    mentions = []
    for mention in mentions_at(document, places):
        label, attribute = labels[mention.sentence], Attribute(WEIGHT, f"{weights[mention.sentence]:.4f}")
        mention = replace(mention, score=LABEL_SCORES[label], label=label, attributes=(attribute,))
        mentions.append(replace(mention, inference_label=inference_of(label, verdict)))
    evidence = tuple(Evidence(index, span.start, span.end) for index, span in places)
    return replace(document, mentions=tuple(mentions), evidence=evidence, score=score, label=verdict)
