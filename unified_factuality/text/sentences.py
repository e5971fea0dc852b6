"""Cuts a stream of English or Chinese text into paragraphs and sentences, holding little of it at a time."""

import re
from collections.abc import Iterator
from typing import TextIO

from unified_factuality.errors import UserError

LONGEST_SENTENCE = 2_000  # characters; text without sentence ends is cut at a space before this
_PIECE = 16_384
_END = re.compile(r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s++(\S))|[。！？]++[”’」』）]*+|(?<=[\u3400-\u9fff])[!?]++""")
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]|Mrs?|Ms|Messrs|Dr|Prof|St|Mt|Ft|Gen|Col|Lt|Sgt|Capt|Maj|Adm|Gov|Sens?"
    r"|Reps?|Rev|Jr|Sr|Inc|Corp|Co|Ltd|Bros|Fig|Vol|vs?|cf|al|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec|Ph\.D)$"
)
_OPENER = re.compile(r"""\s+["“]?(?:The|He|She|It|They|We|But|This|That|There|However|In)\b""")
_NUMBERED = re.compile(r"\bNos?\.\s+\d")


def sentences_in(stream: TextIO, name: str, lines: bool = False, eager: bool = False) -> Iterator[str | None]:
    """Sentences with their white space made plain, and None where a paragraph ends.

    A blank line ends a paragraph. With `eager` any line does, and with `lines` it is not split any further.
    """
    held, is_blank = "", True
    for piece in _pieces(stream, name):
        held += piece
        is_blank = is_blank and piece.isspace()
        ends_line = piece.endswith("\n")
        ends_paragraph = ends_line and (is_blank or lines or eager)
        is_blank = is_blank or ends_line
        if ends_paragraph or len(held) > _PIECE:
            *whole, held = _split(held, lines)
            if ends_paragraph:
                whole, held = [*whole, held], ""
            yield from filter(None, (" ".join(sentence.split()) for sentence in whole))
        if ends_paragraph:
            yield None


def _pieces(stream: TextIO, name: str) -> Iterator[str]:
    hint = "Save it as plain text in UTF-8."
    try:
        while piece := stream.readline(_PIECE):
            if "\0" in piece:
                raise UserError("this is not UTF-8 text: it holds NUL bytes", name, hint=hint)
            yield piece.replace("\ufeff", "")  # files joined by `cat` have one each
    except UnicodeDecodeError as error:
        raise UserError("this is not UTF-8 text", name, hint=hint) from error
    yield from "\n\n"


def _split(text: str, lines: bool) -> list[str]:
    """The last part may be unfinished."""
    ends = [] if lines else [match.end() for match in _END.finditer(text) if _is_end(match)]
    parts, start = [], 0
    for end in [*ends, len(text)]:
        while end - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            space = max(text.rfind(mark, start + 1, limit) for mark in " \n\t")
            parts.append(text[start : (start := space if space > 0 else limit)])
        parts.append(text[start:end])
        start = end
    return parts


def _is_end(match: re.Match[str]) -> bool:
    text, at, following = match.string, match.start(), match[1]
    if following is None:
        return True
    if following.islower() or following in ",;:" or _NUMBERED.search(text, max(at - 3, 0), at + 4):
        return False
    if match[0] == "." and _ABBREVIATION.search(text, max(at - 12, 0), at):
        return bool(_OPENER.match(text, match.end()))
    return True
