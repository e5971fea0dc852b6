"""Documents as SDIN reads them: tokenised once, with their mentions in groups of bounded size."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from unified_factuality.models.document.mentions import LabelledMention, MentionFinder
from unified_factuality.models.neural.text_encoder import TextEncoder
from unified_factuality.schema.labels import INFERENCES, LABELS, Label, inference_of
from unified_factuality.schema.records import Document, Span


@dataclass(frozen=True)
class Group:
    """Mentions of one document that are each other's premises, with their sentences' token ids. No answer is here."""

    mentions: Sequence[LabelledMention]
    sequences: Sequence[tuple[int, ...]]

    def pick(self, indices: Sequence[int]) -> "Group":
        return Group([self.mentions[i] for i in indices], [self.sequences[i] for i in indices])

    def cut(self, most: int) -> list["Group"]:
        """Consecutive parts of nearly equal size. Pairs of mentions then cost no more than `most` for each mention."""
        size = len(self.mentions)
        parts = math.ceil(size / most)
        return [self.pick(range(size * part // parts, size * (part + 1) // parts)) for part in range(parts)]


def hypotheses(labels: Sequence[Label], document: Label, chance: random.Random) -> list[int]:
    """Section 5.1: one mention at random where all agree; else each that does not support the document's label.

    This reads the answer, so it chooses training targets only: every mention is a premise, and every one is scored.
    """
    if len(set(labels)) == 1:
        return [chance.randrange(len(labels))]
    return [index for index, label in enumerate(labels) if inference_of(label, document) != "SP"]


@dataclass(frozen=True)
class Example:
    """A group with its targets, as class numbers: the document's, and the inference labels of the sampled mentions."""

    group: Group
    document: int
    inferences: dict[int, int]

    @classmethod
    def of(cls, group: Group, label: Label, sampling: bool, chance: random.Random) -> "Example":
        labels = [mention.label for mention in group.mentions]
        sampled = hypotheses(labels, label, chance) if sampling else range(len(labels))
        return cls(group, LABELS.index(label), {i: INFERENCES.index(inference_of(labels[i], label)) for i in sampled})


def groups_of(documents: Sequence[Document], find: MentionFinder, encoder: TextEncoder) -> list[Group]:
    """One for each document, with all its mentions."""
    found = [find(document) for document in documents]
    texts = [d.sentences[m.sentence].text for d, mentions in zip(documents, found, strict=True) for m in mentions]
    tokenised = iter(encoder.tokenise(texts))

    def sequence(mention: LabelledMention) -> tuple[int, ...]:
        tokens = next(tokenised)
        return tuple(encoder.window(tokens, tokens.under(Span(mention.trigger, mention.trigger + 1)).start))

    return [Group(mentions, [sequence(mention) for mention in mentions]) for mentions in found]
