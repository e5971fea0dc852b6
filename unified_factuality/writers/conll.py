"""The CoNLL of Stanovsky et al. (2017): index, token, score, POS, head, relation and lemma, with `_` for none."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.schema.spans import token_spans, tokens_under
from unified_factuality.text.words import word_offsets

_PIECE = re.compile(r"\S+")


def conll_text(document: Document) -> str:
    """A block of rows per sentence, each followed by a blank line. A mention's score stands on one of its tokens."""
    return "".join(_block(*scored) for scored in _scored(document))


def left_out(document: Document) -> int:
    """How many mentions have no token of their own: the format holds one score a token."""
    return len(document.mentions) - sum(len(scores) for _, _, scores in _scored(document))


def _scored(document: Document) -> Iterator[tuple[Sentence, Sequence[str], dict[int, float]]]:
    by_sentence = defaultdict(list)
    for mention in document.mentions:
        by_sentence[mention.sentence].append(mention)
    for index, sentence in enumerate(document.sentences):
        mentions = by_sentence[index]
        offsets = token_spans(sentence) if sentence.tokens else _tokenised(sentence.text, mentions)
        scores: dict[int, float] = {}
        under = [(tokens_under(m.spans, offsets), m.score) for m in mentions if m.score is not None]
        for tokens, score in sorted(under, key=lambda pair: len(pair[0])):  # a longer mention has other tokens to use
            inside = set(tokens)
            heads = [
                t for t in tokens if sentence.heads and (sentence.heads[t] == t or sentence.heads[t] not in inside)
            ]
            if (free := next((token for token in (*heads, *tokens) if token not in scores), None)) is not None:
                scores[free] = score
        if offsets:
            yield sentence, [sentence.text[span.start : span.end] for span in offsets], scores


def _tokenised(text: str, mentions: Sequence[Mention]) -> list[Span]:
    """Words, punctuation marks and Chinese characters. A trigger is cut only at spaces and at other triggers' edges."""
    spans = [span for mention in mentions for span in mention.spans]
    reach: dict[int, int] = {}
    for span in spans:
        reach[span.start] = max(span.end, reach.get(span.start, 0))
    tokens, covered = list[Span](), 0
    for start, end in pairwise(sorted({0, len(text), *reach, *(span.end for span in spans)})):
        covered = max(covered, reach.get(start, 0))
        if end <= covered:
            tokens += [Span(*match.span()) for match in _PIECE.finditer(text, start, end)]
        else:
            tokens += [Span(start + first, start + last) for first, last in word_offsets(text[start:end])]
    return tokens


def _block(sentence: Sentence, tokens: Sequence[str], scores: dict[int, float]) -> str:
    blank = [""] * len(tokens)
    parse = [column or blank for column in (sentence.pos, sentence.heads, sentence.relations, sentence.lemmas)]
    rows = zip(range(len(tokens)), tokens, [scores.get(i, "") for i in range(len(tokens))], *parse, strict=True)
    return "".join("\t".join([" ".join(str(cell).split()) or "_" for cell in row]) + "\n" for row in rows) + "\n"
