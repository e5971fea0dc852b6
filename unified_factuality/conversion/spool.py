"""Checks a config's documents and holds them on disk until all are known and can be given folds."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from unified_factuality.conversion import folds, repairs
from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import ReadDocument, Reading
from unified_factuality.schema.recipes import UNSTATED_LANGUAGE
from unified_factuality.schema.records import SPLITS, Document, Split, split_of
from unified_factuality.text.fingerprints import fingerprint, short_hash
from unified_factuality.text.languages import language_of

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Document).decode


_LANGUAGE_SAMPLE = 200  # documents
_OPENING_CHARACTERS = 24


class _Row(NamedTuple):
    """What is kept in memory of a document. `offset` and `size` find the rest in the spool's file."""

    native_id: str
    label: str | None
    opening: str
    split: Split | None
    fold: int | None
    mentions: int
    offset: int
    size: int
    file: Path
    line: int | None


def _opening(document: Document) -> str:
    """The start of the fingerprint of its text."""
    text = ""
    for sentence in document.sentences:
        text += fingerprint(sentence.text)
        if len(text) >= _OPENING_CHARACTERS:
            break
    return text[:_OPENING_CHARACTERS]


class Spool:
    """One config's documents, in a temporary file."""

    def __init__(self, reading: Reading, file: IO[bytes]) -> None:
        self.counts: Counter[str] = Counter(dict.fromkeys(("documents", "sentences", "tokens", "mentions"), 0))
        self.reading = reading
        self._file = file
        self._rows: dict[str, _Row] = {}
        self._size = 0
        self._languages: Counter[str] = Counter()

    def add(self, read: ReadDocument) -> None:
        if (document := repairs.checked(read, self.reading)) is None:
            return
        name = document.id if read.numbered else document.native_id
        if name in self._rows:
            if not self._keeps_repeated(document, read, self._rows[name]):
                return
            suffix = repairs.unused_suffix(name, self._rows)
            name, document = name + suffix, repairs.with_suffix(document, suffix)
        opening = "" if read.split else _opening(document)
        encoded = _encode(document)
        place = self._size, len(encoded), read.file.shown, read.line
        self._rows[name] = _Row(
            document.native_id, document.label, opening, read.split, document.fold, len(document.mentions), *place
        )
        self._size += self._file.write(encoded)
        self._count(document)

    def _keeps_repeated(self, document: Document, read: ReadDocument, earlier: _Row) -> bool:
        """Another document under an id that is taken is kept. A copy is not, nor one that could leak into a split."""
        in_two_splits = earlier.split != read.split
        keep = not in_two_splits and self._stored(earlier) != document
        self._file.seek(self._size)
        what = f"is in two splits, {earlier.split} and {read.split}" if in_two_splits else "occurs twice"
        place = f"{earlier.file}, line {earlier.line}" if earlier.line else earlier.file
        cause = f"the document id {document.native_id!r} {what}; it is also in {place}"
        lost = 0 if keep else len(document.mentions)
        self.reading.faulty(
            UserError(cause, read.file.path, read.line), read.file, mentions=lost, config=document.config
        )
        return keep

    def _count(self, document: Document) -> None:
        self._languages[document.language] += 1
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

    @cached_property
    def language(self) -> str:
        """The commonest language that the documents state, else that of their text, taken together."""
        for language, _ in self._languages.most_common():
            if language != UNSTATED_LANGUAGE:
                return language
        rows = list(self._rows.values())[:: 1 + len(self._rows) // _LANGUAGE_SAMPLE]
        return language_of(" ".join(s.text[:200] for row in rows for s in self._stored(row).sentences[:3]))

    def splits(self) -> Iterator[tuple[Split, Iterator[Document]]]:
        """The documents of each split that has any. An official split keeps its order; folds go by id."""
        rows = list(self._rows.values())
        for row in rows:
            if (row.split is None, row.fold is None) != (rows[0].split is None, rows[0].fold is None):
                raise UserError("some documents have a split or a fold, and others none", row.file, row.line)
        if rows[0].split is None:
            if rows[0].fold is None:
                dealt = folds.assign(self._fold_keys(rows), self.reading.recipe.translated_ids)
                rows = [row._replace(fold=dealt[row.native_id]) for row in rows]
            rows.sort(key=lambda row: (re.sub(r"\d+", lambda n: n[0].zfill(20), row.native_id), row.native_id))
        for split in SPLITS:
            if chosen := [row for row in rows if (row.split or split_of(row.fold or 0)) == split]:
                self.counts[f"documents in {split}"] = len(chosen)
                self.counts[f"mentions in {split}"] = sum(row.mentions for row in chosen)
                yield split, map(self._document, chosen)

    def _fold_keys(self, rows: list[_Row]) -> Iterator[folds.Key]:
        """Whole texts are compared only where they open alike, as their fingerprints take a fifth of a conversion."""
        openings = Counter(row.opening for row in rows)
        for row in rows:
            text = row.opening
            if openings[text] > 1:
                text = "".join([fingerprint(sentence.text) for sentence in self._stored(row).sentences])
            yield folds.Key(row.native_id, short_hash(text or f"/{row.native_id}"), row.label)

    def _stored(self, row: _Row) -> Document:
        self._file.seek(row.offset)
        return _decode(self._file.read(row.size))

    def _document(self, row: _Row) -> Document:
        document = self._stored(row)
        language = self.language if document.language == UNSTATED_LANGUAGE else document.language
        return msgspec.structs.replace(document, fold=row.fold, language=language)
