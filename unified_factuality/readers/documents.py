"""JSON Lines in our own schema, as `uf export` and `Dataset.to_json` write them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.arrow import name_classes
from unified_factuality.schema.recipes import Origin
from unified_factuality.schema.records import SPLITS, Document, Split
from unified_factuality.textfiles import json_lines

SUFFIXES = (".jsonl",)


def recognises(file: File) -> bool:
    head = file.head
    return head.lstrip().startswith(b"{") and has_our_fields(head)


def has_our_fields(head: bytes) -> bool:
    return b'"native_id"' in head and bool(re.search(rb'"corpus"\s*:', head))


def decode(row: dict[str, Any], file: File, line: int) -> Document:
    """A document from a line, whose classes may be names or numbers."""
    with suppress(AttributeError, LookupError, TypeError):  # the conversion below says what is wrong with it
        name_classes(row)
    try:
        return msgspec.convert({key: value for key, value in row.items() if key != "origin"}, Document)
    except msgspec.ValidationError as error:
        raise UserError(str(error), file.path, line) from error


def first_document(file: File) -> Document:
    line, row = next(json_lines(file.path))
    return decode(row, file, line)


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    for file in files:
        for line, row in json_lines(file.path, reading.options.encoding):
            try:
                document = decode(row, file, line)
                origin = msgspec.convert(row.get("origin") or {}, Origin)
            except msgspec.ValidationError as error:
                raise UserError(f"in origin: {error}", file.path, line) from error
            except UserError as error:
                mentions = row.get("mentions")
                reading.faulty(error, file, mentions=len(mentions) if isinstance(mentions, list) else 0)
                continue
            if document.config not in reading.recipe.configs or document.corpus != reading.recipe.corpus:
                cause = f"the document {document.id} of {document.corpus} is not from {reading.recipe.corpus}"
                raise UserError(cause, file.path, line, "Keep each corpus in a file of its own.")
            reading.inputs[document.config][file] = None
            reading.origins[document.config].add(origin)
            yield ReadDocument(document, _split(document), file, line, numbered=True)


def _split(document: Document) -> Split | None:
    return next((s for s in SPLITS if document.id == f"{document.config}/{s}/{document.native_id}"), None)
