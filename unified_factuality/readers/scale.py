"""Applies a recipe's label mapping."""

from fnmatch import fnmatchcase
from itertools import product

from unified_factuality.schema.labels import Label, label_of
from unified_factuality.schema.recipes import Mapping
from unified_factuality.textfiles import number, plain_signs

Value = tuple[float, Label | None, str]  # score, label, native label


def _key(native: str) -> str:
    return " ".join(plain_signs(native).split()).casefold()


class Scale:
    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        scores = mapping.scores
        if mapping.facets:
            natives = map(" ".join, product(*mapping.facets))
            matches = {native: [s for rule, s in scores.items() if fnmatchcase(native, rule)] for native in natives}
            scores = {native: found[0] for native, found in matches.items() if found}
        self._values = {
            spelling: self._value(score, native)
            for native, score in scores.items()
            for spelling in (native, _key(native))
        }

    def _value(self, score: float, native: str) -> Value:
        return score, label_of(score) if self._mapping.classes else None, native

    def value(self, native: object) -> Value | None:
        """What a native value means, in whatever case and spacing it came. None if it is unknown."""
        if isinstance(native, str) and (known := self._values.get(native) or self._values.get(_key(native))):
            return known
        score = number(native) if self._mapping.numbers else None
        return None if score is None else self._value(score, repr(score))

    @property
    def expected(self) -> str:
        if self._mapping.facets:
            return ", then ".join(f"one of {'/'.join(facet)}" for facet in self._mapping.facets)
        return ", ".join([*self._mapping.scores, *["a number from -3 to 3"] * self._mapping.numbers])
