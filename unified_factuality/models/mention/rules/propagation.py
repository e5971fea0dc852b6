"""Passes truth from the top of a tree down, through the signatures of the predicates on the way."""

from dataclasses import dataclass

from unified_factuality.models.mention.rules.cues import is_ability, is_negated, mood, own_truth
from unified_factuality.models.mention.rules.lexicon import Signature, lexicon
from unified_factuality.models.mention.rules.tree import AUXILIARIES, Tree
from unified_factuality.models.mention.rules.truth import FACT, FALSE, UNKNOWN, Mode, Truth

_COMPLEMENTS = frozenset({"ccomp", "xcomp", "csubj", "csubjpass"})
_ARGUMENT_PREPOSITIONS = frozenset({"about", "against", "at", "for", "from", "in", "into", "of", "on", "to", "with"})
_LYING = frozenset({"bluff", "err", "fib", "lie", "misspeak"})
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
        self.retracted = {tree.first[token] for token in tree.order if self._is_retraction(token)}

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
        for predicate in tree.below(token, "acomp", "oprd"):  # "proved false" judges as "was false" does
            judgement = entries.get(("adjective", tree.words[predicate]), {})
            found = found | {kind: judgement[kind] for kind in ("content", "subject") if kind in judgement}
        for particle in tree.below(token, "prt", "acomp", "ccomp", "advmod", "dobj", "prep"):
            if tree.relations[particle] != "prep" or not tree.parse.children[particle]:
                found = found | entries.get((word_class, f"{lemma}_{tree.words[particle]}"), {})
        return found

    def _note_content(self, token: int, head: int) -> None:
        """Notes a verdict on what a word says, thinks or plans.

        As in "was dishonest when he said", "falsely said", "the claim is false" and "meant to go, but never did".
        """
        tree = self.tree
        for modifier in tree.below(token, "advmod", "amod"):
            entry = lexicon().get((tree.word_class(modifier), tree.words[modifier]), {})
            if (signature := entry.get("content")) and not signature.affirmed.positive:
                self.contents[token] = signature.affirmed
        if self._is_judged(token, head):
            self.contents[token] = self.done[head].signatures["content"].applied(self.done[head].truth)
        if token in self.retracted:
            self.contents[token] = FALSE

    def _is_judged(self, token: int, head: int) -> bool:
        tree = self.tree
        if head == token or "content" not in self.done[head].signatures:
            return False
        if tree.forms[token] == "np":
            return tree.relations[token] in ("nsubj", "nsubjpass", "dobj") and self._is_object(token, head)
        is_attached = tree.markers[token] in ("when", "in", "by") or tree.forms[token] == "to"
        return is_attached and (tree.word_class(head) == "adjective" or tree.lemmas[head] in _LYING)

    def _is_object(self, token: int, head: int) -> bool:
        """Whether an argument is the one that is acted on: the subject only where there is no object."""
        return self.tree.relations[token] != "nsubj" or not self.tree.has(head, "dobj", "ccomp")

    def _is_retraction(self, token: int) -> bool:
        """As the second clause in "she tried to go, but could not" or "but failed"."""
        tree = self.tree
        if tree.first[token] == token or "but" not in tree.words_below(tree.first[token], "cc"):
            return False
        if tree.has(token, "dobj", "xcomp", "ccomp", "pobj", "acomp", "attr"):
            return False
        if tree.lemmas[token] in ("do", "have", "can", "could"):
            return is_negated(tree, token)
        return tree.lemmas[token] == "fail"

    def _from_above(self, token: int, head: int, governor: Signature | None) -> Truth:
        tree, above = self.tree, self.done[head]
        relation, form, marker = tree.relations[token], tree.forms[token], tree.markers[token]
        is_argument = relation in ("nsubj", "nsubjpass", "dobj")
        if head in self.contents and (relation == "ccomp" or (governor and not is_argument)):
            return self.contents[head]
        if marker == "before" and is_ability(tree, token) and tree.is_past(head):  # "left before he could speak"
            return FALSE
        if form == "to" and marker in ("", "for") and self._is_ruled_out(head):
            return FALSE.under(Truth(True, above.truth.mode))
        if relation in _COMPLEMENTS and (marker in ("how", "why", "when", "where") or self._is_wh(token)):
            return Truth(True, Mode.POSSIBLE if form == "to" else min(above.truth.mode, Mode.PRESUPPOSED))
        if form == "to" and tree.word_class(head) == "adjective" and tree.before(head + 2) == "enough":
            return above.truth if tree.is_past(head) or not above.truth.positive else Truth(True, Mode.LIKELY)
        if governor:
            return governor.applied(above.truth)
        return self._as_modifier(token, head)

    def _is_ruled_out(self, head: int) -> bool:
        """As in "too tired to go" and "has yet to go"."""
        words = self.tree.words
        is_excessive = self.tree.before(head) == "too" and self.tree.before(head, 2) not in ("only too", "all too")
        return is_excessive or words[head + 1 : head + 3] == ["yet", "to"]

    def _is_wh(self, token: int) -> bool:
        return any(self.tree.tags[child] == "WP" for child in self.tree.below(token, "nsubj", "nsubjpass", "dobj"))

    def _governing(self, token: int, head: int) -> Signature | None:
        """The head's signature for this token, if the token is its complement."""
        tree, signatures = self.tree, self.done[head].signatures
        relation, form, marker = tree.relations[token], tree.forms[token], tree.markers[token]
        if relation in ("pobj", "pcomp"):
            for word in (head, *tree.below(head, "acomp", "oprd", "advmod", "amod", "dobj")):  # "tested negative for"
                word_class = tree.word_class(word) if word == head else "adjective"
                if found := lexicon().get((word_class, f"{tree.lemmas[word]}_{marker}"), {}).get(form):
                    return found
            if form == "np":
                return (
                    signatures.get("np") if marker in ("of", "for", "on") and tree.word_class(head) == "noun" else None
                )
            return signatures.get(form) if marker in _ARGUMENT_PREPOSITIONS else None
        if form == "np" and relation in ("dobj", "nsubj", "nsubjpass"):
            return self._on_argument(token, head)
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

    def _on_argument(self, token: int, head: int) -> Signature | None:
        """The head's signature for its subject or object, as an event."""
        tree, signatures = self.tree, self.done[head].signatures
        if self._is_judged(token, head) and "that" in lexicon().get(("noun", tree.lemmas[token]), {}):
            return None  # a claim that is rejected was still made
        if tree.relations[token] == "nsubj" and tree.tags[head] != "VBN":
            is_intransitive = not tree.has(head, "xcomp") and tree.words_below(head, "dobj") <= {"place"}
            return signatures.get("subject") if is_intransitive else self._on_raised_subject(head)
        if tree.relations[token] == "nsubj" and not tree.has(head, "dobj"):  # "has begun", or a headline's passive
            return signatures.get("subject") or signatures.get("np")
        if tree.relations[token] == "nsubj" or tree.word_class(head) != "verb":
            return signatures.get("subject")
        return signatures.get("np") or (None if tree.is_definite(token) else signatures.get("indefinite"))

    def _on_raised_subject(self, head: int) -> Signature | None:
        """In "the storm failed to come", the storm is as true as its coming."""
        if any("subject" in self._signatures(verb) for verb in self.tree.below(head, "xcomp")):
            return self.done[head].signatures.get("to")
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
            is_definite = tree.is_definite(token)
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
