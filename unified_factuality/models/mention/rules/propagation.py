"""Passes truth from the top of a tree down, through the signatures of the predicates on the way."""

from dataclasses import dataclass

from unified_factuality.models.mention.rules.cues import is_ability, mood, own_truth
from unified_factuality.models.mention.rules.lexicon import Signature, lexicon
from unified_factuality.models.mention.rules.tree import AUXILIARIES, Tree
from unified_factuality.models.mention.rules.truth import FACT, FALSE, UNKNOWN, Mode, Truth

_COMPLEMENTS = frozenset({"ccomp", "xcomp", "csubj", "csubjpass"})
_ARGUMENT_PREPOSITIONS = frozenset({"about", "against", "at", "for", "from", "in", "into", "of", "on", "to", "with"})
_DEFINITE = frozenset({"the", "this", "that", "these", "those", "both"})
PARTS = frozenset({*AUXILIARIES, "prt", "neg"})
_UNLISTED = {
    "that": Signature.read("likely+/?"),
    "to": Signature.read("intended+/?"),
    "ing": Signature.read("+/?"),
    "participle": Signature.read("+/?"),
    "np": Signature.read("+/?"),
}


@dataclass(frozen=True, slots=True)
class Annotation:
    """TruthTeller's four annotations of a predicate."""

    signatures: dict[str, Signature]  # by complement type
    own: Truth  # its negation and uncertainty
    clause: Truth  # the truth of its clause, which is given from above
    truth: Truth  # the two together
    governor: Signature | None  # its head's signature for it, if it is a complement


def annotate_tree(tree: Tree) -> list[Annotation]:
    """The annotation of each token."""
    return _Propagation(tree).run()


class _Propagation:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.done: dict[int, Annotation] = {}
        self.moods: dict[int, Truth] = {}
        self.contents: dict[int, Truth] = {}  # of the predicates that something calls true or false

    def run(self) -> list[Annotation]:
        tree = self.tree
        for token in tree.order:
            head, first = tree.heads[token], tree.first[token]
            if head != token and tree.relations[token] in PARTS:
                self.done[token] = self.done[head]
                continue
            own, self.moods[token] = own_truth(tree, token), mood(tree, token)
            if tree.shares_auxiliaries(token) and first in self.done:
                shared = self.done[first].own
                contrast = tree.words[token - 1] == "but"
                own = Truth(own.positive and (shared.positive or contrast), max(own.mode, shared.mode))
                self.moods[token] = self.moods[token].under(self.moods.get(first, FACT))
            governor = None if head == token else self._governing(token, head)
            clause = self.moods[token].under(FACT if head == token else self._from_above(token, head, governor))
            truth = own.under(clause)
            if not own.positive and tree.forms[token] == "np":  # "made no attempt" is one negation, seen twice
                truth = Truth(False, truth.mode)
            self.done[token] = Annotation(self._signatures(token), own, clause, truth, governor)
            self._note_content(token, head)
        return [self.done[token] for token in range(len(tree.heads))]

    def _signatures(self, token: int) -> dict[str, Signature]:
        tree, entries = self.tree, lexicon()
        word_class, lemma = tree.word_class(token), tree.lemmas[token]
        found = entries.get((word_class, lemma), {})
        if tree.tags[token] == "VBN":  # taggers cannot tell "was surprised" or "is set" from an adjective
            found = entries.get(("adjective", tree.words[token]), {}) | found
        elif word_class == "adjective":
            found = entries.get((word_class, tree.words[token]), found)
        if lemma == "believe" and is_ability(tree, token):  # "cannot believe that" is surprise
            return entries["verb", "marvel"]
        for particle in tree.below(token, "prt", "acomp", "ccomp"):
            found = found | entries.get((word_class, f"{lemma}_{tree.words[particle]}"), {})
        return found

    def _note_content(self, token: int, head: int) -> None:
        """The judgement in "was dishonest when he said", "was wrong to say" or "falsely said" is on what was said."""
        for adverb in self.tree.below(token, "advmod"):
            if signature := lexicon().get(("adverb", self.tree.words[adverb]), {}).get("content"):
                self.contents[token] = signature.affirmed
        signature = self.done[head].signatures.get("content")
        is_attached = self.tree.markers[token] in ("when", "in", "by") or self.tree.forms[token] == "to"
        if signature and head != token and is_attached:
            self.contents[token] = signature.applied(self.done[head].truth)

    def _from_above(self, token: int, head: int, governor: Signature | None) -> Truth:
        tree, above = self.tree, self.done[head]
        relation, form, marker = tree.relations[token], tree.forms[token], tree.markers[token]
        if relation == "ccomp" and head in self.contents:
            return self.contents[head]
        if form == "to" and marker in ("", "for") and self._is_ruled_out(head):
            return FALSE.under(Truth(True, above.truth.mode))
        if relation in _COMPLEMENTS and (marker in ("how", "why", "when", "where") or self._is_wh(token)):
            return Truth(True, Mode.POSSIBLE if form == "to" else min(above.truth.mode, Mode.PRESUPPOSED))
        if governor:
            return governor.applied(above.truth)
        return self._as_modifier(token, head)

    def _is_ruled_out(self, head: int) -> bool:
        """As in "too tired to go" and "has yet to go"."""
        words = self.tree.words
        return words[max(head - 1, 0)] == "too" or words[head + 1 : head + 3] == ["yet", "to"]

    def _is_wh(self, token: int) -> bool:
        return any(self.tree.tags[child] == "WP" for child in self.tree.below(token, "nsubj", "nsubjpass", "dobj"))

    def _governing(self, token: int, head: int) -> Signature | None:
        """The head's signature for this token, if the token is its complement."""
        tree, signatures = self.tree, self.done[head].signatures
        relation, form, marker = tree.relations[token], tree.forms[token], tree.markers[token]
        if relation in ("pobj", "pcomp"):
            phrasal = lexicon().get((tree.word_class(head), f"{tree.lemmas[head]}_{marker}"), {})
            if found := phrasal.get(form):
                return found
            if form == "np":
                return (
                    signatures.get("np") if marker in ("of", "for", "on") and tree.word_class(head) == "noun" else None
                )
            return signatures.get(form) if marker in _ARGUMENT_PREPOSITIONS else None
        if form == "np" and relation in ("dobj", "nsubjpass"):
            return signatures.get("np") if tree.word_class(head) == "verb" else None
        if relation in _COMPLEMENTS:
            if relation == "ccomp" and token < head and not marker and self._is_run_on(head):
                return None
            if tree.lemmas[head] == "have" and form == "to":
                return Signature.read("+/?" if tree.words[head] == "had" else "intended+/?")
            maybe_finite = relation == "ccomp" and not tree.has(token, "aux")  # and mistagged
            return signatures.get(form) or (signatures.get("that") if maybe_finite else None) or _UNLISTED[form]
        # Parsers often take a complement for a modifier.
        if form == "to" and relation in ("acl", "relcl", "advcl") and token > head:
            return signatures.get("to")
        if form == "that" and marker == "that" and relation in ("acl", "relcl", "advcl"):
            return signatures.get("that")
        return None

    def _is_run_on(self, head: int) -> bool:
        """spaCy makes the first of two clauses joined by a comma the complement of the second."""
        return "that" not in self.done[head].signatures or self.tree.lemmas[head] == "be"

    def _as_modifier(self, token: int, head: int) -> Truth:
        tree, scope = self.tree, self.done[head].truth.mode
        relation, form, marker = tree.relations[token], tree.forms[token], tree.markers[token]
        granted = Truth(True, min(scope, Mode.PRESUPPOSED) if scope > Mode.REPORTED else Mode.FACT)
        if form == "to":  # a purpose
            return Truth(True, max(scope, Mode.INTENDED))
        if form == "np":
            is_definite = tree.has(token, "poss") or tree.words_below(token, "det") & _DEFINITE
            is_argument = relation in ("dobj", "nsubjpass", "attr", "acomp", "oprd", "compound", "amod")
            if relation == "dobj" and not is_definite and not self.done[head].truth.positive:
                return UNKNOWN
            return Truth(True, scope) if is_argument and not is_definite else granted
        if form == "ing" and relation != "amod" and marker not in ("after", "for", "since", "despite"):
            return Truth(True, scope)
        is_present = not tree.is_past(token)
        if marker in ("after", "before", "once", "until", "when", "whenever") and is_present:
            return Truth(True, scope)
        return Truth(True, scope) if relation in ("acl", "relcl") and is_present else granted
