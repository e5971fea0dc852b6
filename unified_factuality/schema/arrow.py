"""The document record as an Arrow schema and as the features of a dataset card."""

from functools import cache
from typing import Any

import pyarrow as pa
from msgspec import inspect

from unified_factuality.schema.labels import INFERENCES, LABELS
from unified_factuality.schema.records import Document

CLASSES: dict[str, tuple[str, ...]] = {"label": LABELS, "inference_label": INFERENCES}
_SCALARS = {inspect.StrType: "string", inspect.FloatType: "float64", inspect.IntType: "int32", inspect.BoolType: "bool"}


def _feature(name: str, kind: inspect.Type) -> dict[str, Any]:
    if name in CLASSES:
        return {"dtype": {"class_label": {"names": {str(i): label for i, label in enumerate(CLASSES[name])}}}}
    if isinstance(kind, inspect.UnionType):  # with None
        kind = kind.types[0]
    if isinstance(kind, inspect.VarTupleType):
        item = kind.item_type
        return {"list": _features(item) if isinstance(item, inspect.StructType) else _SCALARS[type(item)]}
    return {"dtype": _SCALARS[type(kind)]}


def _features(record: inspect.Type) -> list[dict[str, Any]]:
    assert isinstance(record, inspect.StructType)
    return [{"name": field.name, **_feature(field.name, field.type)} for field in record.fields]


@cache
def features() -> list[dict[str, Any]]:
    """In the layout of a card's `dataset_info.features`."""
    return _features(inspect.type_info(Document))


def _field(feature: dict[str, Any]) -> pa.Field:
    if item := feature.get("list"):
        kind = pa.list_(pa.type_for_alias(item) if isinstance(item, str) else pa.struct(map(_field, item)))
    else:
        kind = pa.int64() if feature["name"] in CLASSES else pa.type_for_alias(feature["dtype"])
    return pa.field(feature["name"], kind)


@cache
def arrow_schema() -> pa.Schema:
    return pa.schema(map(_field, features()))


def name_classes(row: dict[str, Any]) -> dict[str, Any]:
    """Turns the class numbers of a stored row into names, in place."""
    for part in (row, *row["mentions"]):
        for field, names in CLASSES.items():
            if type(part.get(field)) is int:
                part[field] = names[part[field]]
    return row
