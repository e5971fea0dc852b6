"""Small documents for the tests of the baselines."""

import importlib.util
import re

import pytest

from unified_factuality.models.protocol import Context
from unified_factuality.schema.records import Document, Mention, Sentence, Span

needs_spacy = pytest.mark.skipif(
    importlib.util.find_spec("en_core_web_sm") is None, reason="run: python -m spacy download en_core_web_sm"
)


def marked(text, score=None, name="0", **fields):
    """A document of one sentence, whose one mention is in square brackets."""
    before, word, after = re.split(r"[\[\]]", text)
    mention = Mention(f"t/{name}/m", 0, (Span(len(before), len(before + word)),), (), word, score)
    return Document(f"t/{name}", name, "t", "en", (Sentence("0", before + word + after, **fields),), (mention,))


def clause(verb, negated, score=None, name="0"):
    """ "Ann did (not) VERB", with a parse of its own."""
    rows = [("Ann", "NNP", "nsubj"), ("did", "VBD", "aux"), (verb, "VB", "ROOT")]
    if negated:
        rows.insert(2, ("not", "RB", "neg"))
    tokens, pos, relations = zip(*rows, strict=True)
    parse = {
        "tokens": tokens,
        "lemmas": tokens,
        "pos": pos,
        "relations": relations,
        "heads": (len(rows) - 1,) * len(rows),
    }
    return marked(f"{' '.join(tokens[:-1])} [{verb}]", score, name, **parse)


def clauses(verbs):
    return [clause(verb, no, -3.0 if no else 3.0, f"{verb}{no}") for verb in verbs.split() for no in (0, 1)]


def fitted(model, train, validation, folder, task="mention"):
    model.fit(train, validation, Context(task, 0, folder))
    return model


def scores(model, documents):
    return [prediction.score for prediction in model.predict(documents)]
