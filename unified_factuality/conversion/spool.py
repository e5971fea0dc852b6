"""Checks a config's documents and holds them on disk until all are known and can be given folds."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from unified_factuality.conversion import folds
from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import ReadDocument
from unified_factuality.schema.checks import faults
from unified_factuality.schema.recipes import CorpusRecipe
from unified_factuality.schema.records import SPLITS, Document, Split, split_of
from unified_factuality.text.fingerprints import short_hash

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Document).decode


class _Row(NamedTuple):
    key: folds.Key
    split: Split | None
    fold: int | None
    mentions: int
    offset: int
    size: int
    file: Path
    line: int | None


class Spool:
    def __init__(self, recipe: CorpusRecipe, file: IO[bytes]) -> None:
        self.counts: Counter[str] = Counter(dict.fromkeys(("documents", "sentences", "tokens", "mentions"), 0))
        self.languages: Counter[str] = Counter()
        self._recipe, self._file = recipe, file
        self._rows: dict[str, _Row] = {}
        self._size = 0

    def add(self, entry: ReadDocument) -> None:
        document = entry.document
        for field, index, cause in faults(document):
            line = entry.mention_lines[index or 0] if field == "mentions" and entry.mention_lines else entry.line
            raise UserError(cause, entry.file.path, line)
        name = document.id if entry.numbered else document.native_id
        if earlier := self._rows.get(name):
            two = f"is in two splits, {earlier.split} and {entry.split}" if earlier.split != entry.split else None
            place = f"{earlier.file}{f', line {earlier.line}' if earlier.line else ''}"
            cause = f"the document id {document.native_id!r} {two or 'occurs twice'}; it is also in {place}"
            raise UserError(cause, entry.file.path, entry.line)
        text = "" if entry.split else "".join([sentence.text for sentence in document.sentences])
        key = folds.Key(document.native_id, short_hash(text.replace(" ", "") or document.id), document.label)
        encoded = _encode(document)
        place_ = self._size, len(encoded), entry.file.shown, entry.line
        self._rows[name] = _Row(key, entry.split, document.fold, len(document.mentions), *place_)
        self._size += self._file.write(encoded)
        self._count(document)

    def _count(self, document: Document) -> None:
        self.languages[document.language] += 1
        counts = self.counts
        counts["documents"] += 1
        counts["sentences"] += len(document.sentences)
        counts["tokens"] += sum([len(sentence.tokens) for sentence in document.sentences])
        counts["mentions"] += len(document.mentions)
        if document.label:
            counts[f"documents {document.label}"] += 1
        for mention in document.mentions:
            if mention.label:
                counts[f"mentions {mention.label}"] += 1

    def splits(self) -> Iterator[tuple[Split, Iterator[Document]]]:
        """The documents of each split that has any. An official split keeps its order; folds go by id."""
        rows = list(self._rows.values())
        for row in rows:
            if (row.split is None, row.fold is None) != (rows[0].split is None, rows[0].fold is None):
                raise UserError("some documents have a split or a fold, and others none", row.file, row.line)
        if rows[0].split is None:
            if rows[0].fold is None:
                dealt = folds.assign([row.key for row in rows], self._recipe.translated_ids)
                rows = [row._replace(fold=dealt[row.key.native_id]) for row in rows]
            rows.sort(key=lambda row: (re.sub(r"\d+", lambda n: n[0].zfill(20), row.key.native_id), row.key.native_id))
        for split in SPLITS:
            if chosen := [row for row in rows if (row.split or split_of(row.fold or 0)) == split]:
                self.counts[f"documents in {split}"] = len(chosen)
                self.counts[f"mentions in {split}"] = sum(row.mentions for row in chosen)
                yield split, map(self._document, chosen)

    def _document(self, row: _Row) -> Document:
        self._file.seek(row.offset)
        return msgspec.structs.replace(_decode(self._file.read(row.size)), fold=row.fold)
