"""Finds the event that a user names in a text, by its words or by its offsets."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from unified_factuality.errors import UserError
from unified_factuality.schema.records import Span
from unified_factuality.text.words import is_inside_word
from unified_factuality.textfiles import is_blank, number

_OFFSETS = "Offsets count the text's characters from 0, and the end is exclusive."
MISCOUNTED = f"{_OFFSETS} Mend them, or give the trigger alone."
_LOOSE_EDGE = re.compile(r"^\s|[\s.,;:!?。，]$")


def trigger_span(text: str, trigger: object = None, start: object = None, end: object = None) -> Span:
    """The event's characters in `text`, without white space at the edges. The arguments are cells, and may be blank.

    Offsets must hold the trigger, or whole words if there is none; the error names the ways of counting that would.
    A trigger without offsets must occur once, as whole words.
    """
    word = "" if is_blank(trigger) else str(trigger).strip()
    if is_blank(start) and is_blank(end):
        return _only_occurrence(text, word)
    first, last = number(start), number(end)
    if first is None or last is None or not first.is_integer() or not last.is_integer():
        raise UserError(f"start {start!r} and end {end!r} are no span of the text", hint=_OFFSETS)
    span = Span(int(first), int(last))
    if not _fits(text, span, word):
        raise _misfit(text, span, word)
    return trimmed(text, span)


def trimmed(text: str, span: Span) -> Span:
    """Without the white space that a mouse selects with a word."""
    held = text[span.start : span.end]
    start = span.start + len(held) - len(held.lstrip())
    return Span(start, start + len(held.strip()))


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", errors="replace")) // 2


def _only_occurrence(text: str, word: str) -> Span:
    if not word:
        raise UserError("the row has neither a trigger nor start and end")
    found = list(_occurrences(text, word))
    if len(found) > 1:
        raise UserError(f"the trigger {word!r} occurs {len(found)} times in its sentence", hint="Give start and end.")
    if not found:
        raise UserError(f"the trigger {word!r} is not a word of its sentence")
    return found[0]


def _occurrences(text: str, word: str) -> Iterator[Span]:
    """Any run of white space in the text matches one in the trigger."""
    first, *others = word.split()
    rest = re.compile("".join(rf"\s+{re.escape(other)}" for other in others)) if others else None
    start = -1
    while (start := text.find(first, start + 1)) >= 0:
        end = start + len(first)
        if rest:
            if (match := rest.match(text, end)) is None:
                continue
            end = match.end()
        is_between_spaces = text[start - 1 : start] == text[end : end + 1] == " "  # most are, and it is quick to see
        if is_between_spaces or not (is_inside_word(text, start) or is_inside_word(text, end)):
            yield Span(start, end)


def _fits(text: str, span: Span, word: str) -> bool:
    if not 0 <= span.start < span.end <= len(text):
        return False
    held = text[span.start : span.end]
    if word:
        return held.split() == word.split()
    span = trimmed(text, span)
    return any(map(str.isalnum, held)) and not is_inside_word(text, span.start) and not is_inside_word(text, span.end)


def _misfit(text: str, span: Span, word: str) -> UserError:
    if 0 <= span.start < span.end <= len(text):
        cause = f"the span holds {text[span.start : span.end]!r}, not "
        cause += f"its word {word!r}" if word else "whole words"
    else:
        cause = f"start {span.start} and end {span.end} are no span of the text's {len(text)} characters"
    likely = []
    for reason, other in _other_countings(text, span):
        held = text[other.start : other.end]
        if _fits(text, other, word) and not _LOOSE_EDGE.search(held):
            likely.append(f"{held!r} if {reason}")
    if likely:
        cause += "; it would be " + ", or ".join(likely)
    return UserError(cause, hint=MISCOUNTED)


def _other_countings(text: str, span: Span) -> Iterator[tuple[str, Span]]:
    """What the offsets would mean in the ways that other tools count."""
    start, end = span.start, span.end
    units = {
        "offsets count UTF-16 units, as JavaScript and Java do": list(map(utf16_units, text)),
        "offsets count UTF-8 bytes": [len(c.encode(errors="replace")) for c in text],
        "offsets count a line break as two characters (CRLF)": [2 if c == "\n" else 1 for c in text],
        "offsets count a CRLF as one character": [0 if c == "\r" else 1 for c in text],
    }
    for reason, widths in units.items():
        offsets = list(accumulate(widths, initial=0))
        yield reason, Span(bisect_left(offsets, start), bisect_left(offsets, end))
    yield "the end is inclusive", Span(start, end + 1)
    yield "offsets count from 1 and the end is inclusive", Span(start - 1, end)
    yield "offsets count from 1, or count an opening quotation mark or a space", Span(start - 1, end - 1)
    yield "offsets count two spaces before the text", Span(start - 2, end - 2)
    margin = len(text) - len(text.lstrip())
    yield "offsets leave out the spaces before the text", Span(start + margin, end + margin)
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    last = max(start, end - 1)
    if 0 <= start <= end and last < len(tokens):
        yield "offsets are token indices", Span(tokens[start][0], tokens[last][1])
