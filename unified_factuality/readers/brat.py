"""brat standoff, the native format of UW: X.txt and X.ann, with a Factuality attribute on each event."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, Entry, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Sentence, Span
from unified_factuality.schema.spans import span_text
from unified_factuality.textfiles import lines

SUFFIXES = (".ann",)

_TEXT_BOUND = re.compile(r"(T\S+)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*) *\t(.*)")
_ATTRIBUTE = re.compile(r"[AM]\S+\t(\S+) +(\S+)(?: +(.*))?")
_EVENT = re.compile(r"(E\S+)\t[^\s:]+:(T\S+).*")
_BREAK = re.compile(r"(?:(?<=[.!?。！？])[\"'”’)]*+ *+\n|\n[^\S\n]*+\n)")


@dataclass
class _Annotation:
    line: int
    spans: list[Span]
    word: str
    attributes: list[tuple[str, str]]
    values: list[tuple[str, int]] = field(default_factory=list)


def recognises(file: File) -> bool:
    return file.suffix == ".ann"


def read(files: Sequence[File], reading: Reading) -> Iterator[Entry]:
    for file in files:
        if (text_file := file.beside(f"{file.path.stem}.txt")) is None:
            raise UserError(f"its text, {file.path.stem}.txt, is not beside it", file.path)
        draft = Draft(reading, file.path.stem, file, None, split=reading.split(file, by_name=False))
        reading.inputs[draft.config][text_file] = None
        annotations = _annotations(file)
        text = _aligned("".join(line for _, line in lines(text_file.path, newline="")), annotations, file)
        bounds = _sentences(text, [Span(found.spans[0].start, found.spans[-1].end) for found in annotations.values()])
        starts = [bound.start for bound in bounds]
        places = {name: bisect_right(starts, found.spans[0].start) - 1 for name, found in annotations.items()}
        incomplete = {places[name] for name, found in annotations.items() if not found.values}
        for index, bound in enumerate(bounds):
            exhaustive = reading.recipe.exhaustive and index not in incomplete
            flat = text[bound.start : bound.end].replace("\n", " ")
            draft.sentences.append(Sentence(str(index), flat, exhaustive=exhaustive))
        for name, found in sorted(annotations.items(), key=lambda pair: pair[1].spans[0].start):
            if len({reading.value(value, file, line) for value, line in found.values}) > 1:
                raise UserError(f"{name} has two different Factuality values", file.path, found.values[-1][1])
            if not found.values:
                draft.leave_out("no Factuality attribute")
                continue
            start, (value, line) = starts[places[name]], found.values[0]
            spans = [Span(span.start - start, span.end - start) for span in found.spans]
            draft.mention(name, places[name], value, line, spans=spans, attributes=found.attributes)
        yield draft.finish()


def _annotations(file: File) -> dict[str, _Annotation]:
    found: dict[str, _Annotation] = {}
    triggers: dict[str, str] = {}
    attributes: list[tuple[int, str, str, str]] = []
    for line, raw in lines(file.path):
        text = raw.strip()
        if match := _TEXT_BOUND.fullmatch(text):
            spans = [Span(start, end) for start, end in sorted(tuple(map(int, p.split())) for p in match[3].split(";"))]
            if match[1] in found:
                raise UserError(f"the id {match[1]} occurs twice", file.path, line)
            found[match[1]] = _Annotation(line, spans, match[4], [("type", match[2])])
        elif match := _ATTRIBUTE.fullmatch(text):
            attributes.append((line, match[1], match[2], match[3] or ""))
        elif match := _EVENT.fullmatch(text):
            triggers[match[1]] = match[2]
        elif text and text[0] not in "#RN*":  # notes, relations, normalisations, equivalences
            raise UserError(f"not a brat annotation: {text[:80]!r}", file.path, line)
    for line, name, target, value in attributes:
        if (annotation := found.get(triggers.get(target, target))) is None:
            raise UserError(f"there is no {target} for this attribute", file.path, line)
        if name.lower() == "factuality":
            annotation.values.append((value, line))
        else:
            annotation.attributes.append((name, value))
    return found


def _aligned(raw: str, annotations: dict[str, _Annotation], file: File) -> str:
    """The text with plain line ends; moves the spans to match.

    Offsets count characters: of that text, or of a file annotated with CRLF. One way must fit every span exactly.
    """
    text = raw.replace("\r\n", "\n").replace("\r", "\n")

    def without_carriage_returns() -> Callable[[int], int]:
        ends = list(accumulate(len(part) + 2 for part in raw.split("\r\n")[:-1]))
        return lambda offset: offset - bisect_right(ends, offset)

    misses = []
    for move in (int, without_carriage_returns()):
        moved = {name: [Span(move(s.start), move(s.end)) for s in found.spans] for name, found in annotations.items()}
        wrong = [name for name, spans in moved.items() if not _holds(text, spans, annotations[name].word)]
        if not wrong:
            for name, spans in moved.items():
                annotations[name].spans = spans
            return text
        misses.append((len(wrong), annotations[wrong[0]], span_text(text, moved[wrong[0]])))
    _, first, held = min(misses, key=lambda miss: miss[0])
    hint = "Offsets must count the characters of the .txt file."
    raise UserError(f"the span holds {held!r}, not its word {first.word!r}", file.path, first.line, hint)


def _holds(text: str, spans: list[Span], word: str) -> bool:
    held = span_text(text, spans)
    return all(s.start < s.end <= len(text) for s in spans) and held == held.strip() and held.split() == word.split()


def _sentences(text: str, whole: list[Span]) -> list[Span]:
    """Sentences end at a blank line, or at a line break after closing punctuation; never inside an annotation."""
    inside = {at for span in whole for at in range(span.start + 1, span.end)}
    cuts = [0, *(match.end() for match in _BREAK.finditer(text) if match.end() not in inside), len(text)]
    pieces = ((start, text[start:end]) for start, end in pairwise(cuts))
    return [Span(at + len(p) - len(p.lstrip()), at + len(p.rstrip())) for at, p in pieces if p.strip()]
