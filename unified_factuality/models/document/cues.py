"""Section 5.6: a sentence's label from the negation, speculation and condition cues in it."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from unified_factuality.errors import UserError
from unified_factuality.schema.labels import Label
from unified_factuality.tablefiles import read_table
from unified_factuality.text.languages import base_language
from unified_factuality.text.words import words

Kind = Literal["negation", "speculation", "condition", "none"]
Cue = tuple[str, Kind]
KINDS: tuple[Kind, ...] = get_args(Kind)
LISTS = Path(__file__).with_name("cue_lists")
LONGEST = 20  # words in a cue, which bounds the work for each word of a sentence


def folded_words(text: str) -> list[str]:
    """Words and punctuation as cues and ROUGE compare them: case-folded, and with "not" for "n't"."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return ["not" if word == "n't" else word for word in words(plain)]


def read_cues(path: Path) -> list[Cue]:
    """A table with the columns `cue` and `kind`."""
    if not path.is_file():
        raise UserError("no such cue file", path, hint=f"Start from a copy of {LISTS / 'en.tsv'}.")
    cues: list[Cue] = []
    table = read_table(path, lambda names: "cue" in names and "kind" in names, "the columns cue and kind")
    for line, row in table.rows():
        cue, given = row.get("cue"), str(row.get("kind", "")).strip()
        if not isinstance(cue, str) or not 0 < len(folded_words(cue)) <= LONGEST:
            raise table.error(f"the row needs a cue of 1 to {LONGEST} words", line)
        if (kind := next((kind for kind in KINDS if kind == given.casefold()), None)) is None:
            raise table.error(f"the cue {cue[:60]!r} has the kind {given[:60]!r}", line, f"Use {', '.join(KINDS)}.")
        cues.append((" ".join(cue.split()), kind))
    if not cues:
        raise UserError("the file lists no cues", path)
    return cues


def _keys(text: str) -> tuple[str, ...]:
    return tuple("0" if word.isdecimal() else word for word in folded_words(text))  # "May 0" covers every date


class CueLabeller:
    """Matches from the left, the longest cue first, so a cue of the kind `none` ("not only") hides those in it."""

    def __init__(self, cues: Iterable[Cue]) -> None:
        self._kinds: dict[tuple[str, ...], set[Kind]] = {}
        self._longest: dict[str, int] = {}
        for cue, kind in cues:
            keys = _keys(cue)
            self._kinds.setdefault(keys, set()).add(kind)
            self._longest[keys[0]] = max(len(keys), self._longest.get(keys[0], 0))

    def kinds(self, text: str) -> set[Kind]:
        keys, at = _keys(text), 0
        found: set[Kind] = set()
        while at < len(keys):
            candidates = (keys[at : at + length] for length in range(self._longest.get(keys[at], 0), 0, -1))
            cue = next((candidate for candidate in candidates if candidate in self._kinds), ())
            found.update(self._kinds.get(cue, ()))
            at += len(cue) or 1
        return found - {"none"}

    def label(self, text: str) -> Label:
        found = self.kinds(text)
        if "condition" in found:
            return "Uu"
        if "speculation" in found:
            return "PS-" if "negation" in found else "PS+"
        return "CT-" if "negation" in found else "CT+"


@cache
def cue_languages() -> list[str]:
    return sorted(path.stem for path in LISTS.glob("*.tsv"))


@cache
def shipped_labeller(language: str) -> CueLabeller:
    if base_language(language) not in cue_languages():
        cause = f"there are cue lists for {' and '.join(cue_languages())}, but none for the language {language!r}"
        raise UserError(cause, hint="Train with your own: --set cues=FILE")
    return CueLabeller(read_cues(LISTS / f"{base_language(language)}.tsv"))
