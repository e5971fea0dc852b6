"""A CSV with a row per mention, for spreadsheets."""

import csv
import io
from collections.abc import Iterable, Iterator

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.readers.files import SAMPLE_MARK
from unified_factuality.schema.records import Document, Split
from unified_factuality.tablefiles import FORMULA

COLUMNS = (
    *("mention_id", "document", "split", "text", "trigger", "start", "end", "score", "label"),
    *("native_label", "inference_label", "document_label", "fold", "pieces", "judgements"),
    *("language", "terms", "sample"),
)
_CELL_CHARACTERS = 32_767  # Excel breaks a longer cell into further rows


def csv_pieces(
    rows: Iterable[tuple[Split, Document]], terms: str = "unstated", sample: bool = False
) -> Iterator[bytes]:
    """The header, then each document's rows. With a BOM, without which Excel reads UTF-8 as a local code page."""
    yield (",".join(COLUMNS) + "\r\n").encode("utf-8-sig")
    mark = SAMPLE_MARK.decode() if sample else ""
    for split, document in rows:
        piece = io.StringIO()
        # All text is quoted, so that a spreadsheet that cuts at semicolons cannot start a cell inside a sentence.
        writer = csv.writer(piece, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([*row, as_text(document.language), terms, mark] for row in _rows(document, split))
        yield piece.getvalue().encode()


def as_text(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + cell if FORMULA.match(cell) else cell


def _rows(document: Document, split: Split) -> Iterator[list[object]]:
    for mention in document.mentions:
        text = document.sentences[mention.sentence].text
        cell = as_text(text)
        judgements = msgspec.json.encode(mention.judgements).decode() if mention.judgements else ""
        if max(len(cell), len(judgements)) > _CELL_CHARACTERS:
            cause = f"the sentence or the judgements of {mention.id} exceed a cell's {_CELL_CHARACTERS:,} characters"
            raise UserError(cause, hint="Export this config as jsonl.")
        start, end = min(span.start for span in mention.spans), max(span.end for span in mention.spans)
        shift = len(cell) - len(text)  # offsets count the cell as it is written
        native = mention.native_label or ""
        yield [
            *(as_text(mention.id), as_text(document.id), split, cell, as_text(text[start:end])),
            *(start + shift, end + shift, mention.score, mention.label),
            mention.score if native == repr(mention.score) else as_text(native),
            *(mention.inference_label, document.label, document.fold),
            as_text(mention.text) if len(mention.spans) > 1 else "",
            judgements,
        ]
