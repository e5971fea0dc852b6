"""The format versions of stored documents, and the digest, which a new version leaves as it was.

To add a field, give it a default (None, False or an empty tuple) in records.py and name it under a new version in
`NEW_FIELDS`. Older rows then open with the default, and keep their digest.
"""

from functools import cache
from types import GenericAlias
from typing import Any

import msgspec
from msgspec import inspect

from unified_factuality.schema.records import Document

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
    return _encode(msgspec.convert(document, _hashed_form(Document), from_attributes=True)) + b"\n"


@cache
def _hashed_form(record: type) -> type:
    """A twin of the record in which only the fields that it gained later have defaults, which are not encoded."""
    first = next(fields[record.__name__] for fields in NEW_FIELDS.values() if record.__name__ in fields)
    twin_fields: list[tuple[str, Any, Any]] = []
    for field in msgspec.structs.fields(record):
        kind = without_null(inspect.type_info(field.type))
        twin_type: Any = Any
        if isinstance(kind, inspect.VarTupleType) and isinstance(kind.item_type, inspect.StructType):
            twin_type = GenericAlias(tuple, (_hashed_form(kind.item_type.cls), ...)) | None
        twin_fields.append((field.name, twin_type, msgspec.NODEFAULT if field.name in first else field.default))
    return msgspec.defstruct(record.__name__, twin_fields, kw_only=True, omit_defaults=True, gc=False)


def without_null(kind: inspect.Type) -> inspect.Type:
    return kind.types[0] if isinstance(kind, inspect.UnionType) else kind
