"""The features of Lee et al. (2015): lemma, part of speech and dependency paths."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence

from unified_factuality.models.mention.parsing import Parse
from unified_factuality.models.mention.svr.regression import Regression

_NEAREST = 8  # children on each side; all of them would make the paths of a long list quadratic


class UWFeatures(Regression):
    """Every path of up to two edges from the event: bare, and with the lemmas or the tag along it."""

    def features(self, parse: Parse, tokens: Sequence[int]) -> Iterable[Iterable[str]]:
        return (_paths(parse, token) for token in tokens)


def _edges(parse: Parse, token: int, near: int) -> Iterator[tuple[str, int]]:
    relations, children = parse.sentence.relations, parse.children[token]
    if parse.heads[token] != token:
        yield f"<{relations[token]}", parse.heads[token]
    middle = bisect(children, near)
    for child in children[max(middle - _NEAREST, 0) : middle + _NEAREST]:
        yield f">{relations[child]}", child


def _paths(parse: Parse, token: int) -> Iterator[str]:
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
