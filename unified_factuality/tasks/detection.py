"""The spans of a document's events. Only sentences whose events are all annotated count."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unified_factuality.schema.predictions import Found, Prediction
from unified_factuality.schema.recipes import CorpusRecipe
from unified_factuality.schema.records import Document, Mention
from unified_factuality.schema.spans import token_spans
from unified_factuality.tasks.metrics import Array, Classes, ratio
from unified_factuality.tasks.task import TEXT, Item, Task


@dataclass(frozen=True)
class Detected:
    right: list[Mention]
    missed: list[Mention]
    false: set[Found]


def detected(document: Item, prediction: Prediction) -> Detected:
    """A mention is found by its extent, one of its spans or one of its tokens. A found span serves one mention."""
    assert isinstance(document, Document)
    offsets = {at: token_spans(sentence) for at, sentence in enumerate(document.sentences) if sentence.exhaustive}
    skipped = set(range(len(document.sentences))) - offsets.keys()
    unused = {span for span in prediction.spans or () if span.sentence not in skipped}
    gold = {(m.sentence, m.spans): m for m in document.mentions if m.sentence in offsets}
    right, missed = [], []
    for mention in sorted(gold.values(), key=lambda mention: len(mention.text)):
        pieces = (*mention.spans, *(offsets[mention.sentence][token] for token in mention.tokens))
        forms = [Found(mention.sentence, mention.spans[0].start, mention.spans[-1].end)]
        forms += [Found(mention.sentence, piece.start, piece.end) for piece in pieces]
        if matching := [form for form in forms if form in unused]:
            unused.remove(matching[0])
            right.append(mention)
        else:
            missed.append(mention)
    return Detected(right, missed, unused)


class DetectionTask(Task):
    name = "detection"
    unit = "document"
    given = TEXT
    primary = "f1"
    answer = "spans"
    gold = "exhaustive sentences"
    can_run_end_to_end = True

    def items(self, document: Document) -> Sequence[Item]:
        return [document] if any(sentence.exhaustive for sentence in document.sentences) else []

    def accepts(self, prediction: Prediction) -> bool:
        return prediction.spans is not None

    def classes(self, recipe: CorpusRecipe) -> Classes:
        return Classes()

    def is_wrong(self, item: Item, prediction: Prediction) -> bool:
        return self.error(item, prediction) > 0

    def error(self, item: Item, prediction: Prediction) -> float:
        events = detected(item, prediction)
        return len(events.missed) + len(events.false)

    def statistics(self, items: Sequence[Item], predictions: Sequence[Prediction], classes: Classes) -> Array:
        """The numbers of right, found and gold events."""
        rows = []
        for events in map(detected, items, predictions):
            right = len(events.right)
            rows.append((right, right + len(events.false), right + len(events.missed)))
        return np.array(rows, float).reshape(-1, 3)

    def metrics(self, sums: Array, classes: Classes) -> dict[str, Array]:
        right, found, gold = np.moveaxis(sums, -1, 0)
        return {
            "f1": ratio(2 * right, found + gold),
            "precision": ratio(right, found),
            "recall": ratio(right, gold),
        }
