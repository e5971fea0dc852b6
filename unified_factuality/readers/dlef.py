"""DLEF 1.0: XML documents whose sentences hold their triggers as <event> elements."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from unified_factuality.errors import UserError
from unified_factuality.readers import xml
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Sentence, Span

SUFFIXES = (".xml",)
LABEL = "document_level_value"
_MENTION_LABEL = "sentence_level_value"

# XML cannot hold these two characters, so they can mark triggers while the text is cleaned.
_OPEN, _CLOSE = "\x01", "\x02"
_FULL_STOPS = {".", "。"}
_STOPS = {"", *".!?。！？…"}
_AFTER_STOP = "\"'”’)）」』》 " + _CLOSE
_LANGUAGES = {"E": "en", "C": "zh"}
_ID = re.compile(r"([EC])D[\d_-]")


def recognises(file: File) -> bool:
    head = file.head
    states_event = _MENTION_LABEL.encode() not in head and re.search(rb"\sevent\s*=|<event[\s>]", head)  # DLEF-v2
    return file.suffix == ".xml" and LABEL.encode() in head and not states_event


def language_in_id(native_id: str) -> str | None:
    found = _ID.match(native_id)
    return _LANGUAGES[found[1]] if found else None


def clean(text: str, language: str = "en") -> str:
    """Without paragraph marks, whose full stop stays only where the sentence has none."""
    text = " ".join(text.split())
    if "-EOP-" not in text:
        return text
    text, *rests = text.split("-EOP-")
    for rest in rests:
        text, bare = text.rstrip(), rest.lstrip()
        if bare[:1] in _FULL_STOPS:
            if text.rstrip(_AFTER_STOP)[-1:] in _STOPS:
                rest = bare[1:]
            elif language == "zh":
                rest = "。" + bare[1:]
        text = (text + rest).strip()
    return text


def document_elements(
    file: File,
    reading: Reading,
    is_document: Callable[[xml.Element], bool],
    wanted: str,
    sentence_tag: str = "sentence",
) -> Iterator[tuple[xml.Element, list[xml.Element]]]:
    """Each document, at whatever depth and under whatever name, with its sentences."""
    sentences: list[xml.Element] = []
    for element in xml.elements(file):
        if element.tag == sentence_tag:
            sentences.append(element)
        elif is_document(element):
            if sentences and element not in sentences[0].iterancestors():
                own = list(element.iter(sentence_tag))
                _report_strays(sentences[: len(sentences) - len(own)], file, reading, wanted)
                sentences = own
            yield element, sentences
            sentences = []
            xml.release(element)
    _report_strays(sentences, file, reading, wanted)


def _report_strays(sentences: list[xml.Element], file: File, reading: Reading, wanted: str) -> None:
    """Sentences that are in no document with a label."""
    for parent, group in groupby(sentences, lambda sentence: next(sentence.iterancestors(), sentence)):
        found = ", ".join(dict.fromkeys([*parent.attrib, *(child.tag for child in parent)]))
        error = UserError(f"<{parent.tag}> has no {wanted}; its fields are {found}", file.path, parent.sourceline)
        reading.faulty(error, file, mentions=_count_events(group))


def _count_events(elements: Iterable[xml.Element]) -> int:
    return sum(len(element.findall(f".//*[@{_MENTION_LABEL}]")) for element in elements)


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    for file in files:
        for element, sentences in document_elements(file, reading, lambda found: found.get(LABEL) is not None, LABEL):
            try:
                yield _document(element, sentences, file, reading)
            except UserError as error:
                reading.faulty(error, file, mentions=_count_events(sentences))


def _document(element: xml.Element, sentences: list[xml.Element], file: File, reading: Reading) -> ReadDocument:
    native_id, line = element.get("id", "").strip(), element.sourceline
    if element.get("event") is not None or next(element.iterchildren("event"), None) is not None:
        hint = "If this is DLEF-v2, pass --corpus dlef_v2."
        raise UserError("the document has an event outside its sentences", file.path, line, hint)
    if not sentences:
        raise UserError("the document has no <sentence>", file.path, line)
    draft = Draft(reading, native_id, file, line, language=language_in_id(native_id), label=element.get(LABEL))
    spaced = draft.language != "zh"
    for position, sentence in enumerate(sentences):
        events: list[xml.Element] = []
        text = clean(_marked(sentence, events) if len(sentence) else sentence.text or "", draft.language)
        if events:
            text, spans = _unmarked(text)
        elif not text:
            continue
        draft.sentences.append(
            Sentence(sentence.get("id") or str(position), text, tuple(text.split()) if spaced else ())
        )
        if not events:
            continue
        index = len(draft.sentences) - 1
        for at, event in enumerate(events):
            if (label := event.get(_MENTION_LABEL, "")).strip():
                name = event.get("id") or f"{position}.{at}"
                rest = [pair for pair in event.items() if pair[0] not in ("id", _MENTION_LABEL)]
                draft.mention(name, index, label, event.sourceline, spans=[spans[at]], attributes=rest)
            else:
                draft.leave_out("no sentence-level value")
    return draft.finish()


def _marked(element: xml.Element, events: list[xml.Element]) -> str:
    """The element's text with each trigger between marks. Collects the triggers in the order that they open."""
    text: str = element.text or ""
    for child in element:
        if is_event := child.tag == "event" or child.get(_MENTION_LABEL) is not None:
            events.append(child)
        inner = _marked(child, events) if len(child) else child.text or ""
        if is_event:
            word = inner.strip()  # white space stays outside the marks
            inner = inner.replace(word, f"{_OPEN}{word}{_CLOSE}", 1)
        text += inner + (child.tail or "")
    return text


def _unmarked(text: str) -> tuple[str, list[Span]]:
    first, *pieces = text.split(_OPEN)
    plain, spans, unclosed = first, list[Span](), []
    for piece in pieces:
        unclosed.append(len(spans))
        spans.append(Span(len(plain), len(plain)))
        *closed, rest = piece.split(_CLOSE)
        for part in closed:
            plain += part
            at = unclosed.pop()
            spans[at] = Span(spans[at].start, len(plain))
        plain += rest
    return plain, spans
