"""Text as it is pasted from pages, PDFs and chats, and the plain text that a model should read in its place."""

import html
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

from unified_factuality.text.words import HAN

Replacement = str | Callable[[str], str]

# Parts of patterns.
_NOTE = r"\^?\d{1,3}(?: ?[,–\-] ?\d{1,3}){0,9}|note \d{1,3}|[a-z ]{3,20} needed"
FOOTNOTE = rf"(?:\[(?:{_NOTE})\]|\[[a-z]\](?!\w)|[⁰¹²³⁴-⁹†‡])"
BULLET = r"(?:(?:[-*+–—>]|\#{1,6}|\(?\d{1,2}[.)]|\(?[a-z]\))\s+|[•◦▪▫‣⁃●○■□►➢✓·\uf0b7]\s*)"

_WIDE = rf"[{HAN}\u3001-\u30ff\uff01-\uff65]"
_NEGATION = r"(?:not|never)\b"


def _composed(found: str) -> str:
    return unicodedata.normalize("NFKC", found).replace("‐", "-")


# In this order, each on what the last one left.
_STEPS: list[tuple[str, Replacement]] = [
    (r"&(?:\#\d{2,6}|\#x[0-9a-fA-F]{2,5}|amp|apos|quot|nbsp|shy|[lr][sd]quo|[mn]dash);", html.unescape),
    (r"</?(?:b|i|u|em|strong|mark|span|sup|sub)>", ""),
    (r"(?<=\p{L})[\-\u00ad][ \t]*+\r?\n\s*+(?=\p{Ll})", ""),  # a word that was broken at the end of a line
    (rf"(?<=\p{{L}}{{2}})\u200b(?={_NEGATION})|(?<=[\s\u200b]{_NEGATION}|n['’]t)\u200b(?=\p{{L}})", " "),
    # The two joiners are part of the spelling in Persian and the scripts of India.
    (r"[\p{Cf}--[\u200c\u200d]]+|(?<![\p{L}\p{M}--\p{Latin}])[\u200c\u200d]+", ""),
    (r"(?<=\p{L})[´`ʼʹ′＇‘’](?=\p{L})|(?<=n) ?\u0301(?=t\b)", "'"),
    (r"[ﬀ-ﬆＡ-Ｚａ-ｚ‐‑\U0001d400-\U0001d7ff]|\p{Latin}\p{M}{1,3}", _composed),
    (rf"\A\s*+{BULLET}|\s?{FOOTNOTE}", ""),
    (r"(?<![\p{L}\p{N}*_])[*_]{1,3}+(?=[\p{L}\p{N}])|(?<=[\p{L}\p{N}.,!?])[*_]{1,3}+(?![\p{L}\p{N}])", ""),
    (rf"(?<={_WIDE})(?:\*{{1,3}}|\r?\n)(?={_WIDE})", ""),
    (r"[\s\p{Cc}\p{Cs}]{2,}|[[\s\p{Cc}\p{Cs}]--[ ]]", " "),
    (r"\A | \Z", ""),
]
_PATTERNS = [(regex.compile(pattern, regex.V1), replacement) for pattern, replacement in _STEPS]


@dataclass(frozen=True)
class Plain:
    """Each character of `text` stands for the pasted characters from its entry in `starts` to that in `ends`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def pasted_offsets(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]

    def plain_offsets(self, start: int, end: int) -> tuple[int, int]:
        """Empty if nothing is left of these pasted characters."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)


def plain(pasted: str) -> Plain:
    """With one apostrophe and single spaces, and without invisible characters, emphasis, bullets and footnote marks."""
    result = Plain(pasted, range(len(pasted)), range(1, len(pasted) + 1))
    for pattern, replacement in _PATTERNS:
        if pattern.search(result.text):
            result = _replaced(result, pattern, replacement)
    return result


def _replaced(before: Plain, pattern: regex.Pattern[str], replacement: Replacement) -> Plain:
    text, starts, ends, done = list[str](), list[int](), list[int](), 0
    for match in pattern.finditer(before.text):
        new = replacement if isinstance(replacement, str) else replacement(match[0])
        start, end = before.pasted_offsets(*match.span())
        text += [before.text[done : match.start()], new]
        starts += [*before.starts[done : match.start()], *[start] * len(new)]
        ends += [*before.ends[done : match.start()], *[end] * len(new)]
        done = match.end()
    return Plain("".join(text) + before.text[done:], [*starts, *before.starts[done:]], [*ends, *before.ends[done:]])
