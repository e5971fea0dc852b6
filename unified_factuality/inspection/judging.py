"""Sets a prediction file beside the gold labels, for the page. Unlike scoring, it may answer only some items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from unified_factuality.bench.metrics import Metrics
from unified_factuality.bench.prediction_files import matched, read_predictions
from unified_factuality.errors import UserError
from unified_factuality.schema.labels import INFERENCES, LABEL_SCORES, label_of
from unified_factuality.schema.predictions import Prediction, Task
from unified_factuality.schema.records import Document, Mention

_SCORES: Mapping[str | None, float] = {str(label): score for label, score in LABEL_SCORES.items()}


@dataclass(frozen=True)
class Verdict:
    """`answer` is shown to the reader, `error` orders the documents, and `wrong` means another class."""

    answer: str
    error: float
    wrong: bool


def signed(score: float) -> str:
    return f"{round(score, 2):+g}".replace("-", "−") if round(score, 2) else "0"


def answers(
    path: Path, documents: Sequence[Document], in_order: Sequence[Document]
) -> tuple[Task, dict[str, Prediction]]:
    """The file's task and its predictions by id. A CoNLL file follows `in_order`."""
    if not (predictions := read_predictions(path, in_order)):
        raise UserError("the file holds no predictions", path)
    named, first = {prediction.id for prediction in predictions}, predictions[0]
    task: Task = "inference" if first.label in INFERENCES else "mention"
    if any(document.id == first.id for document in documents):
        task = "detection" if first.label is None and first.score is None else "document"
        asked = [document for document in documents if document.id in named]
    else:
        asked = [replace(d, mentions=tuple(m for m in d.mentions if m.id in named)) for d in documents]
    known = {d.id for d in asked} | {mention.id for d in asked for mention in d.mentions}
    if unknown := next((p.id for p in predictions if p.id not in known), None):
        raise UserError(f"{unknown!r} is not among the {task} ids of {documents[0].config}", path)
    by_id = matched(predictions, asked, task, path)
    for document in asked:
        if (prediction := by_id.get(document.id)) and not _fits(prediction, document):
            raise UserError(f"a weight or a span of {document.id} lies outside its text", path)
    return task, by_id


def _fits(prediction: Prediction, document: Document) -> bool:
    lengths = [len(sentence.text) for sentence in document.sentences]
    return all(weight.sentence < len(lengths) for weight in prediction.weights or ()) and all(
        span.sentence < len(lengths) and span.start < span.end <= lengths[span.sentence]
        for span in prediction.spans or ()
    )


def verdict(gold: Document | Mention, prediction: Prediction, task: Task) -> Verdict:
    if task == "detection" and isinstance(gold, Document):
        right, found, events = map(int, Metrics(task, ()).statistics([gold], {gold.id: prediction})[0])
        error = found + events - 2 * right
        return Verdict(f"{right} of {events} events, {found - right} false", error, error > 0)
    if task == "inference" and isinstance(gold, Mention):
        wrong = prediction.label != gold.inference_label
        return Verdict(str(prediction.label), wrong, wrong)
    score = _SCORES[prediction.label] if prediction.score is None else prediction.score
    wrong = (prediction.label or label_of(score)) != label_of(gold.score or 0)
    answer = str(prediction.label) if prediction.score is None else signed(score)
    return Verdict(answer, abs(score - (gold.score or 0)), wrong)
