"""Finds the words that name events."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from unified_factuality.models.mention.parsing import parses
from unified_factuality.models.mention.rules.cues import is_field_denied
from unified_factuality.models.mention.rules.lexicon import word_lists
from unified_factuality.models.mention.rules.propagation import Annotation, annotate_tree
from unified_factuality.models.mention.rules.tree import Tree
from unified_factuality.schema.records import Document

# Corpora differ in what they call an event. `verb` is always one.
KINDS = ("verb", "noun", "argument", "adjective", "nominal", "be", "modifier")
DEFAULT_KINDS = ("verb", "noun", "argument")
_HAPPENING = frozenset({"ensue", "happen", "materialise", "materialize", "occur", "recur", "take"})
_EVIDENCE = frozenset({"episode", "evidence", "sign"})


@cache
def _nouns() -> tuple[tuple[str, ...], frozenset[str], frozenset[str]]:
    lists = word_lists("event_nouns.toml")
    return tuple(lists["endings"].split()), frozenset(lists["things"].split()), frozenset(lists["events"].split())


def kinds_in(tree: Tree, annotations: Sequence[Annotation]) -> list[str | None]:
    """The kind of event that each token may be.

    An `argument` is any noun that is said to happen or not to ("the gala was called off"). `adjective` and `nominal`
    are predicates with a copula. A `modifier` stands before a noun ("the ruling party").
    """
    return [_kind_of(tree, annotations, token) for token in range(len(tree.heads))]


def _is_said_to_happen(tree: Tree, annotations: Sequence[Annotation], token: int) -> bool:
    governor, head = annotations[token].governor, tree.heads[token]
    if governor is None:
        return is_field_denied(tree, token)
    if tree.relations[token] == "nsubj":
        return tree.lemmas[head] in _HAPPENING or not governor.affirmed.positive
    return not governor.affirmed.positive or tree.lemmas[head] in _EVIDENCE


def _kind_of(tree: Tree, annotations: Sequence[Annotation], token: int) -> str | None:
    relation, word_class, lemma = tree.relations[token], tree.word_class(token), tree.lemmas[token]
    if relation in ("aux", "auxpass", "cop", "prep") or not any(map(str.isalpha, lemma)):
        return None
    endings, things, events = _nouns()
    is_common = tree.tags[token] in ("NN", "NNS")
    is_event_noun = is_common and (lemma in events or (lemma.endswith(endings) and lemma not in things))
    if relation in ("amod", "compound"):
        return "modifier" if word_class == "verb" or is_event_noun else None
    if word_class == "verb":
        return "be" if lemma == "be" else "verb"
    if is_event_noun:
        return "noun"
    if is_common and _is_said_to_happen(tree, annotations, token):
        return "argument"
    if tree.has(token, "cop"):
        return "adjective" if word_class == "adjective" else "nominal"
    return None


def events_in(tree: Tree, annotations: Sequence[Annotation], kinds: Collection[str]) -> Iterator[int]:
    return (token for token, kind in enumerate(kinds_in(tree, annotations)) if kind in kinds)


def best_kinds(validation: Sequence[Document]) -> tuple[str, ...]:
    """The kinds of word with the best F1 on the sentences in which every event is marked."""
    gold = {(d.id, m.sentence, m.spans) for d in validation for m in d.mentions if d.sentences[m.sentence].exhaustive}
    if not gold:
        return DEFAULT_KINDS
    places = [(d.id, index, s) for d in validation for index, s in enumerate(d.sentences) if s.exhaustive]
    found, right = Counter[str | None](), Counter[str | None]()
    for (document, index, _), parse in zip(places, parses([sentence for _, _, sentence in places]), strict=True):
        tree = Tree(parse)
        kinds = kinds_in(tree, annotate_tree(tree))
        found.update(kinds)
        right.update(
            kind for kind, span in zip(kinds, parse.offsets, strict=True) if (document, index, (span,)) in gold
        )
    # The best set is a run of the kinds in the order of their precision.
    ranked = sorted(KINDS, key=lambda kind: (kind != "verb", -right[kind] / max(found[kind], 1)))
    runs = (tuple(ranked[:count]) for count in range(1, len(ranked) + 1))
    return max(runs, key=lambda run: sum(right[kind] for kind in run) / (len(gold) + sum(found[kind] for kind in run)))
