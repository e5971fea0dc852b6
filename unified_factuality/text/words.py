"""What a word is. The constants are parts of patterns for the `regex` library."""

from collections.abc import Iterator

import regex

HAN = r"\p{Han}"
# Scripts that put no spaces between words. Each of their characters counts as a word.
UNSPACED = rf"{HAN}\p{{Hiragana}}\p{{Katakana}}ー\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--[{UNSPACED}]]"
CLITIC = rf"(?:n['’]t|['’](?:s|d|m|re|ve|ll))(?!{LETTER})"

_TREEBANK_PUNCTUATION = r"-[lr][rsc]b-|``|' ?'|--+|\.\.\."
_NUMBER = r"\d+(?:[.,:]\d+)+"
_WORD = regex.compile(
    rf"{_TREEBANK_PUNCTUATION}|{CLITIC}|{_NUMBER}|(?:(?!{CLITIC}){LETTER})+|\S\p{{M}}*", regex.IGNORECASE | regex.V1
)
_TWO_LETTERS = regex.compile(rf"{LETTER}(?!{CLITIC}){LETTER}", regex.IGNORECASE | regex.V1)
_UNSPACED = regex.compile(f"[{UNSPACED}]")


def word_offsets(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each word, clitic and punctuation mark: "didn't go." and "did n't go ." have the same."""
    return (match.span() for match in _WORD.finditer(text))


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def is_inside_word(text: str, offset: int) -> bool:
    """Whether a span that starts or ends here would cut a word in two."""
    return offset > 0 and _TWO_LETTERS.match(text, offset - 1) is not None


def is_unspaced(character: str) -> bool:
    return _UNSPACED.match(character) is not None
