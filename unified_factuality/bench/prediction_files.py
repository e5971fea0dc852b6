"""Reads anyone's predictions, and checks that they answer exactly what was asked."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from unified_factuality import textfiles
from unified_factuality.bench.evaluation import ids_of
from unified_factuality.errors import UserError
from unified_factuality.readers import conll
from unified_factuality.readers.files import File
from unified_factuality.schema.labels import INFERENCES, LABELS
from unified_factuality.schema.predictions import Prediction, Task
from unified_factuality.schema.records import Document

_CLASSES = {name.casefold(): name for name in (*LABELS, *INFERENCES)}
_FAR_OFF_THE_SCALE = 100


def read_predictions(path: Path, documents: Sequence[Document] = ()) -> list[Prediction]:
    """JSON Lines, CSV, TSV or the 2017 CoNLL. CoNLL has no ids, so it needs the documents that it follows."""
    if path.is_dir():
        raise UserError("expected a prediction file, found a folder", path)
    if conll.recognises(File(path, path)):
        return list(_from_conll(path, documents))
    rows = textfiles.rows(path, _is_header, "the columns id and score (or label)")
    return [prediction_of(row, path, line) for line, row in rows]


def _is_header(names: Collection[str]) -> bool:
    return "id" in names and ("score" in names or "label" in names)


def prediction_of(row: dict[str, Any], source: Path | str, line: int | None = None) -> Prediction:
    """From a row of a file, or the fields of a model's answer."""
    if "id" not in row:
        raise UserError(f"the row has no id; its fields are {', '.join(row)}", source, line)
    row = row | {"id": str(row["id"]).strip()}
    if (given := row.get("score")) is not None:
        row["score"] = textfiles.number(given)
        if row["score"] is None or abs(row["score"]) > _FAR_OFF_THE_SCALE:
            cause = "is not a number" if row["score"] is None else "is far off the scale of -3 to +3"
            raise UserError(f"the score {given!r} of {row['id']} {cause}", source, line)
    if (given := row.get("label")) is not None:
        row["label"] = _CLASSES.get(textfiles.plain_signs(str(given)).strip().casefold())
        if row["label"] is None:
            cause = f"the label {given!r} of {row['id']} is none of {', '.join(_CLASSES.values())}"
            raise UserError(cause, source, line)
    try:
        return msgspec.convert(row, Prediction)
    except msgspec.ValidationError as error:
        raise UserError(f"the prediction for {row['id']} is malformed: {error}", source, line) from error


def _from_conll(path: Path, documents: Sequence[Document]) -> Iterator[Prediction]:
    """Sentence by sentence, so that no event can be matched with another of the same word and index."""
    if not documents:
        raise UserError("a CoNLL file has no ids, so its config and split must be named", path)
    blocks = conll.blocks(path)
    for document in documents:
        by_sentence: dict[int, list[tuple[str, tuple[int, ...]]]] = {}
        for mention in document.mentions:
            by_sentence.setdefault(mention.sentence, []).append((mention.id, mention.tokens))
        for index, sentence in enumerate(document.sentences):
            if not sentence.tokens:
                raise UserError(f"{document.config} has no tokens for CoNLL to follow; give ids instead", path)
            if (block := next(blocks, None)) is None:
                raise UserError(f"the file ends before {document.id}, and all from there on is missing", path)
            if tuple(cells[1] for _, cells in block) != sentence.tokens:
                cause = f"the sentence is not the next one of the data, {document.id}: {sentence.text[:60]!r}"
                raise UserError(cause, path, block[0][0], "Check the config and --split.")
            mentions = by_sentence.get(index, [])
            events = {token for _, tokens in mentions for token in tokens}
            for token, (line, cells) in enumerate(block):
                if cells[2] != "_" and token not in events:
                    raise UserError(f"unknown event: {cells[1]!r} is no mention of {document.id}", path, line)
            for mention_id, tokens in mentions:
                for line, cells in [block[token] for token in tokens if block[token][1][2] != "_"][:1]:
                    score = 3.0 if cells[2].upper() == "DEFAULT" else cells[2]
                    yield prediction_of({"id": mention_id, "score": score}, path, line)
    if extra := next(blocks, None):
        raise UserError("the file goes on past the data's last sentence", path, extra[0][0])


def matched(
    predictions: Iterable[Prediction], documents: Sequence[Document], task: Task, source: Path | str
) -> dict[str, Prediction]:
    """The predictions by id, in the documents' order, if there is exactly one, of the right kind, for each item."""
    predictions = list(predictions)
    wanted = dict.fromkeys(item for document in documents for item in ids_of(document, task))
    counts = Counter(prediction.id for prediction in predictions)
    kind = {"detection": "spans", "inference": "inference label"}.get(task, "score or class")
    faults = {
        "missing": [item for item in wanted if item not in counts],
        "repeated": [item for item, count in counts.items() if count > 1],
        f"unknown, or not among the {task} ids to score": [item for item in counts if item not in wanted],
        f"with no {kind}": [p.id for p in predictions if p.id in wanted and not _answers(p, task)],
    }
    if named := [f"{len(ids):,} {fault}: {_some(ids)}" for fault, ids in faults.items() if ids]:
        raise UserError(f"the predictions do not match the {len(wanted):,} ids to score; " + "; ".join(named), source)
    by_id = {prediction.id: prediction for prediction in predictions}
    return {item: by_id[item] for item in wanted}


def _answers(prediction: Prediction, task: Task) -> bool:
    if task == "detection":
        return prediction.spans is not None
    if task == "inference":
        return prediction.label in INFERENCES
    return prediction.label in LABELS or (prediction.label is None and prediction.score is not None)


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:5]) + ", ..." * (len(ids) > 5)
