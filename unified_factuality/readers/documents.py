"""JSON Lines in our own schema, as `uf export` writes them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Entry, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import SPLITS, Document, Split
from unified_factuality.schema.text import token_spans
from unified_factuality.textfiles import json_lines

SUFFIXES = (".jsonl",)


def recognises(file: File) -> bool:
    head = file.head
    return head.lstrip().startswith(b"{") and b'"native_id"' in head and bool(re.search(rb'"corpus"\s*:', head))


def decode(row: dict[str, Any], file: File, line: int) -> Document:
    try:
        document = msgspec.convert(row, Document)
    except msgspec.ValidationError as error:
        raise UserError(str(error), file.path, line) from error
    for sentence in document.sentences:
        try:
            token_spans(sentence)
        except ValueError as error:
            raise UserError(f"the tokens of sentence {sentence.id} are not in its text", file.path, line) from error
    return document


def first_document(file: File) -> Document:
    line, row = next(json_lines(file.path))
    return decode(row, file, line)


def read(files: Sequence[File], reading: Reading) -> Iterator[Entry]:
    for file in files:
        for line, row in json_lines(file.path):
            document = decode(row, file, line)
            if document.config not in reading.recipe.configs or document.corpus != reading.recipe.corpus:
                cause = f"the document {document.id} of {document.corpus} is not from {reading.recipe.corpus}"
                raise UserError(cause, file.path, line, "Keep each corpus in a file of its own.")
            if any(m.score is None or not m.id.startswith(f"{document.id}/") for m in document.mentions):
                raise UserError("each mention needs a score, and an id that extends its document's", file.path, line)
            reading.inputs[document.config][file] = None
            yield Entry(document, _split(document, file, line), file, line, numbered=True)


def _split(document: Document, file: File, line: int) -> Split | None:
    for split in (None, *SPLITS):
        if document.id == "/".join(filter(None, (document.config, split, document.native_id))):
            if split and document.fold is not None:
                raise UserError("the document has both a split in its id and a fold", file.path, line)
            return split
    raise UserError(f"the id {document.id!r} is not CONFIG/[SPLIT/]{document.native_id}", file.path, line)
