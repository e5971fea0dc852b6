"""The document record as an Arrow schema and as the features of a dataset card."""

from functools import cache
from typing import Any

import pyarrow as pa
from msgspec import inspect
from msgspec.structs import replace

from unified_factuality.schema.labels import INFERENCES, LABELS
from unified_factuality.schema.records import Document, Mention
from unified_factuality.schema.versions import FORMAT_VERSION, fields_in, without_null

CLASSES: dict[str, tuple[str, ...]] = {"label": LABELS, "inference_label": INFERENCES}

_NUMBERS: dict[str | None, int] = {name: number for names in CLASSES.values() for number, name in enumerate(names)}
_SCALARS = {inspect.StrType: "string", inspect.FloatType: "float64", inspect.IntType: "int32", inspect.BoolType: "bool"}


@cache
def features(version: int = FORMAT_VERSION) -> list[dict[str, Any]]:
    """The fields of a format version, in the layout of a card's `dataset_info.features`."""
    return _features(inspect.type_info(Document), version)


def _features(record: inspect.Type, version: int) -> list[dict[str, Any]]:
    assert isinstance(record, inspect.StructType)
    fields = [field for field in record.fields if field.name in fields_in(version, record.cls.__name__)]
    return [{"name": field.name, **_feature(field.name, without_null(field.type), version)} for field in fields]


def _feature(name: str, kind: inspect.Type, version: int) -> dict[str, Any]:
    if name in CLASSES:
        return {"dtype": {"class_label": {"names": {str(i): label for i, label in enumerate(CLASSES[name])}}}}
    if not isinstance(kind, inspect.VarTupleType):
        return {"dtype": _SCALARS[type(kind)]}
    if isinstance(kind.item_type, inspect.StructType):
        return {"list": _features(kind.item_type, version)}
    return {"list": _SCALARS[type(kind.item_type)]}


@cache
def arrow_schema() -> pa.Schema:
    return pa.schema(map(_field, features()))


def _field(feature: dict[str, Any]) -> pa.Field:
    if item := feature.get("list"):
        kind = pa.list_(pa.type_for_alias(item) if isinstance(item, str) else pa.struct(map(_field, item)))
    else:
        kind = pa.int64() if feature["name"] in CLASSES else pa.type_for_alias(feature["dtype"])
    return pa.field(feature["name"], kind)


def number_classes(document: Document) -> Document:
    """A copy to store, with the numbers of a `ClassLabel` in place of the names of classes."""
    mentions = [_numbered(mention) for mention in document.mentions]
    return replace(document, label=_NUMBERS.get(document.label), mentions=mentions)


def _numbered(mention: Mention) -> Mention:
    return replace(
        mention,
        label=_NUMBERS.get(mention.label),
        inference_label=_NUMBERS.get(mention.inference_label),
        judgements=[replace(judgement, label=_NUMBERS.get(judgement.label)) for judgement in mention.judgements],
    )


def name_classes(row: dict[str, Any]) -> dict[str, Any]:
    """Turns the class numbers of a stored row into names, in place."""
    mentions = row.get("mentions", ())
    judgements = [judgement for mention in mentions for judgement in mention.get("judgements", ())]
    for labelled in (row, *mentions, *judgements):
        for field, names in CLASSES.items():
            if type(labelled.get(field)) is int and labelled[field] >= 0:
                labelled[field] = names[labelled[field]]
    return row
