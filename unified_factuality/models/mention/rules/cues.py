"""TruthTeller's negation and uncertainty: what a predicate's own modifiers say of it."""

from collections.abc import Iterator
from functools import reduce

from unified_factuality.models.mention.rules.tree import AUXILIARIES, SUBJECTS, Tree
from unified_factuality.models.mention.rules.truth import FACT, FALSE, UNKNOWN, Mode, Truth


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
_PERCEPTIONS = frozenset({"feel", "hear", "see", "sense", "smell", "tell"})
_CONDITIONS = frozenset({"assuming", "if", "lest", "provided", "supposing", "unless", "whether"})


def own_truth(tree: Tree, token: int) -> Truth:
    """From negation, modals, adverbs and tense."""
    cues = [*modality(tree, token)]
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
    if is_condition(tree, token) or is_question(tree, token):
        return UNKNOWN
    if any(is_condition(tree, child) for child in tree.below(token, "advcl")):
        return Truth(True, Mode.POSSIBLE if tree.forms[token] == "that" else Mode.INTENDED)
    return Truth(True, Mode.INTENDED) if _is_command(tree, token) else FACT


def _is_command(tree: Tree, token: int) -> bool:
    if tree.heads[token] != token or tree.first[token] != token or tree.has(token, *SUBJECTS):
        return False
    verb = min(tree.below(token, *AUXILIARIES), default=token)
    is_bare = tree.tags[verb] in ("VB", "VBP") and tree.words[verb] == tree.lemmas[verb]
    return is_bare and tree.lemmas[verb] not in ("hope", "love", "thank")  # these drop their "I"


def is_condition(tree: Tree, token: int) -> bool:
    if tree.markers[token] in _CONDITIONS:
        return True
    return tree.relations[token] == "advcl" and not tree.markers[token] and _is_inverted(tree, token)  # "had he gone"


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
    auxiliaries = tree.words_below(token, "aux")
    perfect = bool(auxiliaries & {"have", "'ve"})
    for child in tree.below(token, "aux"):
        word = tree.words[child]
        if word not in _MODALS or (word == "'d" and tree.tags[child] != "MD"):
            continue
        if perfect and word in ("should", "ought"):  # counterfactual
            yield Truth(False, Mode.LIKELY)
        else:
            yield Truth(True, Mode.LIKELY if perfect and word == "must" else _MODALS[word])
    for child in tree.below(token, "advmod", "amod", "npadvmod", "det"):
        if mode := _MODIFIERS.get(tree.words[child]):
            yield Truth(True, mode)
    is_next = any("next" in tree.words_below(time, "amod") for time in tree.below(token, "npadvmod", "pobj"))
    if (is_next and not tree.is_past(token)) or (tree.words[token] == "going" and tree.has(token, "xcomp")):
        yield Truth(True, Mode.FUTURE)


def is_negated(tree: Tree, token: int) -> bool:
    if tree.markers[token] in ("without", "instead") or tree.words_below(token, "det") & {"no", "neither"}:
        return True
    verbs = (token, *tree.below(token, *AUXILIARIES))
    negations = (child for verb in verbs for child in tree.below(verb, "neg"))
    if any(tree.words[child + 1 : child + 2] not in (["only"], ["just"]) for child in negations):
        return True
    if not tree.is_clause(token):
        return False
    if any(tree.words[near].endswith(("n't", "cannot")) for near in (token, *tree.children[token])):  # left unsplit
        return not tree.has(token, "neg")
    for adverb in tree.below(token, "advmod", "preconj"):
        if tree.words[adverb] in _NEGATIVE_ADVERBS and tree.word_class(token) == "verb":
            return True
        if tree.words[adverb] in ("longer", "more") and tree.words[max(adverb - 1, 0)] == "no":
            return True
    if tree.words[max(min(tree.below(token, *AUXILIARIES), default=token) - 1, 0)] == "nor":
        return True
    return any(
        tree.words[argument] in _NEGATIVE_PRONOUNS or tree.words_below(argument, "det", "preconj") & {"no", "neither"}
        for argument in tree.below(token, "nsubj", "nsubjpass", "dobj")
    )
