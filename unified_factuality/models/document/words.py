"""The units that ROUGE and the cue lists count: words, and single characters in Chinese."""

import re
import unicodedata

_HAN = "\u3400-\u9fff\U00020000-\U0003134f"
_UNIT = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+|\S")
_CONTRACTION = re.compile(r"n['’]t\b")


def units(text: str) -> list[str]:
    """Case-folded, punctuation included, and the same whether or not the text was tokenised."""
    return _UNIT.findall(_CONTRACTION.sub(" not", unicodedata.normalize("NFKC", text).casefold()))


def words(text: str) -> list[str]:
    return [unit for unit in units(text) if unit.isalnum()]
