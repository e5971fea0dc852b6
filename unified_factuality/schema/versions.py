"""The format versions of stored documents, and the digest, which a new version leaves as it was.

To add a field, give it a default in records.py and name it under a new version in `NEW_FIELDS`. Older rows then open
with the default, and keep their digest.
"""

from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from unified_factuality.schema.records import Document, Record

_VALUE = ("score", "label", "native_label")
NEW_FIELDS: dict[int, dict[str, tuple[str, ...]]] = {
    1: {
        "Document": ("id", "native_id", "corpus", "language", "sentences", "mentions", "event", *_VALUE, "fold"),
        "Sentence": ("id", "text", "tokens", "lemmas", "pos", "heads", "relations", "exhaustive"),
        "Mention": ("id", "sentence", "spans", "tokens", "text", *_VALUE, "inference_label", "attributes"),
        "Span": ("start", "end"),
        "Attribute": ("name", "value"),
    },
    2: {
        "Document": ("evidence",),
        "Sentence": ("start",),
        "Mention": ("judgements", "evidence"),
        "Judgement": ("source", "annotator", *_VALUE),
        "Evidence": ("sentence", "start", "end"),
    },
}
FORMAT_VERSION = max(NEW_FIELDS)

_encode = msgspec.json.Encoder().encode


def fields_in(version: int, record: str) -> list[str]:
    return [name for number in range(1, version + 1) for name in NEW_FIELDS[number].get(record, ())]


def digest_line(document: Document) -> bytes:
    """What is hashed of a document: the fields that each record began with, and any later one that holds something."""
    return _encode(_without_empty_additions(document)) + b"\n"


def _without_empty_additions(record: Record) -> dict[str, Any]:
    row = msgspec.structs.asdict(record)
    for name, default in _additions(type(record)).items():
        if row[name] == default:
            del row[name]
    for name in _lists_with_additions(type(record)):
        if row.get(name):
            row[name] = [_without_empty_additions(item) for item in row[name]]
    return row


@cache
def _additions(record: type[Record]) -> dict[str, Any]:
    """The fields that a record gained after its first version, with their defaults."""
    first = next((fields[record.__name__] for fields in NEW_FIELDS.values() if record.__name__ in fields), ())
    return {field.name: field.default for field in msgspec.structs.fields(record) if field.name not in first}


@cache
def _lists_with_additions(record: type[Record]) -> list[str]:
    """The other lists are encoded as they are, which spares a pass over every sentence."""
    names = []
    for field in msgspec.structs.fields(record):
        kind = without_null(inspect.type_info(field.type))
        if isinstance(kind, inspect.VarTupleType) and isinstance(kind.item_type, inspect.StructType):
            item: Any = kind.item_type.cls
            if _additions(item) or _lists_with_additions(item):
                names.append(field.name)
    return names


def without_null(kind: inspect.Type) -> inspect.Type:
    return kind.types[0] if isinstance(kind, inspect.UnionType) else kind
