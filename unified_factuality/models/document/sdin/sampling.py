"""Section 5.1: which mentions train the inference task."""

import random
from collections.abc import Sequence

from unified_factuality.schema.labels import Label, inference_of


def hypotheses(labels: Sequence[Label], document: Label, rng: random.Random) -> list[int]:
    """One mention at random where all agree; else every mention that does not support the document's label.

    This reads the answer, so it chooses training targets only: every mention is a premise, and every one is scored.
    """
    if len(set(labels)) == 1:
        return [rng.randrange(len(labels))]
    return [index for index, label in enumerate(labels) if inference_of(label, document) != "SP"]
