"""Reads anyone's predictions, and checks that they answer exactly what was asked."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from unified_factuality import textfiles
from unified_factuality.bench.answer_columns import CLASSES, answer_columns, checked_fields, class_in
from unified_factuality.bench.prediction_objects import rows_of
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.readers import conll
from unified_factuality.readers.files import File
from unified_factuality.schema.labels import LABELS
from unified_factuality.schema.predictions import Prediction, TaskName
from unified_factuality.schema.records import Document
from unified_factuality.tablefiles import read_table
from unified_factuality.tasks import TASKS

Source = PathLike | Iterable[Any]  # a file; or a frame, a Dataset, a mapping, or a list of Prediction or dict
Row = tuple[int | None, dict[str, Any]]  # its line in a file, and its cells by column

_FAR_OFF_THE_SCALE = 100
_CONLL_COLUMNS = 7
_CLASS_NUMBERS = "Turn class numbers into names: for a `ClassLabel`, with its int2str."


def place_of(source: Source) -> Path | str:
    """What a message calls these predictions."""
    return Path(source) if isinstance(source, str | os.PathLike) else "in memory"


def read_predictions(
    source: Source,
    documents: Sequence[Document] = (),
    fields: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> list[Prediction]:
    """Refuses a table whose answers may be the gold of `documents`. A CoNLL file follows them, having no ids."""
    place, named = place_of(source), checked_fields(fields)
    id_column = named.get("id", "id")
    table = None
    if not isinstance(place, Path):
        rows: list[Row] = [(None, row) for row in rows_of(source, id_column)]
    elif place.is_dir():
        raise UserError("expected a prediction file, found a folder", place)
    elif place.suffix.lower() == ".parquet":
        rows = [(None, row) for row in rows_of(_parquet_table(place), id_column)]
    elif conll.recognises(File(place, place)):
        rows = list(_conll_rows(place, documents))
    else:
        wanted = f"the columns {id_column} and score (or label)"
        table = read_table(place, lambda names: id_column in names and len(names) > 1, wanted, encoding)
        rows = list(table.rows())
    if not rows:
        raise UserError("there are no predictions", place)
    try:
        predictions = _predictions_in(rows, named, documents, place)
    except UserError as error:
        if table is None or error.line is None:
            raise
        raise table.error(error.cause, error.line, error.hint) from error
    scores = {prediction.score for prediction in predictions}
    if len(LABELS) - 1 in scores and scores <= set(range(len(LABELS))):
        raise UserError("the scores are whole numbers from 0 to 4, as class numbers are", place, hint=_CLASS_NUMBERS)
    return predictions


def _parquet_table(path: Path) -> Any:
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            return pyarrow.parquet.read_table(file)
    except pyarrow.ArrowException as error:
        raise UserError(f"not a Parquet file: {error}", path) from error


def read_filed(path: Path) -> list[Prediction]:
    """The predictions of a result. Their columns were settled when they were filed."""
    try:
        return msgspec.json.Decoder(Prediction).decode_lines(path.read_bytes())
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"the result's predictions are damaged: {error}", path) from error


def _predictions_in(
    rows: Sequence[Row], fields: Mapping[str, str], documents: Sequence[Document], place: Path | str
) -> list[Prediction]:
    id_column = fields.get("id", "id")
    columns: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for line, row in rows:
        if id_column not in row:
            hint = "--field id=COLUMN names the column of ids."
            raise UserError(f"the row has no {id_column}; its fields are {', '.join(row)}", place, line, hint)
        item = str(row[id_column]).strip()
        for name, cell in row.items():
            columns[name][item] = cell
    del columns[id_column]
    chosen = {"id": id_column, "weights": "weights", **answer_columns(columns, fields, documents, place)}
    return [
        prediction_of({field: row[column] for field, column in chosen.items() if column in row}, place, line)
        for line, row in rows
    ]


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
        row["label"] = class_in(given)
        if row["label"] is None:
            cause = f"the label {given!r} of {row['id']} is none of {', '.join(CLASSES.values())}"
            hint = f"{_CLASS_NUMBERS} For a column of scores, add --field score=COLUMN."
            raise UserError(cause, source, line, None if textfiles.number(given) is None else hint)
    try:
        return msgspec.convert(row, Prediction)
    except msgspec.ValidationError as error:
        raise UserError(f"the prediction for {row['id']} is malformed: {error}", source, line) from error


def _conll_rows(path: Path, documents: Sequence[Document]) -> Iterator[Row]:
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
                if answered := [block[token] for token in tokens if block[token][1][2] != "_"]:
                    line, cells = answered[0]
                    yield line, {"id": mention_id, **_conll_answers(cells)}
    if extra := next(blocks, None):
        raise UserError("the file goes on past the data's last sentence", path, extra[0][0])


def _conll_answers(cells: Sequence[str]) -> dict[str, Any]:
    """The third column, and any number that was appended to a row of the gold file as `column_N`."""
    answers: dict[str, Any] = {"score": 3.0 if cells[2].upper() == "DEFAULT" else cells[2]}
    for at, cell in enumerate(cells, 1):
        if (at == 4 or at > _CONLL_COLUMNS) and textfiles.number(cell) is not None:
            answers[f"column_{at}"] = cell
    return answers


def matched(
    predictions: Iterable[Prediction], documents: Sequence[Document], task: TaskName, source: Path | str
) -> dict[str, Prediction]:
    """The predictions by id, in the documents' order, if there is exactly one, of the right kind, for each item."""
    predictions = list(predictions)
    wanted = dict.fromkeys(item for document in documents for item in TASKS[task].ids(document))
    counts = Counter(prediction.id for prediction in predictions)
    faults = {
        "missing": [item for item in wanted if item not in counts],
        "repeated": [item for item, count in counts.items() if count > 1],
        f"unknown, or not among the {task} ids to score": [item for item in counts if item not in wanted],
        f"with no {TASKS[task].answer}": [p.id for p in predictions if p.id in wanted and not TASKS[task].accepts(p)],
    }
    if named := [f"{len(ids):,} {fault}: {_some(ids)}" for fault, ids in faults.items() if ids]:
        raise UserError(f"the predictions do not match the {len(wanted):,} ids to score; " + "; ".join(named), source)
    by_id = {prediction.id: prediction for prediction in predictions}
    return {item: by_id[item] for item in wanted}


def _some(ids: Sequence[str]) -> str:
    return ", ".join([*ids[:5], "..."] if len(ids) > 5 else ids)
