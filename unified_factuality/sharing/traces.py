"""Recognises restricted text under another name, whatever its tokenisation, case and sentence breaks.

A trace is the hashes of a corpus's sentences and of every passage in it. `uf export` leaves one in the cache, so that
the text is still known when it comes back in a store that lacks the corpus.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from unified_factuality import atomic
from unified_factuality.errors import UserError
from unified_factuality.paths import cache_folder
from unified_factuality.schema.records import Document
from unified_factuality.text.fingerprints import fingerprint, short_hash

Hashes = NDArray[np.uint64]

# In letters and digits. UW and UDS-IH2 share a run of 40 by chance (a name), but none of 50: about ten words.
PASSAGE = 50
SENTENCE = 30
MANY_SENTENCES = 10
LARGE_SHARE = 0.25
_BASE = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Trace:
    passages: Hashes
    sentences: Hashes


class Text:
    """A config's text, without case, spaces and punctuation."""

    def __init__(self, documents: Sequence[Document]) -> None:
        found = [(fingerprint(s.text), document.id) for document in documents for s in document.sentences]
        self._documents = {sentence: name for sentence, name in found if sentence}
        self._whole = "".join([sentence for sentence, _ in found]) + fingerprint(" ".join(_other_text(documents)))
        letters = np.frombuffer(self._whole.encode("utf-32-le"), dtype="<u4")
        passages = np.zeros(max(len(letters) - PASSAGE + 1, 0), dtype=np.uint64)
        for shift in range(PASSAGE):
            passages *= _BASE
            passages += letters[shift : shift + len(passages)]
        self.trace = Trace(passages, np.array([int(short_hash(s), 16) for s in self._documents], dtype=np.uint64))

    def taken_from(self, other: Trace, long_sentence: int) -> str | None:
        """What this text has of the other, if that is more than a few short sentences that anyone might write."""
        shared = list(compress(self._documents, np.isin(self.trace.sentences, other.sentences)))
        longest = max(shared, key=len, default="")
        large_share = sum(map(len, shared)) > LARGE_SHARE * sum(map(len, self._documents))
        if len(longest) >= long_sentence or len(shared) >= MANY_SENTENCES or large_share:
            return f"{len(shared):,} sentence{'s' * (len(shared) > 1)} (see {self._documents[longest]})"
        starts = np.flatnonzero(np.isin(self.trace.passages, other.passages))
        return f"a passage ({self._whole[starts[0] : starts[0] + PASSAGE]})" if len(starts) else None


def _other_text(documents: Iterable[Document]) -> Iterator[str]:
    """Text outside the sentences. Short values are tags, and a run of tags is no passage."""
    for document in documents:
        values = (attribute.value for mention in document.mentions for attribute in mention.attributes or ())
        yield from (text for text in (document.event or "", document.native_id, *values) if len(text) >= PASSAGE)


def _folder() -> Path:
    return cache_folder() / "exported"


def remember(config: str, documents: Sequence[Document]) -> None:
    trace, content = Text(documents).trace, io.BytesIO()
    np.savez(content, passages=trace.passages, sentences=trace.sentences)
    atomic.write_bytes(_folder() / f"{config}.{short_hash(trace.sentences.tobytes())}.npz", content.getvalue())


def remembered() -> Iterator[tuple[str, Trace]]:
    for path in sorted(_folder().glob("[!.]*.npz")):
        try:
            with path.open("rb") as file, np.load(file) as arrays:
                trace = Trace(**arrays)
        except Exception as error:  # numpy passes on whatever zipfile, zlib and its own parser raise
            hint = "It records the restricted text that was exported. Export that config again, or delete the file."
            raise UserError("the file is damaged", path, hint=hint) from error
        yield path.name.partition(".")[0], trace
