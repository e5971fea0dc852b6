"""One spelling for a sentence, whether a corpus tokenised it or it is raw text.

"did n't go ." and "didn't go." reach the encoder as the same string, so what is learnt on corpora holds for raw text.
"""

import re
from dataclasses import dataclass

from unified_factuality.schema.records import Span

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # each character is a word
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])"
_CLITIC = rf"(?:n['’]t|['’](?:s|d|m|re|ve|ll))(?!{_LETTER})"
_WORD = re.compile(
    rf"-[lr][rsc]b-|``|' ?'|--+|\.\.\.|{_CLITIC}|\d+(?:[.,:]\d+)+|(?:(?!{_CLITIC}){_LETTER})+|\S", re.IGNORECASE
)
_SPELLING = {
    **dict.fromkeys(["``", "''", "' '", "“", "”"], '"'),
    **dict(zip(["-lrb-", "-rrb-", "-lsb-", "-rsb-", "-lcb-", "-rcb-"], "()[]{}", strict=True)),
    **{"`": "'", "‘": "'", "—": "--"},
}
_WIDE = rf"[{_UNSPACED}\u3000-\u303f\uff00-\uffef]"
_JOINS_LEFT = re.compile(rf"[-.,;:!?%/)\]}}]|{_CLITIC}|{_WIDE}", re.IGNORECASE)
_JOINS_RIGHT = re.compile(rf"[-$/(\[{{]|{_WIDE}")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")


@dataclass(frozen=True)
class Words:
    """`spans` place each word in the original text, and `starts` in `text`, the common spelling."""

    text: str
    spans: list[Span]
    starts: list[int]


def words_of(text: str) -> Words:
    pieces, spans, starts = list[str](), [], []
    length = 0
    for match in _WORD.finditer(text):
        word = _SPELLING.get(match[0].lower(), match[0]).replace("’", "'")
        spaced = bool(pieces) and not _JOINS_LEFT.fullmatch(word) and not _JOINS_RIGHT.fullmatch(pieces[-1])
        pieces += [" ", word] if spaced else [word]
        spans.append(Span(*match.span()))
        starts.append(length + spaced)
        length += spaced + len(word)
    return Words("".join(pieces), spans, starts)


def continues(text: str, before: Span, after: Span) -> bool:
    """Whether two neighbours are characters of what may be one word, in a script without spaces."""
    touch = before.end == after.start
    return touch and bool(_IS_UNSPACED.match(text, before.end - 1) and _IS_UNSPACED.match(text, after.start))
