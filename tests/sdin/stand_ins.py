"""A few lines in place of each pretrained model that `nli` reads with."""

import re

from unified_factuality.models.document.nli.reading import Relation
from unified_factuality.schema.records import Span


class Closings:
    def find_events(self, sentences):
        for sentence in sentences:
            score = (
                -2
                if re.search("not|denied", sentence.text)
                else 1.5
                if re.search("may|will| to ", sentence.text)
                else 3
            )
            yield [(Span(*match.span()), score) for match in re.finditer(r"clos\w+", sentence.text)]

    def save(self, folder):
        pass

    @classmethod
    def load(cls, folder):
        return cls()


def relation(premise, hypothesis):
    """With the habits of a model trained on MNLI: "may" entails, and much that is beside the point contradicts."""
    if hypothesis.startswith("It is not true"):
        return Relation(0.6, 0.2, 0.2) if re.search("open|denied", premise) else Relation(0.05, 0.9, 0.05)
    if re.search("not|denied|open|hired|Nobody|considering", premise):
        return Relation(0.01, 0.04, 0.95)
    return Relation(0.95, 0.04, 0.01) if "clos" in premise else Relation(0.02, 0.96, 0.02)
