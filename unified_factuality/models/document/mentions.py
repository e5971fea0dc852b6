"""The mentions that a document-level model works from: the annotated ones, or those of section 5.6."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from unified_factuality.models.document.cues import Cue, CueLabeller, folded_words, shipped_labeller
from unified_factuality.schema.labels import Label
from unified_factuality.schema.records import Document

SELECTED = 5
HEADLINE_WORDS = 4


@dataclass(frozen=True)
class LabelledMention:
    """A mention with its sentence label. `id` and `trigger` (a character offset) are those of an annotated one."""

    sentence: int
    label: Label
    id: str | None = None
    trigger: int = 0


def bare_words(text: str) -> list[str]:
    """Without punctuation."""
    return [word for word in folded_words(text) if word[0].isalnum()]


def rouge_1(event: str, texts: Iterable[str]) -> Iterator[float]:
    """The F1 of each text's words against the event's."""
    wanted = Counter(bare_words(event))
    size = wanted.total()
    for text in texts:
        bag = Counter(bare_words(text))
        shared = (bag & wanted).total()
        yield 2 * shared / (size + bag.total()) if shared else 0.0


def event_of(document: Document) -> str:
    """Where no event is stated the headline stands in: the first sentence that is more than a date or a name."""
    if document.event and document.event.strip():
        return document.event
    texts = [sentence.text for sentence in document.sentences]
    full = (text for text in texts if sum(not word.isdecimal() for word in bare_words(text)) >= HEADLINE_WORDS)
    return next(full, texts[0] if texts else "")


def select(document: Document) -> list[int]:
    """The five sentences nearest to the event, in the document's order. Of equals, the earlier wins.

    The paper ranks "the remaining sentences", so a headline that stands in for the event is left out, unless it is all.
    """
    event = event_of(document)
    texts = {index: sentence.text for index, sentence in enumerate(document.sentences) if bare_words(sentence.text)}
    if event != document.event:
        texts = {index: text for index, text in texts.items() if text != event} or texts
    ranked = ((-score, index) for index, score in zip(texts, rouge_1(event, texts.values()), strict=True))
    return sorted(index for _, index in heapq.nsmallest(SELECTED, ranked))


class MentionFinder:
    """Gives a document's mentions. `cues` replace the shipped lists, for every language."""

    def __init__(self, end_to_end: bool, cues: Sequence[Cue] = ()) -> None:
        self._end_to_end = end_to_end
        self._own = CueLabeller(cues) if cues else None

    def __call__(self, document: Document) -> list[LabelledMention]:
        guessed: dict[int, Label] = {}

        def by_cues(index: int) -> Label:
            if index not in guessed:
                labeller = self._own or shipped_labeller(document.language)
                guessed[index] = labeller.label(document.sentences[index].text)
            return guessed[index]

        if self._end_to_end or not document.mentions:
            return [LabelledMention(index, by_cues(index)) for index in select(document)]
        return [
            LabelledMention(m.sentence, m.label or by_cues(m.sentence), m.id, m.spans[0].start)
            for m in document.mentions
        ]
