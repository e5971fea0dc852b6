"""TruthTeller's negation and uncertainty: what a predicate's own modifiers say of it."""

from collections.abc import Iterator
from functools import reduce

from unified_factuality.models.mention.rules.tree import AUXILIARIES, SUBJECTS, Tree
from unified_factuality.models.mention.rules.truth import COUNTERFACTUAL, FACT, FALSE, UNKNOWN, Mode, Truth


def _modes(**words: str) -> dict[str, Mode]:
    return {word: Mode[mode.upper()] for mode, listed in words.items() for word in listed.split()}


_MODALS = _modes(
    future="will 'll ll wo won't shall sha",
    likely="would 'd wouldn't",
    intended="should shouldn't must ought",
    possible="may might could can ca",
)
_MODIFIERS = _modes(
    reported="reportedly",
    future="tomorrow upcoming forthcoming impending future",
    likely="allegedly apparently likely presumably probably purportedly seemingly supposedly alleged apparent probable "
    "purported supposed suspected",
    intended="hopefully anticipated expected intended pending planned projected promised proposed scheduled",
    possible="conceivably maybe perhaps possibly potentially any hypothetical possible potential prospective",
)
_NEGATIVE_PRONOUNS = frozenset({"neither", "nobody", "none", "noone", "nothing"})
_NEGATIVE_ADVERBS = frozenset({"almost", "hardly", "nearly", "neither", "never", "nowhere", "scarcely"})
_NEGATIVE_VALUES = frozenset({"0", "absent", "neg", "negative", "nil", "no", "none", "not", "zero"})
_IRREALIS = frozenset({"'d", "could", "might", "need", "ought", "should", "would"})
_PERCEPTIONS = frozenset({"feel", "hear", "see", "sense", "smell", "tell"})
_FOCUSING = frozenset({"just", "merely", "only", "simply"})  # "not only" denies nothing
_CONDITIONS = frozenset({"assuming", "if", "lest", "provided", "supposing", "unless", "whether"})


def own_truth(tree: Tree, token: int) -> Truth:
    """From negation, modals, adverbs and tense."""
    cues = [] if _is_counterfactual(tree, token) else [*modality(tree, token)]
    negated = is_negated(tree, token)
    if is_ability(tree, token) and (negated or tree.lemmas[token] in _PERCEPTIONS):  # "cannot go", "could hear"
        cues = [cue for cue in cues if cue.mode != Mode.POSSIBLE]
    return reduce(Truth.under, cues, FALSE if negated else FACT)


def is_ability(tree: Tree, token: int) -> bool:
    return bool(tree.words_below(token, "aux") & {"can", "ca", "could", "can't", "cannot", "couldn't"})


def mood(tree: Tree, token: int) -> Truth:
    """From conditionals, questions and commands, which a clause's conjuncts share."""
    if not tree.is_clause(token):
        return FACT
    if _is_counterfactual(tree, token):
        return COUNTERFACTUAL
    if is_condition(tree, token) or is_question(tree, token):
        return UNKNOWN
    if any(is_condition(tree, child) for child in tree.below(token, "advcl")):
        return Truth(True, Mode.POSSIBLE if tree.forms[token] == "that" else Mode.INTENDED)
    is_announced = tree.heads[token] == token and "to" in tree.words_below(token, "aux")  # "Bank to close"
    return Truth(True, Mode.INTENDED) if is_announced or _is_command(tree, token) else FACT


def _is_counterfactual(tree: Tree, token: int) -> bool:
    """Either half of "if she had gone, she would have won", and "if only she had gone" or "she should have gone"."""
    if is_condition(tree, token):
        is_wish = any(tree.words[mark + 1 : mark + 2] == ["only"] for mark in tree.below(token, "mark"))
        return _is_past_perfect(tree, token) and (is_wish or bool(_perfect_modals(tree, tree.heads[token])))
    modals = _perfect_modals(tree, token)
    if modals & {"should", "ought", "need"}:
        return True
    if modals & {"would", "'d"} and tree.relations[token] != "ccomp":  # "I think he would have gone" is a guess
        return True
    return bool(modals) and any(
        is_condition(tree, child) and _is_past_perfect(tree, child) for child in tree.below(token, "advcl")
    )


def _is_past_perfect(tree: Tree, token: int) -> bool:
    return bool(tree.words_below(token, "aux") & {"had", "'d"})


def _perfect_modals(tree: Tree, token: int) -> set[str]:
    return tree.words_below(token, "aux") & _IRREALIS if tree.is_perfect(token) else set()


def _is_command(tree: Tree, token: int) -> bool:
    if tree.heads[token] != token or tree.first[token] != token or tree.has(token, *SUBJECTS):
        return False
    verb = min(tree.below(token, *AUXILIARIES), default=token)
    is_bare = tree.tags[verb] in ("VB", "VBP") and tree.words[verb] == tree.lemmas[verb]
    return is_bare and tree.lemmas[verb] not in ("hope", "love", "thank")  # these drop their "I"


def is_condition(tree: Tree, token: int) -> bool:
    if tree.markers[token] in _CONDITIONS:
        return True
    if tree.relations[token] != "advcl" or tree.markers[token] or not _is_inverted(tree, token):
        return False
    return tree.words[min(tree.below(token, *AUXILIARIES), default=token)] in ("had", "should", "were")  # "had he gone"


def _is_inverted(tree: Tree, token: int) -> bool:
    verb = min(tree.below(token, *AUXILIARIES), default=token if tree.lemmas[token] == "be" else None)
    return verb is not None and verb < min(tree.below(token, *SUBJECTS), default=-1)


def is_question(tree: Tree, token: int) -> bool:
    if tree.forms[token] != "that" or not any("?" in word for word in tree.words_below(token, "punct")):
        return False
    # "Why did he go?" takes the going for granted.
    asks_detail = any(tree.tags[child][0] == "W" for child in tree.children[token])
    return not asks_detail or any(tree.tags[child] == "MD" for child in tree.below(token, "aux"))


def modality(tree: Tree, token: int) -> Iterator[Truth]:
    """What each of a predicate's modals, hedges and words of the future says of it."""
    for child in tree.below(token, "aux"):
        word = tree.words[child]
        if word not in _MODALS or (word == "'d" and tree.tags[child] != "MD"):
            continue
        yield Truth(True, Mode.LIKELY if word == "must" and tree.is_perfect(token) else _MODALS[word])
    for child in tree.below(token, "advmod", "amod", "npadvmod", "det"):
        if mode := _MODIFIERS.get(tree.words[child]):
            yield Truth(True, mode)
    is_next = any("next" in tree.words_below(time, "amod") for time in tree.below(token, "npadvmod", "pobj"))
    if (is_next and not tree.is_past(token)) or (tree.words[token] == "going" and tree.has(token, "xcomp")):
        yield Truth(True, Mode.FUTURE)


def is_negated(tree: Tree, token: int) -> bool:
    if tree.markers[token] in ("without", "instead") or tree.words_below(token, "det") & {"no", "neither"}:
        return True
    if tree.before(token, 2) in ("rather than", "let alone", "anything but") or is_field_denied(tree, token):
        return True
    verbs = (token, *tree.below(token, *AUXILIARIES))
    negations = (child for verb in verbs for child in tree.below(verb, "neg"))
    if any(_FOCUSING.isdisjoint(tree.words[child + 1 : child + 2]) for child in negations):
        return not _is_only_late(tree, token)
    if not tree.is_clause(token):
        return "nor" in tree.words_below(tree.first[token], "cc")
    if any(tree.words[near].endswith(("n't", "cannot")) for near in (token, *tree.children[token])):  # left unsplit
        return not tree.has(token, "neg")
    for adverb in tree.below(token, "advmod", "preconj"):
        if tree.words[adverb] in _NEGATIVE_ADVERBS and tree.word_class(token) == "verb":
            return True
        if tree.words[adverb] in ("longer", "more") and tree.before(adverb) == "no":
            return True
    if tree.before(min(tree.below(token, *AUXILIARIES), default=token)) == "nor":
        return True
    arguments = list(tree.below(token, "nsubj", "nsubjpass", "dobj"))
    if _is_inverted(tree, token):  # "at no time did he go"
        arguments += tree.below(token, "pobj")
    return any(_is_nothing(tree, argument) for argument in arguments)


def _is_only_late(tree: Tree, token: int) -> bool:
    """As in "did not leave until May", where the leaving took place."""
    is_simple_past = "did" in tree.words_below(token, "aux")
    return is_simple_past and any(tree.markers[child] == "until" for child in tree.below(token, "pobj", "advcl"))


def _is_nothing(tree: Tree, token: int) -> bool:
    """As "nobody", "no witness" or "not one witness", but not "nobody except her"."""
    if tree.words[token + 1 : token + 2] in (["but"], ["except"]):
        return False
    start = min([token, *tree.children[token]])
    if any(tree.before(end, 2) in ("not one", "not a") for end in (start + 1, start + 2)) and start < token:
        return tree.relations[token] != "dobj"
    return tree.words[token] in _NEGATIVE_PRONOUNS or bool(
        tree.words_below(token, "det", "preconj") & {"no", "neither"}
    )


def is_field_denied(tree: Tree, token: int) -> bool:
    """As in a form's "Fever: none". The value ends the field, or has one more word, as in "not seen"."""
    separator, value, *rest = [*tree.words[token + 1 : token + 5], ".", ".", ".", "."][:4]
    return separator in (":", "-", "=") and value in _NEGATIVE_VALUES and not set(rest).isdisjoint({".", ",", ";"})
