"""Cuts a sentence into the parts that the page draws. Done here, because JavaScript counts characters another way."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from unified_factuality.schema.records import Span

Part = str | tuple[str, int] | int  # plain text; a trigger's text and number; a number whose value is printed here


def parts(text: str, marks: Mapping[int, Sequence[Span]]) -> list[Part]:
    """Where triggers overlap, the inner one shows. Each one's value follows its last piece."""
    opening, closing = defaultdict(list), defaultdict(list)
    for number, spans in marks.items():
        for span in spans:
            opening[span.start].append((span.end, number))
        closing[max(span.end for span in spans)].append(number)
    edges = {0, len(text), *opening, *(span.end for spans in marks.values() for span in spans)}
    found: list[Part] = []
    inside: list[tuple[int, int]] = []
    for start, end in pairwise(sorted(edges)):
        inside += sorted(opening[start], reverse=True)
        while inside and inside[-1][0] <= start:
            inside.pop()
        found.append((text[start:end], inside[-1][1]) if inside else text[start:end])
        found += closing[end]
    return found
