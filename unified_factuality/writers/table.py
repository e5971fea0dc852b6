"""A CSV with a row per mention, for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence

from unified_factuality.errors import UserError
from unified_factuality.schema.records import Document, Split

COLUMNS = (
    *("mention_id", "document", "split", "text", "trigger", "start", "end", "score", "label"),
    *("native_label", "inference_label", "document_label", "fold", "pieces"),
)
_CELL_CHARACTERS = 32_767  # Excel breaks a longer cell into further rows
_FORMULA = re.compile(r"[\t\r]|['\s]*+[=+\-@＝＋－＠]")


def csv_bytes(splits: Mapping[Split, Sequence[Document]]) -> bytes:
    """With a BOM, without which Excel reads UTF-8 as a local code page."""
    table = io.StringIO()
    table.write(",".join(COLUMNS) + "\r\n")
    # All text is quoted, so that a spreadsheet that cuts at semicolons cannot start a cell inside a sentence.
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    for split, documents in splits.items():
        writer.writerows(row for document in documents for row in _rows(document, split))
    return table.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def _rows(document: Document, split: Split) -> Iterator[list[object]]:
    for mention in document.mentions:
        text = document.sentences[mention.sentence].text
        cell = _as_text(text)
        start, end = min(span.start for span in mention.spans), max(span.end for span in mention.spans)
        if len(cell) > _CELL_CHARACTERS:
            cause = f"{mention.id} is in a sentence of more than the {_CELL_CHARACTERS:,} characters that a cell holds"
            raise UserError(cause, hint="Export this config as jsonl.")
        shift = len(cell) - len(text)  # offsets count the cell as it is written
        native = mention.native_label or ""
        yield [
            *(_as_text(mention.id), _as_text(document.id), split, cell, _as_text(text[start:end])),
            *(start + shift, end + shift, mention.score, mention.label),
            mention.score if native == repr(mention.score) else _as_text(native),
            *(mention.inference_label, document.label, document.fold),
            _as_text(mention.text) if len(mention.spans) > 1 else "",
        ]
