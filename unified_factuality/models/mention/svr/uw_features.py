"""The features of Lee et al. (2015): lemma, part of speech and dependency paths."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from unified_factuality.models.mention.parsing import Parse
from unified_factuality.models.mention.svr.regression import Regression

_NEAREST = 8  # children on each side; all of them would make the paths of a long list quadratic
_HIGHEST = 4  # edges up
_FUNCTION_WORDS = frozenset({"advmod", "aux", "det", "mark", "neg"})


class UWFeatures(Regression):
    """Every path of up to two edges from the event, and the longer ones that lead up the tree."""

    def features(self, parse: Parse, tokens: Sequence[int]) -> Iterable[Iterable[str]]:
        return (chain(_paths(parse, token), _upward_paths(parse, token)) for token in tokens)


def _edges(parse: Parse, token: int, near: int) -> Iterator[tuple[str, int]]:
    relations, children = parse.sentence.relations, parse.children[token]
    if parse.heads[token] != token:
        yield f"<{relations[token]}", parse.heads[token]
    middle = bisect(children, near)
    for child in children[max(middle - _NEAREST, 0) : middle + _NEAREST]:
        yield f">{relations[child]}", child


def _upward_paths(parse: Parse, token: int) -> Iterator[str]:
    """The lemma of each ancestor and of its function words, with the path to it and without."""
    relations, path = parse.sentence.relations, "up "
    for _ in range(_HIGHEST):
        if parse.heads[token] == token:
            yield f"{path} root"
            return
        path += f"<{relations[token]}"
        token = parse.heads[token]
        yield from (f"{path} {parse.lemmas[token]}", f"ancestor {parse.lemmas[token]}")
        for child in parse.children[token][: 2 * _NEAREST]:
            if relations[child] in _FUNCTION_WORDS:
                edge = f">{relations[child]} {parse.lemmas[child]}"
                yield from (f"{path}{edge}", f"ancestor{edge}")


def _paths(parse: Parse, token: int) -> Iterator[str]:
    """Each path bare, and with the lemmas or the tag along it."""
    lemmas, tags = parse.lemmas, parse.sentence.pos
    yield from (f"lemma {lemmas[token]}", f"tag {tags[token]}", f"relation {parse.sentence.relations[token]}")
    for first, middle in _edges(parse, token, token):
        yield from (first, f"{first} {lemmas[middle]}", f"{first} /{tags[middle]}", f"/{tags[token]} {first}")
        for second, end in _edges(parse, middle, token):
            if end != token:
                yield from (
                    f"{first} {second}",
                    f"{first} {second} {lemmas[end]}",
                    f"{first} {lemmas[middle]} {second}",
                )
