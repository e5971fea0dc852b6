"""Which linguistic phenomena bear on a mention, by the cues that the rules find."""

from collections.abc import Iterator, Sequence

from unified_factuality.errors import UserError
from unified_factuality.models.mention.parsing import parsed_mentions
from unified_factuality.models.mention.rules.cues import is_condition, is_negated, is_question, modality
from unified_factuality.models.mention.rules.propagation import PARTS, Annotation, annotate_tree
from unified_factuality.models.mention.rules.tree import Tree
from unified_factuality.models.mention.rules.truth import Mode
from unified_factuality.schema.records import Document
from unified_factuality.text.languages import base_language

PHENOMENA = (
    "negation",
    "modal",
    "conditional",
    "question",
    "reported speech",
    "future",
    "embedding verb",
    "nominal event",
)
_BY_MODE = {Mode.FUTURE: "future", Mode.REPORTED: "reported speech"}


def phenomena(documents: Sequence[Document]) -> dict[str, frozenset[str]]:
    """For each mention's id, those of `PHENOMENA` that are on its own word or on a predicate that embeds it.

    A mention may have several, or none. The documents must be English; their scores are not read.
    """
    for document in documents:
        if base_language(document.language) != "en":
            raise UserError(f"phenomena are found by rules for English, and {document.id} is in {document.language}")
    found = {}
    for parse, mentions in parsed_mentions(documents):
        tree = Tree(parse)
        in_scope = _in_scope(tree)
        for mention in mentions:
            token = parse.head_of(mention)
            found[mention.id] = in_scope[token]
            if tree.word_class(token) == "noun":
                found[mention.id] |= {"nominal event"}
    return found


def _in_scope(tree: Tree) -> dict[int, frozenset[str]]:
    annotations = annotate_tree(tree)
    found: dict[int, frozenset[str]] = {}
    for token in tree.order:
        head = tree.heads[token]
        if head != token and tree.relations[token] in PARTS:
            found[token] = found[head]
            continue
        found[token] = frozenset(_cued(tree, token, annotations[token]))
        if annotations[token].governor:
            found[token] |= found[head]
        if tree.shares_auxiliaries(token):
            found[token] |= found.get(tree.first[token], frozenset())
    return found


def _cued(tree: Tree, token: int, annotation: Annotation) -> Iterator[str]:
    if is_negated(tree, token):
        yield "negation"
    for cue in modality(tree, token):
        yield _BY_MODE.get(cue.mode, "modal")
    if tree.is_clause(token):
        if is_question(tree, token) or tree.markers[token] == "whether":
            yield "question"
        elif any(is_condition(tree, clause) for clause in (token, *tree.below(token, "advcl"))):
            yield "conditional"
    if annotation.governor:
        mode = annotation.governor.affirmed.mode
        if mode in _BY_MODE:
            yield _BY_MODE[mode]
        elif tree.forms[token] != "np" and tree.word_class(tree.heads[token]) == "verb":
            yield "embedding verb"
