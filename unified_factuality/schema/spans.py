"""How tokens, spans and sentences relate to text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from unified_factuality.schema.records import Sentence, Span


def token_spans(sentence: Sentence) -> list[Span]:
    """Where each token lies in the text. Raises ValueError if the text lacks one."""
    spans, end = [], 0
    for token in sentence.tokens:
        start = sentence.text.index(token, end)
        end = start + len(token)
        spans.append(Span(start, end))
    return spans


def tokens_under(spans: Iterable[Span], offsets: Sequence[Span]) -> tuple[int, ...]:
    """The indices of the tokens that the spans touch, given the sentence's `token_spans`."""
    touched: dict[int, None] = {}
    for span in spans:
        first = bisect_right(offsets, span.start, key=lambda token: token.end)
        touched.update(dict.fromkeys(range(first, bisect_left(offsets, span.end, key=lambda token: token.start))))
    return tuple(touched)


def span_text(text: str, spans: Iterable[Span]) -> str:
    return " ".join([text[span.start : span.end] for span in spans])
