"""brat standoff: X.txt with X.ann, as UW has it, or with X.a1 and X.a2, as the BioNLP shared tasks have it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise, product
from pathlib import Path

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File, splits_by_name
from unified_factuality.readers.triggers import trimmed, utf16_units
from unified_factuality.schema.records import Sentence, Span, Split
from unified_factuality.schema.spans import span_text
from unified_factuality.text.sentences import sentence_offsets
from unified_factuality.textfiles import declared_encoding, lines

SUFFIXES = (".ann", ".a2")
FIELDS = ("label", "score")  # either names the attribute that holds the value
UNMARKED = "unmarked"  # the native value of an event that has none of the attributes

_TEXT_BOUND = re.compile(r"(T\S+)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*) *(?:\t(.*))?")
_ATTRIBUTE = re.compile(r"[AM]\S+\t(\S+) +(\S+)(?: +(.*))?")
_EVENT = re.compile(r"(E\S+)\t([^\s:]+):(T\S+)(.*)")
_NEWLINE_SPLITTER = re.compile(rb"^Sentences\s+splitter:newline", re.MULTILINE)
_BREAK = re.compile(r"(?:(?<=[.!?。！？])[\"'”’)]*+ *+\n|\n[^\S\n]*+\n)")


@dataclass
class _Annotation:
    """A text-bound annotation (T) or an event (E). An event has the spans and the word of its `trigger`."""

    id: str
    type: str
    file: File
    line: int
    spans: list[Span] = field(default_factory=list)
    word: str = ""
    trigger: str | None = None
    arguments: list[tuple[str, str]] = field(default_factory=list)  # role, id
    attributes: list[tuple[str, str, int]] = field(default_factory=list)  # name, value, line


def recognises(file: File) -> bool:
    return file.suffix in SUFFIXES


def companions(file: File) -> list[Path]:
    """The files beside it that belong to it, or to brat."""
    settings = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
    return [file.path.with_name(name) for name in (f"{file.path.stem}.txt", f"{file.path.stem}.a1", *settings)]


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    corpus = _Corpus(reading)
    for file, named_split in splits_by_name(files, own_names=False).items():
        split = reading.options.split or named_split or reading.split(file, by_name=False)
        yield corpus.document(file, split)
    corpus.check_attributes_occur(files[0])


class _Corpus:
    """Reads one document after another, and notes which attributes they have."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        fields = reading.recipe.fields | reading.options.fields
        chosen = fields.get("label") or fields.get("score")
        self._wanted = [name.strip() for name in chosen.split(",")] if chosen else reading.recipe.brat.attributes
        self._keys = [name.casefold() for name in self._wanted]
        self._types = reading.recipe.brat.types
        self._has_default = reading.scale.value(UNMARKED) is not None
        self._found: Counter[str] = Counter()

    def check_attributes_occur(self, file: File) -> None:
        """With a value for unmarked events, a misspelt name would make every event a fact."""
        found = {name.casefold() for name in self._found}
        absent = [name for name in self._wanted if name.casefold() not in found]
        listed = ", ".join(f"{name} ({count:,})" for name, count in self._found.most_common(20)) or "none"
        has_others = bool(found - set(self._keys))
        if (absent and has_others) or not (found or self._has_default):
            cause = f"no annotation has the attribute {' or '.join(absent)}; the attributes found are {listed}"
            hint = "Name the attribute with --field label=NAME, and map its values or flags in a --recipe."
            raise UserError(cause, file.path.parent, hint=hint)

    def document(self, file: File, split: Split | None) -> ReadDocument:
        reading = self._reading
        if (text_file := file.beside(f"{file.path.stem}.txt")) is None:
            raise UserError(f"its text, {file.path.stem}.txt, is not beside it", file.path)
        entities = file.beside(f"{file.path.stem}.a1") if file.suffix == ".a2" else None
        annotation_files = [entities, file] if entities else [file]
        draft = Draft(reading, file.path.stem, file, None, split=split)
        reading.inputs[draft.config].update(dict.fromkeys([text_file, *annotation_files]))
        annotations = _annotations(annotation_files, reading.options.encoding)
        self._found.update(name for each in annotations.values() for name, _, _ in each.attributes)

        events = list(self._events(annotations, draft))
        raw = "".join(line for _, line in lines(text_file.path, newline="", encoding=reading.options.encoding))
        text = raw.replace("\r\n", "\n").replace("\r", "\n")
        countings = _ways_of_counting(raw, has_mark=declared_encoding(text_file.path) is not None)
        events = self._located(events, text, countings, draft)
        bounds = _sentences(text, events, _has_a_sentence_per_line(file))
        for index, bound in enumerate(bounds):
            flat = text[bound.start : bound.end].replace("\n", " ")
            draft.sentences.append(Sentence(str(index), flat, exhaustive=reading.recipe.exhaustive))
        starts = [bound.start for bound in bounds]
        for event in sorted(events, key=lambda event: event.spans[0].start):
            sentence = bisect_right(starts, event.spans[0].start) - 1
            self._add_mention(draft, event, sentence, starts[sentence])
        return draft.finish()

    def _values(self, annotation: _Annotation) -> list[tuple[str, str, int]]:
        return [attribute for attribute in annotation.attributes if attribute[0].casefold() in self._keys]

    def _events(self, annotations: dict[str, _Annotation], draft: Draft) -> Iterator[_Annotation]:
        """Each event, and each text-bound annotation that is not an event's trigger or an entity."""
        sharing = Counter(each.trigger for each in annotations.values() if each.trigger)
        for each in annotations.values():
            if each.id in sharing:
                continue
            if self._types and each.type not in self._types:
                if self._values(each):
                    draft.leave_out("a type that the recipe does not list")
            elif each.trigger:
                trigger = annotations[each.trigger]
                each.spans, each.word = trigger.spans, trigger.word
                each.file, each.line = trigger.file, trigger.line
                each.attributes = trigger.attributes + each.attributes
                each.attributes += [(role, _word_of(name, annotations), each.line) for role, name in each.arguments]
                if sharing[trigger.id] == 1:
                    each.id = trigger.id
                yield each
            elif self._types or self._is_event(each, beside_events=bool(sharing)):
                yield each

    def _is_event(self, text_bound: _Annotation, beside_events: bool) -> bool:
        if not self._has_default:
            return bool(self._values(text_bound)) or not (beside_events or text_bound.file.suffix == ".a1")
        if self._values(text_bound):  # taking only the marked ones would leave a corpus without facts
            cause = f"{text_bound.id} is marked but is no brat event, so unmarked events cannot be told from entities"
            hint = f'List the types that are events in the recipe: [brat] types = ["{text_bound.type}"]'
            raise UserError(cause, text_bound.file.path, text_bound.line, hint)
        return False

    def _located(
        self, events: list[_Annotation], text: str, countings: Iterator[Callable[[int], int]], draft: Draft
    ) -> list[_Annotation]:
        """The events with their spans moved into `text`, by the one way of counting that fits every word."""
        spanned = [event for event in events if event.word or any(span.start != span.end for span in event.spans)]
        draft.leave_out("an empty span", len(events) - len(spanned))
        attempts = []
        for move in countings:
            moved = [[Span(move(span.start), move(span.end)) for span in event.spans] for event in spanned]
            holds = [_holds(text, spans, event.word) for event, spans in zip(spanned, moved, strict=True)]
            attempts.append((moved, holds))
            if all(holds):
                break
        moved, holds = max(attempts, key=lambda attempt: sum(attempt[1]))
        located = []
        for event, spans, is_right in zip(spanned, moved, holds, strict=True):
            if is_right:
                event.spans = [trimmed(text, span) for span in spans if text[span.start : span.end].strip()]
                located.append(event)
            else:
                cause = f"the span holds {span_text(text, spans)!r}, not its word {event.word!r}"
                hint = "Offsets must count the characters of the .txt file."
                error = UserError(cause, event.file.path, event.line, hint)
                self._reading.faulty(error, event.file, config=draft.config)
        return located

    def _add_mention(self, draft: Draft, event: _Annotation, sentence: int, start: int) -> None:
        values = self._values(event)
        if not values and not self._has_default:
            draft.leave_out(f"no {' or '.join(self._wanted)} attribute", sentence=sentence)
            return
        parts = []
        for wanted in self._wanted:
            given = [(value or wanted, line) for name, value, line in values if name.casefold() == wanted.casefold()]
            if len({self._reading.scale.value(value) or value for value, _ in given}) > 1:
                draft.faulty(f"{event.id} has two different {wanted} values", given[-1][1], sentence)
                return
            parts += [value for value, _ in given[:1]]
        others = [(name, value) for name, value, _ in event.attributes if name.casefold() not in self._keys]
        draft.mention(
            event.id,
            sentence,
            " ".join(parts) or UNMARKED,
            values[0][2] if values else event.line,
            spans=[Span(span.start - start, span.end - start) for span in event.spans],
            attributes=[("type", event.type), *others],
        )


def _annotations(files: Sequence[File], encoding: str | None) -> dict[str, _Annotation]:
    found: dict[str, _Annotation] = {}
    attributes: list[tuple[File, int, str, str, str]] = []
    for file in files:
        for line, raw in lines(file.path, encoding=encoding):
            text = raw.strip()
            if match := _ATTRIBUTE.fullmatch(text):
                attributes.append((file, line, match[1], match[2], match[3] or ""))
            elif annotation := _annotation(text, file, line):
                if annotation.id in found:
                    raise UserError(f"the id {annotation.id} occurs twice", file.path, line)
                found[annotation.id] = annotation
    for file, line, name, target, value in attributes:
        if target in found:
            found[target].attributes.append((name, value, line))
        elif not target.startswith("R"):
            raise UserError(f"there is no {target} for this attribute", file.path, line)
    for each in found.values():
        if each.trigger and each.trigger not in found:
            raise UserError(f"there is no {each.trigger} for this event", each.file.path, each.line)
    return found


def _annotation(text: str, file: File, line: int) -> _Annotation | None:
    if match := _TEXT_BOUND.fullmatch(text):
        pieces = sorted(tuple(map(int, piece.split())) for piece in match[3].split(";"))
        return _Annotation(match[1], match[2], file, line, [Span(*piece) for piece in pieces], match[4] or "")
    if match := _EVENT.fullmatch(text):
        arguments = re.findall(r"(\S+):(\S+)", match[4])
        return _Annotation(match[1], match[2], file, line, trigger=match[3], arguments=arguments)
    if text and text[0] not in "#RN*":  # notes, relations, normalisations, equivalences
        raise UserError(f"not a brat annotation: {text[:80]!r}", file.path, line)
    return None


def _word_of(name: str, annotations: dict[str, _Annotation]) -> str:
    return annotations[annotations[name].trigger or name].word if name in annotations else name


def _ways_of_counting(raw: str, has_mark: bool) -> Iterator[Callable[[int], int]]:
    """Functions from an offset to its place in the text with plain line ends.

    brat counts characters, a byte-order mark and carriage returns among them. Tools written in Java count UTF-16.
    """
    yield lambda offset: offset
    characters = re.findall(r"\r\n|.", raw, re.DOTALL)
    plain = [character[-1] for character in characters]
    for first in (0, 1) if has_mark else (0,):
        for counted, width in product((plain, characters), (len, utf16_units)):
            yield partial(bisect_left, list(accumulate(map(width, counted), initial=first)))


def _holds(text: str, spans: list[Span], word: str) -> bool:
    inside = all(span.start <= span.end <= len(text) for span in spans)
    return inside and bool(word) and span_text(text, spans).split() == word.split()


def _has_a_sentence_per_line(file: File) -> bool:
    """brat splits running text into sentences, unless the folder's tools.conf says otherwise."""
    settings = file.path.with_name("tools.conf")
    return settings.is_file() and _NEWLINE_SPLITTER.search(settings.read_bytes()) is not None


def _sentences(text: str, events: list[_Annotation], per_line: bool) -> list[Span]:
    """No sentence ends inside an event."""
    if per_line:
        ends = {match.end() for match in re.finditer("\n", text)}
    else:
        ends = {end for _, end in sentence_offsets(text)} | {match.end() for match in _BREAK.finditer(text)}
    for event in events:
        ends.difference_update(range(event.spans[0].start + 1, event.spans[-1].end))
    cuts = [0, *sorted(ends), len(text)]
    return [trimmed(text, Span(start, end)) for start, end in pairwise(cuts) if text[start:end].strip()]
