"""Turns what a caller gives (texts, files, streams and their events) into documents that await their scores."""

import io
import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Sized
from collections.abc import Set as AbstractSet
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import count, repeat
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.models.raw_text import mentions_at
from unified_factuality.readers.triggers import trigger_span
from unified_factuality.schema.records import Document, Sentence, Span
from unified_factuality.text.languages import language_code, language_of
from unified_factuality.text.pasted import plain
from unified_factuality.text.sentences import Placed, lines_in, paragraphs_in, pieces_of, sentences_of
from unified_factuality.textfiles import open_text

Text = str | PathLike[str] | TextIO
Event = tuple[int, int] | Span | str

CORPUS = "text"
_SENTENCES_GUESSED_FROM = 40
_NOTHING_LEFT = object()


class Request(NamedTuple):
    """A document to annotate. Its events are its mentions if `has_events`. Someone is waiting if it `is_typed`."""

    document: Document
    has_events: bool = False
    is_typed: bool = False


@dataclass
class Documents:
    """Makes the documents of one call: numbers them, and gives each the stated `language` or a guess."""

    language: str | None
    expected: str | None
    _numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def in_language(self, language: str) -> "Documents":
        return Documents(language_code(language), self.expected, self._numbers)

    def make(
        self, name: str, sentences: Sequence[Placed], event: str | None = None, in_file: Counter[str] | None = None
    ) -> Document:
        """`in_file` counts the languages of the same file so far. A few words are taken to be in the commonest."""
        language = self.language
        if language is None:
            expected = in_file.most_common(1)[0][0] if in_file else self.expected
            start = " ".join(sentence.text for sentence in sentences[:_SENTENCES_GUESSED_FROM])
            language = language_of(plain(start).text, expected)
            if in_file is not None and sentences:
                in_file[language] += len(start)
        native_id = f"{name}-{next(self._numbers)}"
        records = tuple(Sentence(str(index), each.text, start=each.start) for index, each in enumerate(sentences))
        return Document(f"{CORPUS}/{native_id}", native_id, CORPUS, language, records, (), event)

    def with_events(self, name: str, text: str, spans: Sequence[Span], in_file: Counter[str] | None = None) -> Request:
        """An event's words stay in one sentence, wherever sentences would have ended."""
        offsets = [(each.start, each.start + len(each.text)) for each in sentences_of(text)]
        for span in spans:
            first = bisect_right(offsets, span.start, key=lambda pair: pair[1])
            last = bisect_left(offsets, span.end, key=lambda pair: pair[0])
            edges = [span.start, span.end, *(edge for pair in offsets[first:last] for edge in pair)]
            offsets[first:last] = [(min(edges), max(edges))]
        document = self.make(name, [Placed(start, text[start:end]) for start, end in offsets], None, in_file)
        places = []
        for span in spans:
            index = bisect_right(offsets, span.start, key=lambda pair: pair[1])
            places.append((index, Span(span.start - offsets[index][0], span.end - offsets[index][0])))
        return Request(replace(document, mentions=tuple(mentions_at(document, places))), has_events=True)


def is_one_text(value: object) -> bool:
    return isinstance(value, str | PathLike) or hasattr(value, "readline")


def texts_in(given: Any) -> Iterable[Text]:
    """A collection is checked at once, and an iterator as it is read."""
    if is_one_text(given):
        return [_checked(given, "the text")]
    if isinstance(given, bytes | bytearray | Mapping | AbstractSet) or not isinstance(given, Iterable):
        hint = "Give a string, a Path, an open text file, a list of those, or a DataFrame."
        raise UserError(f"cannot annotate {_described(given)}", hint=hint)
    texts = (_checked(text, f"the text at index {index}") for index, text in enumerate(given))
    return list(texts) if isinstance(given, Sized) else texts


def _checked(text: Any, name: str) -> Text:
    if isinstance(text, io.RawIOBase | io.BufferedIOBase):
        raise UserError(f"{name} is a file that was opened as bytes", hint='Open it with mode "r", or give its Path.')
    if not is_one_text(text):
        hint = 'Give "" for a missing text, and a DataFrame for rows with several fields.'
        raise UserError(f"{name} is {_described(text)}, not a string", hint=hint)
    checked: Text = text
    return checked


def _described(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return str(value)
    return f"of the type {type(value).__name__}"


def _opened(text: Text, encoding: str | None) -> tuple[AbstractContextManager[TextIO], str, str]:
    """The stream, the name of its documents, and its name in an error. A string keeps its own line ends."""
    if isinstance(text, str):
        return io.StringIO(text, newline=""), CORPUS, CORPUS
    if not isinstance(text, PathLike):
        return nullcontext(text), CORPUS, str(getattr(text, "name", CORPUS))
    path = Path(text)
    if path.is_file():
        return open_text(path, encoding), path.name, str(path)
    return path.open(encoding=encoding or "utf-8"), path.name, str(path)  # a pipe can be opened only once


def in_parts(texts: Iterable[Text], documents: Documents, lines: bool, encoding: str | None) -> Iterator[Request]:
    """A request for each line, or for each paragraph. At a terminal, each line is a paragraph."""
    for text in texts:
        opened, name, place = _opened(text, encoding)
        in_file: Counter[str] = Counter()
        with opened as stream:
            is_typed = stream.isatty()
            parts = lines_in(stream, place, split=not lines) if lines or is_typed else paragraphs_in(stream, place)
            if lines and text == "":
                parts = iter([[]])
            for sentences in parts:
                yield Request(documents.make(name, sentences, None, in_file), is_typed=is_typed)


def _whole(text: Text, encoding: str | None) -> tuple[str, str]:
    """The name of its document, and its content."""
    if isinstance(text, str):
        return CORPUS, text
    opened, name, place = _opened(text, encoding)
    with opened as stream:
        return name, "".join(pieces_of(stream, place))


def whole_texts(texts: Iterable[Text], documents: Documents, encoding: str | None) -> Iterator[Request]:
    for text in texts:
        name, content = _whole(text, encoding)
        yield Request(documents.make(name, sentences_of(content)))


def with_stated_event(
    texts: Iterable[Text], event: str | Iterable[str], documents: Documents, lines: bool, encoding: str | None
) -> Iterator[Request]:
    pairs = zip(texts, repeat(event)) if isinstance(event, str) else _paired(texts, event, "event")
    for text, stated in pairs:
        name, content = _whole(text, encoding)
        if lines:
            sentences = [each for line in lines_in(io.StringIO(content, newline=""), name, False) for each in line]
        else:
            sentences = sentences_of(content)
        yield Request(documents.make(name, sentences, checked_event(stated)))


def checked_event(event: object) -> str:
    if not isinstance(event, str) or not any(map(str.isalnum, event)):
        cause = "--event is empty" if isinstance(event, str) else f"an event is {_described(event)}, not a sentence"
        raise UserError(cause, hint='Give the sentence that states the event: --event "The plant closed."')
    return event


def with_given_events(
    texts: Iterable[Text], events: Iterable[Any], documents: Documents, encoding: str | None
) -> Iterator[Request]:
    for index, (text, own) in enumerate(_paired(texts, events, "events")):
        name, content = _whole(text, encoding)
        try:
            if is_event(own) or not isinstance(own, Iterable):
                raise UserError(f"{own!r} is not a list of events", hint="Give one for each text: [[(16, 18)], []]")
            spans = [_span_of(content, event) for event in own]
        except UserError as error:
            raise UserError(f"in the events of the text at index {index}, {error.cause}", hint=error.hint) from error
        yield documents.with_events(name, content, spans)


def is_event(value: Any) -> bool:
    if isinstance(value, str | Span):
        return True
    return isinstance(value, Collection) and len(value) == 2 and all(isinstance(each, Integral) for each in value)


def _span_of(text: str, event: Any) -> Span:
    if not is_event(event):
        raise UserError(f"{event!r} is no event", hint="An event is its (start, end), or its word.")
    if isinstance(event, str):
        return trigger_span(text, event)
    start, end = (event.start, event.end) if isinstance(event, Span) else event
    return trigger_span(text, None, int(start), int(end))


def _paired(texts: Iterable[Text], values: Iterable[Any], keyword: str) -> Iterator[tuple[Text, Any]]:
    hint = f"`{keyword}` needs an entry for each text."
    if not isinstance(values, Iterable):
        raise UserError(f"`{keyword}` is {_described(values)}", hint=hint)
    if isinstance(texts, Sized) and isinstance(values, Sized) and len(texts) != len(values):
        raise UserError(f"there are {len(texts)} texts, and `{keyword}` has {len(values)} entries", hint=hint)
    remaining = iter(values)
    for text in texts:
        if (value := next(remaining, _NOTHING_LEFT)) is _NOTHING_LEFT:
            raise UserError(f"there are more texts than entries in `{keyword}`", hint=hint)
        yield text, value
    if next(remaining, _NOTHING_LEFT) is not _NOTHING_LEFT:
        raise UserError(f"there are fewer texts than entries in `{keyword}`", hint=hint)
