"""Flat views of a loaded dataset, as pandas frames with readable labels."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from unified_factuality.schema.arrow import CLASSES, name_classes

_HEADER = ("id", "split", "corpus", "language", "fold")
_LABELS = ("score", "label", "native_label")
_ONLY_TEXT = pa.list_(pa.struct({"text": pa.string()}))  # tokens and parses are most of a row


def _rows(dataset: Any) -> Iterator[dict[str, Any]]:
    """The rows of a Dataset or a DatasetDict, streamed or not, each with its `split`."""
    for split, part in dataset.items() if isinstance(dataset, Mapping) else [(dataset.split, dataset)]:
        name = None if split is None else str(split)
        for batch in part.with_format("arrow").iter(batch_size=1000):
            at = batch.schema.get_field_index("sentences")
            for row in batch.set_column(at, "sentences", batch["sentences"].cast(_ONLY_TEXT)).to_pylist():
                yield name_classes(row) | {"split": name}


def _frame(rows: list[tuple[Any, ...]], columns: tuple[str, ...]) -> pd.DataFrame:
    types: dict[str, Any] = {"fold": "Int64", "score": "float64"}
    types["sentence"] = object  # its mentions then share one string; pandas' own text type would copy it for each
    types |= {name: pd.CategoricalDtype(list(classes)) for name, classes in CLASSES.items()}
    types["document_label"] = types["label"]
    values = zip(*rows, strict=True) if rows else [()] * len(columns)
    return pd.DataFrame({name: pd.Series(v, dtype=types.get(name)) for name, v in zip(columns, values, strict=True)})


def mentions(dataset: Any) -> pd.DataFrame:
    """A row per mention, with its sentence. `start` and `end` enclose all of its spans there."""
    own = ("text", *_LABELS, "inference_label")
    rows = [
        (
            mention["id"],
            *(row[name] for name in _HEADER),
            row["sentences"][mention["sentence"]]["text"],
            mention["spans"][0]["start"],
            mention["spans"][-1]["end"],
            *(mention[name] for name in own),
            row["label"],
        )
        for row in _rows(dataset)
        for mention in row["mentions"]
    ]
    return _frame(rows, ("id", "document_id", *_HEADER[1:], "sentence", "start", "end", *own, "document_label"))


def documents(dataset: Any) -> pd.DataFrame:
    """A row per document: its text, a sentence a line, and how many sentences and mentions it has."""
    own = (*_HEADER, "native_id", "event", *_LABELS)
    rows = [
        (
            *(row[name] for name in own),
            "\n".join(sentence["text"] for sentence in row["sentences"]),
            len(row["sentences"]),
            len(row["mentions"]),
        )
        for row in _rows(dataset)
    ]
    return _frame(rows, (*own, "text", "sentences", "mentions"))
