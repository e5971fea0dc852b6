"""Predictions in memory, as the rows that a file would give."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from unified_factuality import textfiles
from unified_factuality.bench.answer_columns import class_in
from unified_factuality.errors import UserError
from unified_factuality.schema.predictions import Prediction


def rows_of(source: Any, id_column: str) -> Iterator[dict[str, Any]]:
    """From a frame, a Dataset, an Arrow table, a mapping, or a list of Prediction or dict. Blank cells are left out."""
    for record in _records(source, id_column):
        if isinstance(record, Prediction):
            record = msgspec.to_builtins(record, enc_hook=_plain)
        if not isinstance(record, Mapping):
            hint = 'Give each answer its id, as in {"id": "uw/test/0/4", "score": 2.4}.'
            raise UserError(f"a prediction is a Prediction or a dict, not {type(record).__name__}", hint=hint)
        cells = zip(_column_names(tuple(record)), map(_plain, record.values()), strict=True)
        yield {name: cell for name, cell in cells if not textfiles.is_blank(cell)}


def _records(source: Any, id_column: str) -> Iterable[Any]:
    """The rows of anything table-like. pandas and `datasets` are known by their methods, and not imported."""
    if hasattr(source, "features") and hasattr(source, "with_format"):
        return _dataset_records(source)
    if hasattr(source, "reset_index"):
        return _frame_records(source, id_column)
    if hasattr(source, "to_pylist"):
        return list(source.to_pylist())
    if isinstance(source, Mapping):
        return _mapping_records(source, id_column)
    if not isinstance(source, Iterable):
        raise UserError(f"predictions are a path, a frame, a Dataset or a list, not {type(source).__name__}")
    return source


def _dataset_records(dataset: Any) -> Iterator[dict[str, Any]]:
    classes = {column: kind.names for column, kind in (dataset.features or {}).items() if hasattr(kind, "int2str")}
    for batch in dataset.with_format("arrow").iter(batch_size=10_000):
        for row in batch.to_pylist():
            for column, names in classes.items():
                if row[column] is not None:
                    row[column] = names[row[column]] if row[column] >= 0 else None
            yield row


def _frame_records(frame: Any, id_column: str) -> Iterable[Any]:
    if frame.ndim == 1:
        return _mapping_records(frame, id_column)
    if id_column not in _column_names(tuple(frame.columns)):
        frame = frame.reset_index(names=id_column)
    cells = frame.astype(object).where(frame.notna(), None)
    return (dict(zip(frame.columns, row, strict=True)) for row in cells.itertuples(index=False, name=None))


def _mapping_records(mapping: Any, id_column: str) -> Iterator[dict[str, Any]]:
    """Columns by name, or one answer for each id."""
    if id_column in mapping:
        if len({len(column) for column in mapping.values()}) > 1:
            lengths = ", ".join(f"{name} {len(column):,}" for name, column in mapping.items())
            raise UserError(f"the columns of the predictions differ in length: {lengths}")
        for row in zip(*mapping.values(), strict=True):
            yield dict(zip(mapping, row, strict=True))
        return
    for item, answer in mapping.items():
        if hasattr(answer, "features"):
            raise UserError(f"the predictions are a whole DatasetDict; give one split, as in dataset[{item!r}]")
        yield {id_column: item, "label" if class_in(answer) else "score": answer}


@lru_cache(maxsize=64)
def _column_names(given: tuple[object, ...]) -> list[str]:
    names = [textfiles.field_name(str(name)) for name in given]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"the predictions have the column {repeated[0]!r} twice")
    return names


def _plain(cell: Any) -> Any:
    """NumPy's and torch's values as Python's. A regression head gives each number in a list of its own."""
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, list) and len(cell) == 1 and isinstance(cell[0], float):
        return cell[0]
    return cell
