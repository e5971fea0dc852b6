"""Finds the words that name events."""

from collections.abc import Collection, Iterator
from functools import cache

from unified_factuality.models.mention.rules.lexicon import word_lists
from unified_factuality.models.mention.rules.tree import Tree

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
