"""Sentences as the network's input. A long one becomes overlapping windows, and each word is read in one of them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import regex

from unified_factuality.models.neural.tokens import Tokeniser, Tokens
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.schema.spans import tokens_under
from unified_factuality.text.words import CLITIC, UNSPACED, is_unspaced, word_offsets

_SPELLING = {
    **dict.fromkeys(["``", "''", "' '", "“", "”"], '"'),
    **dict(zip(["-lrb-", "-rrb-", "-lsb-", "-rsb-", "-lcb-", "-rcb-"], "()[]{}", strict=True)),
    **{"`": "'", "‘": "'", "—": "--"},
}
_WIDE = rf"[{UNSPACED}\u3000-\u303f\uff00-\uffef]\p{{M}}*"
_JOINS_LEFT = regex.compile(rf"[\-.,;:!?%/)\]}}]|{CLITIC}|{_WIDE}", regex.IGNORECASE | regex.V1)
_JOINS_RIGHT = regex.compile(rf"[\-$/(\[{{]|{_WIDE}", regex.V1)


@dataclass(frozen=True)
class Words:
    """`spans` place each word in the original text, and `starts` in `text`, which is what the encoder reads."""

    text: str
    spans: list[Span]
    starts: list[int]


@dataclass(frozen=True)
class Item:
    """A sentence, the head that answers for it, whether to find its events, and the mentions to score."""

    sentence: Sentence
    head: int
    finding: bool
    mentions: Sequence[Mention] = ()


@dataclass
class Window:
    """`item` is the index of its `Item`. `reads` are positions in `ids`, and the other lists point into `reads`."""

    item: int
    head: int
    ids: list[int]
    reads: list[int] = field(default_factory=list)
    mentions: list[tuple[int, int, int]] = field(default_factory=list)  # index in the item, first and last word
    words: list[tuple[Span, int, bool]] = field(default_factory=list)  # could be an event; is part of a mention


def words_of(text: str) -> Words:
    """One spelling for "did n't go ." and "didn't go.", so that what is learnt on corpora holds for raw text."""
    spelling, previous = "", ""
    spans, starts = [], []
    for start, end in word_offsets(text):
        word = _SPELLING.get(text[start:end].lower(), text[start:end]).replace("’", "'")
        if previous and not _JOINS_LEFT.fullmatch(word) and not _JOINS_RIGHT.fullmatch(previous):
            spelling += " "
        spans.append(Span(start, end))
        starts.append(len(spelling))
        spelling += word
        previous = word
    return Words(spelling, spans, starts)


def is_one_run(text: str, before: Span, after: Span) -> bool:
    """Whether two spans touch, in a script without spaces."""
    return before.end == after.start and is_unspaced(text[before.start]) and is_unspaced(text[after.start])


def sentences_of(document: Document) -> Iterator[tuple[Sentence, list[Mention]]]:
    mentions = defaultdict(list)
    for mention in document.mentions:
        mentions[mention.sentence].append(mention)
    return ((sentence, mentions[index]) for index, sentence in enumerate(document.sentences))


def windows_of(encoder: Tokeniser, items: Sequence[Item]) -> list[Window]:
    """In the items' order. A window in which nothing is read is left out."""
    words = [words_of(item.sentence.text if item.finding or item.mentions else "") for item in items]
    tokens = encoder.tokenise([each.text for each in words])
    parts = enumerate(zip(items, words, tokens, strict=True))
    return [window for index, part in parts for window in _cut(encoder, index, *part)]


def _cut(encoder: Tokeniser, index: int, item: Item, words: Words, tokens: Tokens) -> Iterable[Window]:
    room, count, stride = encoder.room, len(tokens.ids), max(1, encoder.room // 2)
    # A word is read at its first token; one that the tokenizer drops, at its neighbour's.
    firsts = [max(0, min(bisect_right(tokens.ends, start), count - 1)) for start in words.starts] or [0]
    windows: dict[int, Window] = {}
    places: dict[int, dict[int, int]] = defaultdict(dict)

    def start_for(token: int) -> int:
        """Of the window that has the token in its middle half."""
        return max(0, min((token - stride // 2) // stride * stride, count - room))

    def read(start: int, token: int) -> int:
        if start not in windows:
            windows[start] = Window(index, item.head, encoder.wrap(tokens.ids[start : start + room]))
        if token not in places[start]:
            places[start][token] = len(windows[start].reads)
            windows[start].reads.append(token - start + len(encoder.prefix) if count else 0)
        return places[start][token]

    events: set[int] = set()
    for at, mention in enumerate(item.mentions):
        touched = sorted(tokens_under(mention.spans, words.spans)) or [0]
        events.update(touched)
        start = start_for(firsts[touched[0]])
        ends = read(start, firsts[touched[0]]), read(start, min(firsts[touched[-1]], start + room - 1))
        windows[start].mentions.append((at, *ends))
    for at, span in enumerate(words.spans if item.finding else ()):
        if words.text[words.starts[at]].isalnum():
            start = start_for(firsts[at])
            place = read(start, firsts[at])
            candidates = windows[start].words
            if candidates and candidates[-1][1] == place and is_one_run(item.sentence.text, candidates[-1][0], span):
                before, _, is_event = candidates[-1]  # the Chinese characters of one token share their answer
                candidates[-1] = Span(before.start, span.end), place, is_event or at in events
            else:
                candidates.append((span, place, at in events))
    return (windows[start] for start in sorted(windows))
