"""Turns texts, files and streams into documents without mentions."""

import io
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TextIO, cast

from unified_factuality.schema.records import Document, Sentence
from unified_factuality.text.languages import language_of
from unified_factuality.text.sentences import sentences_in

Source = str | PathLike[str] | TextIO

CORPUS = "text"
_MOST_SENTENCES = 64  # of a document, so that one endless paragraph streams too


def documents_of(
    sources: Source | Iterable[Source], lines: bool, language: str | None, event: str | None
) -> Iterator[Document | None]:
    """One for each paragraph, or with an `event` for each source. None says that someone is waiting for an answer."""
    numbers = count(1)
    single = isinstance(sources, str | PathLike) or hasattr(sources, "readline")
    for source in cast("Iterable[Source]", [sources] if single else sources):
        is_file = isinstance(source, PathLike)
        stream = io.StringIO(source, newline=None) if isinstance(source, str) else source
        with Path(stream).open(encoding="utf-8") if isinstance(stream, PathLike) else nullcontext(stream) as text:
            name, typed = str(getattr(text, "name", CORPUS)), text.isatty()
            sentences = sentences_in(text, name, lines, eager=typed)
            for texts in _paragraphs(sentences) if event is None else [list(filter(None, sentences))]:
                native_id = f"{Path(name).name if is_file else CORPUS}-{next(numbers)}"
                yield Document(
                    f"{CORPUS}/{native_id}",
                    native_id,
                    CORPUS,
                    language or language_of(" ".join(texts)),
                    tuple(Sentence(str(index), sentence) for index, sentence in enumerate(texts)),
                    (),
                    event,
                )
                if typed:
                    yield None


def _paragraphs(sentences: Iterator[str | None]) -> Iterator[list[str]]:
    texts: list[str] = []
    for sentence in sentences:
        texts += [sentence] if sentence else []
        if texts and (sentence is None or len(texts) == _MOST_SENTENCES):
            yield texts
            texts = []
