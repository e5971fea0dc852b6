"""Reorders a dependency parse after PropS (Stanovsky et al. 2016), so that each predicate heads its arguments.

An adjective or noun takes the place of its copula, a preposition becomes the marker of its object, and conjuncts
become sisters.
"""

from collections.abc import Iterator
from functools import cached_property

from unified_factuality.models.mention.parsing import Parse, children_of

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl")
AUXILIARIES = ("aux", "auxpass", "cop")
_FINITE = ("VBD", "VBP", "VBZ", "MD")
_DEFINITE = frozenset({"the", "this", "that", "these", "those", "both"})
_LINKING = frozenset({"appear", "become", "feel", "get", "grow", "look", "prove", "remain", "seem", "sound"})
_COMPOUND_MARKERS = {
    **dict.fromkeys(("instead of", "rather than", "far from", "short of", "lieu of"), "instead"),
    "as though": "if",
}
_CLASSES = {"V": "verb", "J": "adjective", "N": "noun", "R": "adverb"}


def top_down(heads: list[int], children: list[list[int]]) -> list[int]:
    order = [token for token, head in enumerate(heads) if token == head]
    for token in order:
        order.extend(children[token])
    return order


class Tree:
    """`markers` holds a token's preposition or subordinator; `first` the conjunct that it follows, else itself."""

    def __init__(self, parse: Parse) -> None:
        self.parse, self.words, self.lemmas, self.tags = parse, parse.words, parse.lemmas, parse.sentence.pos
        self.heads = list(parse.heads)
        self.relations = [relation.partition("||")[0] for relation in parse.sentence.relations]
        self.markers = [""] * len(self.heads)
        self.first = list(range(len(self.heads)))
        self._source = top_down(parse.heads, parse.children)
        self._raise_predicates()
        self._mark()
        self._flatten_conjuncts()
        self.children = children_of(self.heads)
        self._by_relation: dict[tuple[int, str], list[int]] = {}
        for token, head in enumerate(self.heads):
            if token != head:
                self._by_relation.setdefault((head, self.relations[token]), []).append(token)

    def _move(self, token: int, place_of: int) -> None:
        head = self.heads[place_of]
        self.heads[token] = token if head == place_of else head
        self.relations[token] = self.relations[place_of]

    def _raise_predicates(self) -> None:
        for verb in self._source:
            lemma, children = self.lemmas[verb], self.parse.children[verb]
            if self.relations[verb] in AUXILIARIES or (lemma != "be" and lemma not in _LINKING):
                continue
            predicates = [
                c for c in children if self.relations[c] in ("acomp", "attr", "oprd") and self.tags[c][0] != "W"
            ]
            if not predicates:
                continue
            predicate = predicates[-1]
            if lemma == "be":
                self._move(predicate, verb)
                self.heads[verb], self.relations[verb] = predicate, "cop"
            for child in children:
                if child != predicate and (lemma == "be" or self.relations[child] in ("ccomp", "xcomp")):
                    self.heads[child] = predicate

    def _mark(self) -> None:
        before = list(self.heads)
        for token in top_down(before, children_of(before)):
            head, relation = before[token], self.relations[token]
            if relation == "mark" or (relation == "advmod" and self.tags[token] == "WRB"):
                if self.markers[head] in ("", "that", "as"):  # "as if" counts as "if"
                    self.markers[head] = self._marker(token)
            elif relation in ("pobj", "pcomp") and self.tags[head] in ("IN", "TO") and self.heads[head] != head:
                self.markers[token] = self._marker(head)
                self.heads[token] = self.heads[head]

    def _marker(self, token: int) -> str:
        return _COMPOUND_MARKERS.get(self.before(token + 1, 2), self.words[token])

    def _flatten_conjuncts(self) -> None:
        for token in top_down(self.heads, children_of(self.heads)):
            if self.relations[token] == "conj" and (first := self.heads[token]) != token:
                self.first[token] = first
                self.markers[token] = self.markers[token] or self.markers[first]
                self._move(token, first)

    @cached_property
    def order(self) -> list[int]:
        """Heads before their children, and a conjunct after the one that it follows."""
        rank = {token: index for index, token in enumerate(self._source)}
        order = [token for token in self._source if self.heads[token] == token]
        for token in order:
            order.extend(sorted(self.children[token], key=rank.__getitem__))
        return order

    def below(self, token: int, *relations: str) -> Iterator[int]:
        for relation in relations:
            yield from self._by_relation.get((token, relation), ())

    def has(self, token: int, *relations: str) -> bool:
        return any((token, relation) in self._by_relation for relation in relations)

    def words_below(self, token: int, *relations: str) -> set[str]:
        return {self.words[child] for child in self.below(token, *relations)}

    def word_class(self, token: int) -> str:
        return _CLASSES.get(self.tags[token][0], "other")

    def is_clause(self, token: int) -> bool:
        return self.word_class(token) == "verb" or self.has(token, "cop")

    def is_past(self, token: int) -> bool:
        return any(self.tags[verb] == "VBD" for verb in (token, *self.below(token, *AUXILIARIES)))

    def is_perfect(self, token: int) -> bool:
        """As in "would have gone"."""
        return bool(self.words_below(token, "aux") & {"have", "'ve", "ve"})

    def is_definite(self, token: int) -> bool:
        return self.has(token, "poss") or bool(self.words_below(token, "det") & _DEFINITE)

    def before(self, token: int, count: int = 1) -> str:
        """The words that stand right before a token."""
        return " ".join(self.words[max(token - count, 0) : token])

    def shares_auxiliaries(self, token: int) -> bool:
        """As `go` in "will not come and go"."""
        if self.first[token] == token or self.has(token, *SUBJECTS, "aux"):
            return False
        return self.tags[min(self.below(token, *AUXILIARIES), default=token)] not in _FINITE

    @cached_property
    def forms(self) -> list[str]:
        """What each token heads: `that` (a finite clause), `to`, `ing`, `participle` or `np`."""
        forms = ["np"] * len(self.heads)
        for token in self.order:
            verb = min(self.below(token, *AUXILIARIES), default=token)
            if self.shares_auxiliaries(token) and self.is_clause(self.first[token]):
                forms[token] = forms[self.first[token]]
            elif self.tags[verb] in _FINITE or (self.tags[verb] == "VB" and self.markers[token] == "that"):
                forms[token] = "that"
            elif self.tags[verb] in ("VB", "VBN") and self.has(token, "nsubj") and self.relations[token] != "ccomp":
                forms[token] = "that"  # mistagged
            else:
                forms[token] = {"TO": "to", "VB": "to", "VBG": "ing", "VBN": "participle"}.get(self.tags[verb], "np")
        return forms
