"""Turns the network's outputs into scores of mentions, found events, and the figure that chooses an epoch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import StatisticsError, correlation, fmean

from unified_factuality.models.mention.encoder.network import Network, on_scale
from unified_factuality.models.mention.encoder.windows import Item, Window
from unified_factuality.models.neural.hardware import predicting
from unified_factuality.models.neural.text_encoder import runs_of
from unified_factuality.schema.records import Mention, Sentence, Span
from unified_factuality.schema.spans import token_spans, tokens_under
from unified_factuality.text.words import is_unspaced

Event = tuple[Span, float]

_TOKENS_AT_ONCE = 2048


def _outputs(network: Network, windows: Sequence[Window]) -> Iterator[tuple[Window, list[float], list[float | None]]]:
    """Each window with its mentions' scores and its words' scores; None for a word that is no event."""
    for run in runs_of((len(window.ids) for window in windows), _TOKENS_AT_ONCE):
        with predicting(network):
            mentions, words = network(windows[run])
        scores = iter(on_scale(mentions))
        pairs = zip(on_scale(words[:, 0]), words[:, 1].tolist(), strict=True)
        events = (score if logit > 0 else None for score, logit in pairs)
        for window in windows[run]:
            yield window, [next(scores) for _ in window.mentions], [next(events) for _ in window.words]


def mention_scores(network: Network, windows: Sequence[Window]) -> Iterator[tuple[Window, Mention, float]]:
    for window, scores, _ in _outputs(network, windows):
        for (mention, _, _), score in zip(window.mentions, scores, strict=True):
            yield window, mention, score


def found_events(network: Network, items: Sequence[Item], windows: Sequence[Window]) -> list[list[Event]]:
    """For each item, in the text's order."""
    found: list[list[Event]] = [[] for _ in items]
    for window, _, scores in _outputs(network, windows):
        pairs = zip(window.words, scores, strict=True)
        found[window.item] += [(span, score) for (span, _, _), score in pairs if score is not None]
    return [_whole_words(item.sentence, events) for item, events in zip(items, found, strict=True)]


def _whole_words(sentence: Sentence, events: Sequence[Event]) -> list[Event]:
    """An event is a whole token where the corpus has tokens; else neighbouring Chinese characters make one."""
    tokens = token_spans(sentence) if events else []
    whole: list[Event] = []
    for span, score in events:
        if under := tokens_under([span], tokens):
            span = Span(tokens[under[0]].start, tokens[under[-1]].end)
        if whole and (span.start < whole[-1][0].end or (not tokens and _continues(sentence.text, whole[-1][0], span))):
            whole[-1] = Span(whole[-1][0].start, span.end), whole[-1][1]
        else:
            whole.append((span, score))
    return whole


def _continues(text: str, before: Span, after: Span) -> bool:
    """Whether two neighbours are characters of what may be one word, in a script without spaces."""
    return before.end == after.start and is_unspaced(text[before.start]) and is_unspaced(text[after.start])


def scoring_merit(network: Network, windows: Sequence[Window]) -> float:
    """Pearson's r less the MAE, averaged over heads."""
    pairs: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for window, mention, score in mention_scores(network, windows):
        if mention.score is not None:
            pairs[window.head].append((mention.score, score))
    return fmean(_pearson(each) - fmean(abs(gold - ours) for gold, ours in each) for each in pairs.values())


def _pearson(pairs: Sequence[tuple[float, float]]) -> float:
    try:
        return correlation([gold for gold, _ in pairs], [ours for _, ours in pairs])
    except StatisticsError:  # one side is constant
        return 0.0


def finding_merit(network: Network, windows: Sequence[Window]) -> float:
    """F1 over words."""
    right = total = 0
    for window, _, scores in _outputs(network, windows):
        for (_, _, is_event), score in zip(window.words, scores, strict=True):
            right += is_event and score is not None
            total += is_event + (score is not None)
    return 2 * right / max(total, 1)
