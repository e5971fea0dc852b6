"""Implicative signatures (Karttunen 2012), read from lexicon.toml."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from unified_factuality.models.mention.rules.truth import FACT, FALSE, UNKNOWN, Mode, Truth


class Signature(NamedTuple):
    """The truth of a complement when its predicate is affirmed, and when it is negated."""

    affirmed: Truth
    negated: Truth

    @classmethod
    def read(cls, text: str) -> "Signature":
        plain = {"+": FACT, "-": FALSE, "?": UNKNOWN}
        return cls(*(plain.get(side) or Truth(side[-1] == "+", Mode[side[:-1].upper()]) for side in text.split("/")))

    def __str__(self) -> str:
        return f"{self.affirmed}/{self.negated}"

    def applied(self, predicate: Truth) -> Truth:
        outcome = self.affirmed if predicate.positive else self.negated
        if self.affirmed == self.negated and outcome.mode == Mode.FACT:  # a factive or counterfactive: it projects
            return Truth(outcome.positive, min(predicate.mode, Mode.PRESUPPOSED))
        return Truth(outcome.positive, max(outcome.mode, predicate.mode))


def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / name).read_text(encoding="utf-8"))


@cache
def lexicon() -> dict[tuple[str, str], dict[str, Signature]]:
    """Signatures by complement type, for each (word class, lemma)."""
    entries: dict[tuple[str, str], dict[str, Signature]] = {}
    for word_class, complements in word_lists("lexicon.toml").items():
        for complement, signatures in complements.items():
            for signature, lemmas in signatures.items():
                for lemma in lemmas.split():
                    entries.setdefault((word_class, lemma), {})[complement] = Signature.read(signature)
    return entries
