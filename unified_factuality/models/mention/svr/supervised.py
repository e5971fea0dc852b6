"""The model of Stanovsky et al. (2017): a regression on what the rules say of a predicate and its neighbours."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from unified_factuality.models.mention.parsing import Parse
from unified_factuality.models.mention.rules.propagation import Annotation, annotate_tree
from unified_factuality.models.mention.rules.tree import Tree
from unified_factuality.models.mention.svr.regression import Regression

_CHILDREN = 4
_NO_NODES = frozenset({"aux", "auxpass", "case", "cc", "cop", "det", "mark", "neg", "prep", "prt", "punct"})  # in PropS


class Supervised(Regression):
    """The four annotations of the predicate, its head and its first four children, and what gave them."""

    note = (
        "Its features come from the rules, which were revised on the training sets of uw, uds_ih2 and commitmentbank."
    )

    def features(self, parse: Parse, tokens: Sequence[int]) -> Iterable[Iterable[str]]:
        tree = Tree(parse)
        annotations = annotate_tree(tree)
        return (_neighbourhood(tree, annotations, token) for token in tokens)


def _neighbourhood(tree: Tree, annotations: Sequence[Annotation], token: int) -> Iterator[str]:
    if tree.relations[token] == "cop":
        token = tree.heads[token]
    children = (child for child in tree.children[token] if tree.relations[child] not in _NO_NODES)
    nodes = {"self": token} | {f"child{n}": child for n, child in enumerate(islice(children, _CHILDREN))}
    if tree.heads[token] != token:
        nodes["head"] = tree.heads[token]
    for place, node in nodes.items():
        annotation = annotations[node]
        yield from (f"{place} signature {kind} {signature}" for kind, signature in annotation.signatures.items())
        yield from (f"{place} own {annotation.own}", f"{place} clause {annotation.clause}")
        yield f"{place} truth {annotation.truth}"
    yield from _grounds(tree, annotations[token], token)


def _grounds(tree: Tree, annotation: Annotation, token: int) -> Iterator[str]:
    """The lexicon's entries and the construction that the rules read. These features are not the paper's."""
    if annotation.governor:
        yield f"governor {tree.lemmas[tree.heads[token]]} {tree.forms[token]}"
        yield f"governor {annotation.governor}"
    if annotation.signatures:
        yield f"entry {tree.lemmas[token]}"
    yield f"form {tree.forms[token]} {annotation.truth}"
    yield f"relation {tree.relations[token]} {tree.markers[token]}"
