"""A document, with a system's answers if there are any, as page/page.js reads it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from unified_factuality.schema.labels import label_of
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Document, Evidence, Judgement, Mention, Span
from unified_factuality.tasks.detection import detected
from unified_factuality.tasks.task import Item, Task

Piece = str | tuple[str, int] | int  # plain text; a trigger's text and number; a number whose value is printed here


class Answer(Struct):
    """What the system said, how far off that is, and whether it is in another class."""

    text: str
    error: float
    wrong: bool


class PageMention(Struct, omit_defaults=True):
    """A mention, or without a score a span that the system took for one. `band` is its score's class."""

    id: str
    sentence: int
    value: str
    details: list[tuple[str, str]]
    score: float | None = None
    band: str | None = None
    answer: Answer | None = None
    weight: float | None = None


class PageSentence(Struct, omit_defaults=True):
    pieces: list[Piece]
    weight: float | None = None
    is_evidence: bool = False


class PageDocument(Struct, omit_defaults=True):
    id: str
    native_id: str
    split: str
    language: str
    sentences: list[PageSentence]
    mentions: list[PageMention]
    event: str | None = None
    score: float | None = None
    band: str | None = None
    answer: Answer | None = None


def page_document(document: Document, split: str, task: Task, predictions: Mapping[str, Prediction]) -> PageDocument:
    mentions = [_page_mention(mention, document) for mention in document.mentions]
    spans = [mention.spans for mention in document.mentions]
    page = PageDocument(document.id, document.native_id, split, document.language, [], mentions, document.event)
    if document.score is not None:
        page.score, page.band = document.score, label_of(document.score)

    own = predictions.get(document.id, Prediction(document.id))
    weights = {weight.mention: weight.weight for weight in own.weights or ()}
    for mention, shown in zip(document.mentions, mentions, strict=True):
        shown.weight = weights.get(mention.id)
        if mention.id in predictions:
            shown.answer = _answer(task, mention, predictions[mention.id])
    if own.label is not None or own.score is not None:
        page.answer = _answer(task, document, own)
    elif own.spans is not None:
        events = detected(document, own)
        answers = dict.fromkeys((mention.id for mention in events.right), Answer("found", 0, False))
        answers |= dict.fromkeys((mention.id for mention in events.missed), Answer("missed", 1, True))
        for shown in mentions:
            shown.answer = answers.get(shown.id)
        for false in sorted(events.false, key=lambda span: (span.sentence, span.start)):
            mentions.append(PageMention("", false.sentence, "no event", [], answer=Answer("found", 1, True)))
            spans.append((Span(false.start, false.end),))

    triggers: defaultdict[int, dict[int, Sequence[Span]]] = defaultdict(dict)
    for number, shown in enumerate(mentions):
        triggers[shown.sentence][number] = spans[number]
    page.sentences = [PageSentence(pieces(s.text, triggers[index])) for index, s in enumerate(document.sentences)]
    for weight in own.weights or ():
        page.sentences[weight.sentence].weight = (page.sentences[weight.sentence].weight or 0) + weight.weight
    for evidence in document.evidence:
        page.sentences[evidence.sentence].is_evidence = True
    return page


def pieces(text: str, triggers: Mapping[int, Sequence[Span]]) -> list[Piece]:
    """Cuts a sentence here, because JavaScript counts characters another way.

    Where triggers overlap, the inner one shows. Each one's value follows its last span.
    """
    opening, closing = defaultdict(list), defaultdict(list)
    for number, spans in triggers.items():
        for span in spans:
            opening[span.start].append((span.end, number))
        closing[max(span.end for span in spans)].append(number)
    edges = {0, len(text), *opening, *(span.end for spans in triggers.values() for span in spans)}
    found: list[Piece] = []
    inside: list[tuple[int, int]] = []
    for start, end in pairwise(sorted(edges)):
        inside += sorted(opening[start], reverse=True)
        while inside and inside[-1][0] <= start:
            inside.pop()
        found.append((text[start:end], inside[-1][1]) if inside else text[start:end])
        found += closing[end]
    return found


def _signed(score: float) -> str:
    return f"{round(score, 2):+g}".replace("-", "−") if round(score, 2) else "0"


def _answer(task: Task, gold: Item, prediction: Prediction) -> Answer:
    text = str(prediction.label) if prediction.score is None else _signed(prediction.score)
    return Answer(text, round(task.error(gold, prediction), 2), task.is_wrong(gold, prediction))


def _page_mention(mention: Mention, document: Document) -> PageMention:
    score = mention.score or 0
    # Where documents have classes, so have the mentions, and their scores are only our numbers for them.
    value = f"{mention.label} {mention.inference_label}" if mention.inference_label else _signed(score)
    details = []
    if mention.native_label and mention.native_label != repr(score):
        details.append(("in the corpus", mention.native_label))
    details += [(_judge(judgement), _judged(judgement)) for judgement in mention.judgements]
    if mention.evidence:
        details.append(("evidence", _quoted(mention.evidence, document)))
    details += [(attribute.name, attribute.value) for attribute in mention.attributes or ()]
    return PageMention(mention.id, mention.sentence, value, details, score, label_of(score))


def _judge(judgement: Judgement) -> str:
    """Such as "rated by ann1", or "according to police, as told by officials"."""
    names = []
    if judgement.source or judgement.annotator is None:
        names.append("according to " + (", as told by ".join(reversed(judgement.source)) or "the author"))
    if judgement.annotator is not None:
        names.append(f"rated by {judgement.annotator}")
    return ", ".join(names)


def _judged(judgement: Judgement) -> str:
    return f"{_signed(judgement.score)} {judgement.label or ''}".strip()


def _quoted(evidence: Iterable[Evidence], document: Document) -> str:
    return " … ".join(document.sentences[span.sentence].text[span.start : span.end] for span in evidence)
