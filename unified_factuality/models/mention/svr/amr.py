"""The AMR baseline of Stanovsky et al. (2017), on graphs from the user's own parser."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from unified_factuality.errors import UserError
from unified_factuality.models.mention.parsing import Parse
from unified_factuality.models.mention.svr.amr_graphs import Graph, read_graphs, squeezed
from unified_factuality.models.mention.svr.regression import Regression

_HOW = "`uf-bench sentences CONFIG` writes the sentences to parse; give their aligned graphs as --set graphs=FILE."
_MOST = 16  # neighbours of a node; all of them would make the siblings of a long list quadratic


class Amr(Regression):
    """`graphs` is a PENMAN file with a graph for every sentence that has a mention."""

    def __init__(self, graphs: str = "") -> None:
        super().__init__()
        self.graphs = self._state.settings["graphs"] = graphs

    @cached_property
    def _by_text(self) -> dict[str, Graph]:
        if not self.graphs:
            raise UserError("amr needs graphs from an AMR parser", hint=_HOW)
        return read_graphs(Path(self.graphs).expanduser())

    def features(self, parse: Parse, tokens: Sequence[int]) -> Iterator[Iterable[str]]:
        pieces = [squeezed(token) for token in parse.sentence.tokens]
        if (graph := self._by_text.get("".join(pieces))) is None:
            raise UserError(f"no graph has the sentence {parse.sentence.text[:200]!r}", self.graphs, hint=_HOW)
        starts = [0, *accumulate(map(len, pieces))]
        for token in tokens:
            aligned = (graph.aligned[at] for at in range(starts[token], starts[token + 1]) if at in graph.aligned)
            node = next(aligned, None)
            yield [*_words(parse, token), *(["unaligned"] if node is None else _neighbours(graph, node))]


def _words(parse: Parse, token: int) -> Iterator[str]:
    for name, at in (("target", token), ("previous", token - 1)):
        if at >= 0:
            yield from (f"{name} lemma {parse.lemmas[at]}", f"{name} tag {parse.sentence.pos[at]}")


def _neighbours(graph: Graph, node: str) -> Iterator[str]:
    def named(kind: str, role: str, other: str) -> tuple[str, str]:
        concept = graph.concepts.get(other, other)
        return f"{kind} {concept}", f"{kind} {role} {concept}"

    if (":polarity", "-") in graph.children.get(node, ()):
        yield "negated"
    for role, parent in graph.parents.get(node, [])[:_MOST]:
        yield from named("parent", role, parent)
        for edge in graph.parents.get(parent, [])[:_MOST]:
            yield from named("grandparent", *edge)
        for edge in graph.children[parent][:_MOST]:
            if edge[1] != node:
                yield from named("sibling", *edge)
