"""Documents as pandas frames with readable labels."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa

from unified_factuality.errors import UserError
from unified_factuality.schema.arrow import CLASSES, name_classes
from unified_factuality.schema.records import Document

_DOCUMENT = ("split", "corpus", "language", "fold")
_VALUE = ("score", "label", "native_label")
_ONLY_TEXT = pa.list_(pa.struct({"text": pa.string()}))  # tokens and parses are most of a row
_TYPES: dict[str, Any] = {
    "fold": "Int64",
    "score": "float64",
    "sentence": object,  # its mentions then share one string; pandas' own text type would copy it for each
    "document_label": pd.CategoricalDtype(list(CLASSES["label"])),
    **{name: pd.CategoricalDtype(list(classes)) for name, classes in CLASSES.items()},
}


def mentions(dataset: Any) -> pd.DataFrame:
    """A row per mention, with its sentence. `start` and `end` enclose all of its spans there.

    `dataset` is a Dataset or any iterable of documents, or a dict of these by split. A column that it lacks is null.
    """
    own = ("text", *_VALUE, "inference_label")
    rows = []
    for row in _rows(dataset):
        if "mentions" not in row:
            hint = "It takes rows of documents. For a flat view, call its `to_pandas()`."
            raise UserError(f"the rows have no mentions; their columns are {', '.join(row)}", hint=hint)
        rows += [
            (
                mention["id"],
                row.get("id", mention["id"].rpartition("/")[0]),
                *map(row.get, _DOCUMENT),
                row["sentences"][mention["sentence"]]["text"] if "sentences" in row else None,
                mention["spans"][0]["start"],
                mention["spans"][-1]["end"],
                *map(mention.get, own),
                row.get("label"),
                _attributes(mention.get("attributes") or ()),
                list(mention.get("judgements", ())),
            )
            for mention in row["mentions"]
        ]
    place = ("sentence", "start", "end")
    return _frame(rows, ("id", "document_id", *_DOCUMENT, *place, *own, "document_label", "attributes", "judgements"))


def documents(dataset: Any) -> pd.DataFrame:
    """A row per document: its text, a sentence a line, and how many sentences and mentions it has."""
    own = ("id", *_DOCUMENT, "native_id", "event", *_VALUE)
    rows = [
        (
            *map(row.get, own),
            "\n".join(sentence["text"] for sentence in row["sentences"]) if "sentences" in row else None,
            *(len(row[name]) if name in row else None for name in ("sentences", "mentions")),
        )
        for row in _rows(dataset)
    ]
    return _frame(rows, (*own, "text", "sentences", "mentions"))


def _rows(dataset: Any, split: object = None) -> Iterator[dict[str, Any]]:
    """Each document as a dict, with the names of its classes and its `split`."""
    if isinstance(dataset, Document) or (isinstance(dataset, Mapping) and "mentions" in dataset):
        row = msgspec.to_builtins(dataset)
        yield name_classes(row) | {"split": split}
    elif isinstance(dataset, Mapping):
        for name, part in dataset.items():
            yield from _rows(part, str(name))
    elif hasattr(dataset, "with_format"):
        split = split or (dataset.split and str(dataset.split))
        for batch in dataset.with_format("arrow").iter(batch_size=1000):
            if (at := batch.schema.get_field_index("sentences")) >= 0:
                batch = batch.set_column(at, "sentences", batch["sentences"].cast(_ONLY_TEXT))
            yield from (name_classes(row) | {"split": split} for row in batch.to_pylist())
    elif isinstance(dataset, Iterable) and not isinstance(dataset, str | bytes):
        for document in dataset:
            yield from _rows(document, split)
    else:
        hint = "Give what `load_dataset`, `Store().documents` or `annotate` returned."
        raise UserError(f"expected a dataset or documents, and found a {type(dataset).__name__}", hint=hint)


def _attributes(pairs: Iterable[Mapping[str, str]]) -> dict[str, str] | None:
    """The values of a repeated name are joined by `|`. None for no attributes: Parquet cannot hold an empty dict."""
    values: dict[str, list[str]] = {}
    for pair in pairs:
        values.setdefault(pair["name"], []).append(pair["value"])
    return {name: "|".join(found) for name, found in values.items()} or None


def _frame(rows: list[tuple[Any, ...]], columns: tuple[str, ...]) -> pd.DataFrame:
    values = zip(*rows, strict=True) if rows else [()] * len(columns)
    return pd.DataFrame({name: pd.Series(v, dtype=_TYPES.get(name)) for name, v in zip(columns, values, strict=True)})
