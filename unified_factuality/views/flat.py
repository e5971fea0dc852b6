"""Documents as flat datasets: a row for each mention, or a row for each sentence with a label for each token."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import datasets
import msgspec
import pyarrow as pa

from unified_factuality.schema.labels import INFERENCES, LABELS
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.schema.spans import token_spans, tokens_under
from unified_factuality.text.words import word_offsets

Row = dict[str, Any]
NO_EVENT = "O"
TOKEN_LABELS = (*LABELS, NO_EVENT)  # the classes keep their numbers

_ROWS_AT_ONCE = 2000
_TEXT, _INDEX, _SCORE, _CLASS = pa.string(), pa.int32(), pa.float64(), pa.int64()
_SPAN = {"start": _INDEX, "end": _INDEX}
_JUDGEMENT = {"source": pa.list_(_TEXT), "annotator": _TEXT, "score": _SCORE, "label": _TEXT, "native_label": _TEXT}
_SENTENCE_COLUMNS = {
    "id": _TEXT,
    "document_id": _TEXT,
    "corpus": _TEXT,
    "language": _TEXT,
    "fold": _INDEX,
    "sentence_index": _INDEX,
    "sentence": _TEXT,
    "tokens": pa.list_(_TEXT),
}
_MENTION_COLUMNS = _SENTENCE_COLUMNS | {
    "text": _TEXT,
    **_SPAN,
    "spans": pa.list_(pa.struct(_SPAN)),
    "token_indices": pa.list_(_INDEX),
    "score": _SCORE,
    "label": _CLASS,
    "native_label": _TEXT,
    "inference_label": _CLASS,
    "document_label": _CLASS,
    "attributes": pa.list_(pa.struct({"name": _TEXT, "value": _TEXT})),
    "judgements": pa.list_(pa.struct(_JUDGEMENT)),
    "evidence": pa.list_(pa.struct({"sentence": _INDEX, **_SPAN, "text": _TEXT})),
}
_TOKEN_COLUMNS = _SENTENCE_COLUMNS | {
    "offsets": pa.list_(pa.struct(_SPAN)),
    "exhaustive": pa.bool_(),
    "is_event": pa.list_(pa.bool_()),
    "labels": pa.list_(_CLASS),
    "scores": pa.list_(_SCORE),
    "mention_ids": pa.list_(_TEXT),
}


def mention_view(documents: Iterable[Document]) -> datasets.Dataset:
    classes = {"label": LABELS, "inference_label": INFERENCES, "document_label": LABELS}
    features = datasets.Features.from_arrow_schema(pa.schema(_MENTION_COLUMNS))
    features.update({column: datasets.ClassLabel(names=list(names)) for column, names in classes.items()})
    return _dataset(documents, _mention_rows, features)


def token_view(documents: Iterable[Document]) -> datasets.Dataset:
    features = datasets.Features.from_arrow_schema(pa.schema(_TOKEN_COLUMNS))
    features["labels"] = datasets.Sequence(datasets.ClassLabel(names=list(TOKEN_LABELS)))
    return _dataset(documents, _token_rows, features)


def _dataset(
    documents: Iterable[Document], rows_of: Callable[[Document], Iterator[Row]], features: datasets.Features
) -> datasets.Dataset:
    rows = (row for document in documents for row in rows_of(document))
    batches = []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        batches.append(pa.RecordBatch.from_pylist(batch, features.arrow_schema))
    table = pa.Table.from_batches(batches, features.arrow_schema)
    return datasets.Dataset(table, datasets.DatasetInfo(features=features))


def _tokenised(sentence: Sentence) -> list[Span]:
    """The corpus's tokens, else words. The mentions play no part: their edges would give the events away."""
    if sentence.tokens:
        return token_spans(sentence)
    return [Span(start, end) for start, end in word_offsets(sentence.text)]


def _sentence_row(document: Document, index: int, offsets: Sequence[Span]) -> Row:
    text = document.sentences[index].text
    return {
        "document_id": document.id,
        "corpus": document.corpus,
        "language": document.language,
        "fold": document.fold,
        "sentence_index": index,
        "sentence": text,
        "tokens": [text[span.start : span.end] for span in offsets],
    }


def _number(name: str | None, names: Sequence[str]) -> int | None:
    return None if name is None else names.index(name)


def _mention_rows(document: Document) -> Iterator[Row]:
    sentences = {}
    for mention in document.mentions:
        if mention.sentence not in sentences:
            offsets = _tokenised(document.sentences[mention.sentence])
            sentences[mention.sentence] = offsets, _sentence_row(document, mention.sentence, offsets)
        offsets, sentence = sentences[mention.sentence]
        row: Row = msgspec.to_builtins(mention) | sentence
        for span in row["evidence"]:
            span["text"] = document.sentences[span["sentence"]].text[span["start"] : span["end"]]
        yield row | {
            "start": mention.spans[0].start,
            "end": mention.spans[-1].end,
            "token_indices": tokens_under(mention.spans, offsets),
            "label": _number(mention.label, LABELS),
            "inference_label": _number(mention.inference_label, INFERENCES),
            "document_label": _number(document.label, LABELS),
        }


class _TokenValue(NamedTuple):
    is_event: bool | None
    label: int | None = None
    score: float | None = None
    mention_id: str | None = None


def _token_rows(document: Document) -> Iterator[Row]:
    by_sentence = defaultdict(list)
    for mention in document.mentions:
        by_sentence[mention.sentence].append(mention)
    for index, sentence in enumerate(document.sentences):
        offsets = _tokenised(sentence)
        covering: list[list[Mention]] = [[] for _ in offsets]
        for mention in by_sentence[index]:
            for token in tokens_under(mention.spans, offsets):
                covering[token].append(mention)
        values = [_token_value(mentions, sentence.exhaustive) for mentions in covering]
        yield _sentence_row(document, index, offsets) | {
            "id": f"{document.id}#{index}",
            "offsets": msgspec.to_builtins(offsets),
            "exhaustive": sentence.exhaustive,
            "is_event": [value.is_event for value in values],
            "labels": [value.label for value in values],
            "scores": [value.score for value in values],
            "mention_ids": [value.mention_id for value in values],
        }


def _token_value(mentions: Sequence[Mention], exhaustive: bool) -> _TokenValue:
    """A shared token goes to its shortest mention. If several are as short and disagree, its value is unknown."""
    if not mentions:
        return _TokenValue(False, TOKEN_LABELS.index(NO_EVENT)) if exhaustive else _TokenValue(None)
    shortest = min(len(mention.text) for mention in mentions)
    first, *others = (mention for mention in mentions if len(mention.text) == shortest)
    label = first.label if all(other.label == first.label for other in others) else None
    if any(other.score != first.score for other in others):
        return _TokenValue(True, _number(label, LABELS))
    return _TokenValue(True, _number(label, LABELS), first.score, first.id)
