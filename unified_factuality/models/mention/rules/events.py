"""Finds the words that name events."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from unified_factuality.models.mention.parsing import parses
from unified_factuality.models.mention.rules.lexicon import word_lists
from unified_factuality.models.mention.rules.tree import Tree
from unified_factuality.schema.records import Document

# Corpora differ in what they call an event. `verb` is always one.
KINDS = ("verb", "noun", "adjective", "nominal", "be", "modifier")
DEFAULT_KINDS = ("verb", "noun")


@cache
def _nouns() -> tuple[tuple[str, ...], frozenset[str], frozenset[str]]:
    lists = word_lists("event_nouns.toml")
    return tuple(lists["endings"].split()), frozenset(lists["things"].split()), frozenset(lists["events"].split())


def kind_of(tree: Tree, token: int) -> str | None:
    """`adjective` and `nominal` are predicates with a copula; `modifier` stands before a noun ("the ruling party")."""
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
    if tree.has(token, "cop"):
        return "adjective" if word_class == "adjective" else "nominal"
    return None


def events_in(tree: Tree, kinds: Collection[str]) -> Iterator[int]:
    return (token for token in range(len(tree.heads)) if kind_of(tree, token) in kinds)


def best_kinds(validation: Sequence[Document]) -> tuple[str, ...]:
    """The kinds of word with the best F1 on the sentences in which every event is marked."""
    gold = {(d.id, m.sentence, m.spans) for d in validation for m in d.mentions if d.sentences[m.sentence].exhaustive}
    if not gold:
        return DEFAULT_KINDS
    places = [(d.id, index, s) for d in validation for index, s in enumerate(d.sentences) if s.exhaustive]
    found, right = Counter[str | None](), Counter[str | None]()
    for (document, index, _), parse in zip(places, parses([sentence for _, _, sentence in places]), strict=True):
        tree = Tree(parse)
        kinds = [kind_of(tree, token) for token in range(len(parse.offsets))]
        found.update(kinds)
        right.update(
            kind for kind, span in zip(kinds, parse.offsets, strict=True) if (document, index, (span,)) in gold
        )
    # The best set is a run of the kinds in the order of their precision.
    ranked = sorted(KINDS, key=lambda kind: (kind != "verb", -right[kind] / max(found[kind], 1)))
    runs = (tuple(ranked[:count]) for count in range(1, len(ranked) + 1))
    return max(runs, key=lambda run: sum(right[kind] for kind in run) / (len(gold) + sum(found[kind] for kind in run)))
