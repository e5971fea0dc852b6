"""Cuts text into sentences, and a stream into paragraphs while holding little of it at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TextIO

import regex

from unified_factuality.errors import UserError
from unified_factuality.text.pasted import BULLET, FOOTNOTE
from unified_factuality.text.words import HAN, is_unspaced

LONGEST_SENTENCE = 2_000  # characters; text without sentence ends is cut at a space before this
MOST_SENTENCES = 64  # of a streamed paragraph, so that an endless one streams too
_PIECE = 16_384
_SHORT_LINE = 40
_USUAL_LINE = 60

_LINE = regex.compile(r"([^\n\r\f\u2028\u2029]*+)(\r\n|[\n\r\f\u2028\u2029]|\Z)")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}](?:.*[^\s\p{Cc}\p{Cf}])?", regex.DOTALL)
_BULLET = regex.compile(BULLET)
_END = regex.compile(
    rf"(?<![.!?…])(?P<mark>[.!?…]++)(?:[\"'”’»)\]*_\p{{Cf}}]|{FOOTNOTE})*+(?=(?P<gap>\s*+)(?P<next>\S))"
    rf"|[[\p{{Sentence_Terminal}}]--[.!?．]]++(?:[”’」』）]|{FOOTNOTE})*+",
    regex.V1,
)
_AFTER_CHINESE = regex.compile(rf"(?<={HAN})(?:[!?]|\.\s*{HAN})")
_RUN_TOGETHER = regex.compile(r"(?<=(?:^|\s)(?:\p{Ll}{2,20}|\p{Lu}\p{Ll}{3,20}))[.!?]\p{Lu}\p{Ll}*[\s,]")

# These three match at a full stop, by what stands before it.
_ABBREVIATION = regex.compile(
    r"(?<=(?<![\w'’/&])(?:\p{Lu}|(?:\p{L}\.){1,5}\p{L}|Mrs?|Ms|Messrs|Dr|Prof|St|Mt|Ft|Gen|Col|Lt|Sgt|Capt|Maj|Adm|Gov"
    r"|Sens?|Reps?|Rev|Hon|Pres|Jr|Sr|Inc|Corp|Co|Ltd|Bros|Dept|Univ|Ave|Blvd|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov"
    r"|Dec|Ph\.D|vs?|cf|al|viz|approx|incl|esp|resp|Sra|Dra|Dott|Sig|Mme|Mlle|Hr|Fr|bzw|vgl|ggf|dhr|mevr|bijv|aprox"
    r"|[гт]|ул|им|см))"
)
_BEFORE_A_NUMBER = regex.compile(
    r"(?<=\b(?:nos?|nr|figs?|tab|eqs?|refs?|vols?|pp?|ch|sect?|art|para|ca?|est|min|max|avg|tel|abb|abs|pág|pag))\.\s+\d",
    regex.IGNORECASE,
)
_ORDINAL = regex.compile(r"(?<=\b(?:[Aa]m|[Ii]m|[Dd]e[rnms]|[Dd]as|[Vv]om|[Zz]u[mr]|bis) \d{1,2})")

_LETTERED = regex.compile(
    r"(?<=(?:\b(?:vitamins?|hepatitis|influenza|plan|type|group|grade|class|stage|factor|appendix|figure|table|exhibit"
    r"|model|series|war|gen) |[°º] ?)\p{L})",
    regex.IGNORECASE,
)
_OPENERS = "The|He|She|It|They|We|But|This|That|These|There|However|In|No one|Nobody"
_OPENER = regex.compile(rf"""\s*["“]?(?:{_OPENERS})\b""")
_LOWER_CASE_OPENER = regex.compile(r"(?<=\p{Ll}{4}\.)\s+(?:the|he|she|it|they|we|there)\s")
_UNFINISHED_LINE = regex.compile(
    r"(?r)(?:[,;(/&\-–—，、；]|\b(?:an?|the|of|in|on|at|to|by|for|from|with|and|or|but|that|as|than|not|said|is|are|was"
    r"|were|has|have|had|his|her|its|their))\Z"
)
_END_WITHIN = regex.compile(r"\p{Ll}{3}[.!?]\s|[。！？]")


class Placed(NamedTuple):
    """A sentence, and where it starts in its text."""

    start: int
    text: str


def sentence_offsets(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the white space around it.

    Punctuation ends one, and so do a blank line and the line break after a headline or before an item of a list.
    """
    start = 0
    for block_end in [*_breaks(text), len(text)]:
        block_start, block = start, text[start:block_end]
        for match in _END.finditer(block):
            if _is_end(match, start - block_start):
                yield from _trimmed_pieces(text, start, block_start + match.end())
                start = block_start + match.end()
        yield from _trimmed_pieces(text, start, block_end)
        start = block_end


def sentences_of(text: str, start: int = 0, split: bool = True) -> list[Placed]:
    """`text` begins at `start`. Without `split` it is one sentence, unless it is too long for that."""
    offsets = sentence_offsets(text) if split else _trimmed_pieces(text, 0, len(text))
    return [Placed(start + first, text[first:last]) for first, last in offsets]


def lines_in(stream: TextIO, name: str, split: bool) -> Iterator[list[Placed]]:
    """The sentences of each line, of which a blank one has none."""
    start, line = 0, []
    for piece in pieces_of(stream, name):
        line.append(piece)
        if piece.endswith("\n"):
            yield sentences_of("".join(line), start, split)
            start, line = start + sum(map(len, line)), []
    if line:
        yield sentences_of("".join(line), start, split)


def paragraphs_in(stream: TextIO, name: str) -> Iterator[list[Placed]]:
    """The sentences of each paragraph, `MOST_SENTENCES` at a time. A blank line ends a paragraph."""
    sentences: list[Placed] = []
    start, held, line_is_blank = 0, "", True
    for piece in pieces_of(stream, name):
        held += piece
        line_is_blank = line_is_blank and piece.isspace()
        if piece.endswith("\n") and line_is_blank:
            yield from _in_runs(sentences + sentences_of(held, start))
            sentences, start, held = [], start + len(held), ""
        elif len(held) > _PIECE:
            found = sentences_of(held, start)
            kept_from = start + len(held)
            if found and kept_from - found[-1].start < _PIECE // 2:  # it may go on in the next piece
                kept_from = found.pop().start
            sentences, start, held = sentences + found, kept_from, held[kept_from - start :]
            whole_runs = len(sentences) - len(sentences) % MOST_SENTENCES
            yield from _in_runs(sentences[:whole_runs])
            sentences = sentences[whole_runs:]
        line_is_blank = line_is_blank or piece.endswith("\n")
    yield from _in_runs(sentences + sentences_of(held, start))


def pieces_of(stream: TextIO, name: str) -> Iterator[str]:
    """Lines, of which a long one comes in pieces."""
    hint = "Save it as plain text in UTF-8, or name its encoding: --encoding cp1252"
    cause = f"this is not {(stream.encoding or 'utf-8').upper().removesuffix('-SIG')} text"
    try:
        while piece := stream.readline(_PIECE):
            if "\0" in piece:
                raise UserError(f"{cause}: it holds NUL bytes", name, hint=hint)
            yield piece
    except UnicodeError as error:
        raise UserError(cause, name, hint=hint) from error


def _in_runs(sentences: list[Placed]) -> Iterator[list[Placed]]:
    for first in range(0, len(sentences), MOST_SENTENCES):
        yield sentences[first : first + MOST_SENTENCES]


def _trimmed_pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if (visible := _VISIBLE.search(text, start, end)) is None:
        return
    start, end = visible.span()
    while end - start > LONGEST_SENTENCE:
        limit = start + LONGEST_SENTENCE
        space = max(text.rfind(mark, start + 1, limit) for mark in " \n\t")
        cut = space if space > 0 else limit
        yield from _trimmed_pieces(text, start, cut)
        start = cut
    if visible := _VISIBLE.search(text, start, end):
        yield visible.span()


def _is_end(match: regex.Match[str], sentence_start: int) -> bool:
    text, at, following = match.string, match.start(), match["next"]
    if following is None or _AFTER_CHINESE.match(text, at):
        return True
    if following in ",;:":
        return False
    is_bare_stop = match[0] == "."
    if is_bare_stop and not _LETTERED.match(text, at) and _ABBREVIATION.match(text, at):
        return bool(match["gap"] and _OPENER.match(text, match.end()))
    if not match["gap"]:
        return bool(_RUN_TOGETHER.match(text, at)) or (match[0].endswith("]") and following.isupper())
    beginning = text[sentence_start : min(match.end() + 1, sentence_start + _SHORT_LINE)].lstrip()
    if is_bare_stop:
        is_list_number = at - sentence_start < _SHORT_LINE and _BULLET.fullmatch(beginning)
        if is_list_number or _BEFORE_A_NUMBER.match(text, at) or _ORDINAL.match(text, at):
            return False
    if following.islower() and not text[match.end("next") : match.end("next") + 1].isupper():
        # Unless the word is like "iPhone", this is an end only where the writer does without capitals.
        is_plain_end = match[0] in (".", "?", "!") and not text.endswith("etc", 0, at)
        return is_plain_end and (beginning[:2].islower() or bool(_LOWER_CASE_OPENER.match(text, match.end())))
    return True


def _breaks(text: str) -> Iterator[int]:
    """The ends of the lines after which no sentence goes on, whatever their punctuation."""
    matches = list(_LINE.finditer(text))
    lines = [match[1].strip() for match in matches]
    for index, match in enumerate(matches[:-1]):
        line, following = lines[index], lines[index + 1]
        if line and (not following or _stands_alone(line, following, lines[max(index - 3, 0) : index + 5])):
            yield match.end()


def _stands_alone(line: str, following: str, around: Sequence[str]) -> bool:
    """Whether a line was ended on purpose, as a headline is, and not because it was full."""
    word = following.split(maxsplit=1)[0]
    letter = word.lstrip("\"“‘'(¿¡*_")[:1]
    width = max(map(len, around))
    is_full = len(line) + len(word) >= 0.8 * width
    is_unfinished = bool(_UNFINISHED_LINE.search(line, max(len(line) - 10, 0)))
    if _BULLET.match(following):
        return not (letter.isdecimal() and is_unfinished and not line.endswith((",", ";")))
    if line.startswith("#"):
        return True
    if is_unspaced(letter):
        return not is_unfinished and len(line) < 0.8 * max(width, _SHORT_LINE)
    if not letter.isalpha() or letter.islower() or is_unfinished or line.endswith("."):
        return False
    if _OPENER.match(following):
        return True
    is_wrapped = any(other[:1].islower() for other in around)
    if is_wrapped or _END_WITHIN.search(line):
        return not is_full
    continues_a_name = line.split()[-1].istitle() and not line.istitle()
    return not is_full or len(line) < _SHORT_LINE or (len(line) < _USUAL_LINE and not continues_a_name)
