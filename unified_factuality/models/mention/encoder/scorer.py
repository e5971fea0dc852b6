"""Scores mentions and finds events, given an encoder's vectors and the heads' weights. It needs no torch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unified_factuality.models.mention.encoder.windows import Item, Window, is_one_run, windows_of
from unified_factuality.models.neural.tokens import runs_of
from unified_factuality.schema.records import Sentence, Span
from unified_factuality.schema.spans import token_spans, tokens_under

Event = tuple[Span, float]
Array = NDArray[np.float32]

LIMIT = 3.0
_TOKENS_AT_ONCE = 32768


@dataclass(frozen=True)
class Scorer:
    """`encoder` is a Tokeniser with `vectors`. A head gives two outputs for a word: its score, and an event logit."""

    encoder: Any
    weights: Array  # [heads, 2, width]
    bias: Array  # [heads, 2]

    def scores(self, items: Sequence[Item]) -> list[list[float]]:
        """For each item, its mentions' scores: the mean of the outputs at a mention's first and last word."""
        scores = [[0.0] * len(item.mentions) for item in items]
        for window, outputs in self._outputs(items):
            for mention, first, last in window.mentions:
                scores[window.item][mention] = _on_scale((outputs[first][0] + outputs[last][0]) / 2)
        return scores

    def events(self, items: Sequence[Item]) -> list[list[Event]]:
        """For each item, the events that are found in it, in the text's order."""
        found: list[list[Event]] = [[] for _ in items]
        for window, outputs in self._outputs(items):
            for span, place, _ in window.words:
                score, logit = outputs[place]
                if logit > 0:
                    found[window.item].append((span, _on_scale(score)))
        return [whole_words(item.sentence, events) for item, events in zip(items, found, strict=True)]

    def _outputs(self, items: Sequence[Item]) -> Iterator[tuple[Window, list[list[float]]]]:
        windows = windows_of(self.encoder, items)
        for run in runs_of((len(window.ids) for window in windows), _TOKENS_AT_ONCE):
            vectors = self.encoder.vectors([w.ids for w in windows[run]], [w.reads for w in windows[run]])
            start = 0
            for window in windows[run]:
                own = vectors[start : start + len(window.reads)]
                yield window, (own @ self.weights[window.head].T + self.bias[window.head]).tolist()
                start += len(own)


def _on_scale(score: float) -> float:
    return round(min(LIMIT, max(-LIMIT, score)), 4) + 0.0  # never -0.0


def whole_words(sentence: Sentence, events: Sequence[Event]) -> list[Event]:
    """An event is a whole token where the corpus has tokens. Elsewhere the pieces of a Chinese word are joined."""
    tokens = token_spans(sentence) if events else []
    whole: list[Event] = []
    for span, score in events:
        if under := tokens_under([span], tokens):
            span = Span(tokens[under[0]].start, tokens[under[-1]].end)
        overlaps = bool(whole) and span.start < whole[-1][0].end
        if overlaps or (whole and not tokens and _is_same_word(sentence.text, whole[-1], (span, score))):
            whole[-1] = Span(whole[-1][0].start, span.end), whole[-1][1]
        else:
            whole.append((span, score))
    return whole


def _is_same_word(text: str, first: Event, second: Event) -> bool:
    """Neighbours are two events if each has several characters (宣布 取消), or their scores are far apart (想 去)."""
    (before, one), (after, other) = first, second
    shorter = min(before.end - before.start, after.end - after.start)
    return is_one_run(text, before, after) and shorter == 1 and abs(one - other) < 2
