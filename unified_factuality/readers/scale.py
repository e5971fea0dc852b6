"""Turns native values into scores and classes by a recipe's mapping, and several annotators' values into one."""

from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import product
from statistics import fmean

from unified_factuality.schema.labels import Label, label_of
from unified_factuality.schema.recipes import Mapping
from unified_factuality.textfiles import number, plain_signs

Value = tuple[float, Label | None, str]  # score, label, native label


def _key(native: str) -> str:
    """The same in any case and spacing, and for a number however it is written."""
    if (as_number := number(native)) is not None:
        return repr(as_number)
    return " ".join(plain_signs(native).split()).casefold()


class Scale:
    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        scores = mapping.scores
        if mapping.facets:
            natives = map(" ".join, product(*mapping.facets))
            matches = {native: [s for rule, s in scores.items() if fnmatchcase(native, rule)] for native in natives}
            scores = {native: found[0] for native, found in matches.items() if found}
        self._value_of_text = lru_cache(maxsize=4096)(self._look_up)  # a corpus has few different values
        self._values = {
            spelling: self._value(score, native)
            for native, score in scores.items()
            for spelling in (_key(native), native)
        }

    def _value(self, score: float, native: str | None = None) -> Value:
        return score, label_of(score) if self._mapping.classes else None, native or repr(score)

    def value(self, native: object) -> Value | None:
        """What a native value means. None if it is unknown."""
        return None if native is None else self._value_of_text(str(native))

    def _look_up(self, native: str) -> Value | None:
        if known := self._values.get(native) or self._values.get(_key(native)):
            return known
        score = number(native)
        return self._value(score) if score is not None and self._mapping.numbers else None

    def mean(self, values: Sequence[Value]) -> Value:
        if len(set(values)) == 1:
            return values[0]
        return self._value(fmean(score for score, _, _ in values))

    @property
    def expected(self) -> str:
        if self._mapping.facets:
            return ", then ".join(f"one of {'/'.join(facet)}" for facet in self._mapping.facets)
        names = list(self._mapping.scores)
        if self._mapping.numbers:
            names.append("a number from -3 to 3")
        return ", ".join(names)


def commonest(values: Sequence[Value]) -> dict[str, list[Value]]:
    """The values of the commonest class, or of each class that ties for it."""
    by_class = defaultdict(list)
    for value in values:
        _, label, native = value
        by_class[label or native].append(value)
    most = max(map(len, by_class.values()))
    return {name: members for name, members in sorted(by_class.items()) if len(members) == most}
