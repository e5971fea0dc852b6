"""A document as the page's script gets it. page/page.js reads these fields."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from unified_factuality.inspection.judging import Verdict, signed, verdict
from unified_factuality.inspection.marking import Part, parts
from unified_factuality.schema.labels import label_of
from unified_factuality.schema.predictions import Prediction, Task
from unified_factuality.schema.records import Document, Mention, Span


class Mark(Struct, omit_defaults=True):
    """A mention, or without a score a span that the system found. `band` is its score's class."""

    value: str
    about: str
    score: float | None = None
    band: str | None = None
    wrong: bool | None = None


class Line(Struct, omit_defaults=True):
    parts: list[Part]
    weight: float | None = None


class Entry(Struct, omit_defaults=True):
    id: str
    split: str
    language: str
    sentences: list[Line]
    mentions: list[Mark]
    event: str | None = None
    value: str | None = None
    score: float | None = None
    band: str | None = None
    verdict: str | None = None
    error: float | None = None
    wrong: bool | None = None


def entry(document: Document, split: str, task: Task, predictions: Mapping[str, Prediction]) -> Entry:
    own = predictions.get(document.id) or Prediction(document.id)
    golds: list[Document | Mention] = [document, *document.mentions]
    verdicts = {gold.id: verdict(gold, predictions[gold.id], task) for gold in golds if gold.id in predictions}
    weights = {weight.mention: weight.weight for weight in own.weights or ()}
    marks = [_mark(mention, verdicts.get(mention.id), weights.get(mention.id)) for mention in document.mentions]
    places: defaultdict[int, dict[int, tuple[Span, ...]]] = defaultdict(dict)
    for span in own.spans or ():
        places[span.sentence][len(marks)] = (Span(span.start, span.end),)
        marks.append(Mark("found", "found by the system"))
    for number, mention in enumerate(document.mentions):
        places[mention.sentence][number] = mention.spans
    lines = [Line(parts(sentence.text, places[index])) for index, sentence in enumerate(document.sentences)]
    for weight in own.weights or ():
        lines[weight.sentence].weight = (lines[weight.sentence].weight or 0) + weight.weight
    found = Entry(document.id, split, document.language, lines, marks, document.event)
    if document.score is not None:
        found.score, found.band = document.score, label_of(document.score)
        found.value = f"document: {document.label or signed(document.score)}"
    if verdicts:
        found.error, found.wrong = max(v.error for v in verdicts.values()), any(v.wrong for v in verdicts.values())
        found.verdict = _summary(document, verdicts, task)
    return found


def _mark(mention: Mention, judged: Verdict | None, weight: float | None) -> Mark:
    score = mention.score or 0
    # Where documents have classes, so have the mentions, and their scores are only our numbers for them.
    value = f"{mention.label} {mention.inference_label}" if mention.inference_label else signed(score)
    value += (f" → {judged.answer}" if judged else "") + ("" if weight is None else f" · weight {weight:.2f}")
    facts = {"id": mention.id, "score": signed(score), "class": mention.label, "native": mention.native_label}
    about = "\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact)
    return Mark(value, about, score, label_of(score), judged.wrong if judged else None)


def _summary(document: Document, verdicts: Mapping[str, Verdict], task: Task) -> str:
    if task in ("document", "detection"):
        return f"{'predicted' if task == 'document' else 'found'} {verdicts[document.id].answer}"
    wrong = f"{sum(v.wrong for v in verdicts.values())} of {len(verdicts)} wrong"
    return wrong if task == "inference" else f"largest error {max(v.error for v in verdicts.values()):.2f}, {wrong}"
