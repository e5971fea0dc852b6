"""Models that stand in for trained ones."""

import re

from unified_factuality.schema.predictions import Prediction, Weight
from unified_factuality.schema.records import Span


class Stateless:
    def save(self, folder):
        pass

    @classmethod
    def load(cls, folder):
        return cls()


class FirstWord(Stateless):
    def find_events(self, sentences):
        assert not any(sentence.tokens for sentence in sentences)
        return [[(Span(0, len(sentence.text.split()[0])), 3.4)] for sentence in sentences]


class Verbs(Stateless):
    """Knows a few verbs. One is negative after "not" or "n't" and a single space, so only plain text reads right."""

    def find_events(self, sentences):
        events = [
            [Span(*m.span()) for m in re.finditer(r"\b(leave|left|go|closed?|refused)\b", s.text)] for s in sentences
        ]
        scores = self.score_events(sentences, events)
        return [list(zip(*pair, strict=True)) for pair in zip(events, scores, strict=True)]

    def score_events(self, sentences, events):
        return [
            [-3 if sentence.text[: span.start].endswith((" not ", "n't ")) else 3 for span in spans]
            for sentence, spans in zip(sentences, events, strict=True)
        ]


class Doubter(Stateless):
    def predict(self, documents):
        mentions = [mention for document in documents for mention in document.mentions]
        assert all(mention.score is None and mention.label is None for mention in mentions)
        return [Prediction(mention.id, label="PS-") for mention in mentions]


class Silent(Stateless):
    def predict(self, documents):
        return []


class Judge(Stateless):
    def predict(self, documents):
        [document] = documents
        assert document.event and not document.mentions
        weights = Weight(0, 0.3, label="CT+"), Weight(1, 0.0), Weight(2, 0.25), Weight(2, 0.45)
        return [Prediction(document.id, label="CT-", weights=weights)]
