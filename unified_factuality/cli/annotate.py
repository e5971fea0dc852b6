"""`uf annotate`."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TextIO

from typer import Argument, Option

import unified_factuality as uf
from unified_factuality.cli.options import Json
from unified_factuality.cli.output import print_bytes
from unified_factuality.errors import UserError
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.schema.records import Document, Mention

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COLOURS = {"CT+": 32, "PS+": 36, "Uu": 33, "PS-": 35, "CT-": 31}  # ANSI green, cyan, yellow, magenta and red


Format = Literal["view", "jsonl", "conll"]


def annotate(
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Plain text. Default, or -: stdin.")] = None,
    model: Annotated[
        str | None, Option(metavar="DIR", help="A saved model, or its name on the Hub. Default: the rules.")
    ] = None,
    event: Annotated[
        str | None, Option(metavar="SENTENCE", help="Give each file's verdict on this event, by a document model.")
    ] = None,
    format: Annotated[Format, Option(help="A view for reading, documents in our schema, or CoNLL.")] = "view",
    lines: Annotated[bool, Option("--lines", help="Each line is one sentence.")] = False,
    language: Annotated[str | None, Option(metavar="CODE", help="Default: en or zh, by the script.")] = None,
    json: Json = False,
) -> None:
    """Find the events in raw text, and say how factual each is."""
    if format == "conll" and (json or event is not None):
        raise UserError(f"--format conll does not go with {'--json' if json else '--event'}")
    sources = [_stdin() if str(file) == "-" else file for file in files or [Path("-")]]
    for source in sources:
        if isinstance(source, Path) and not source.is_fifo():
            source.open("rb").close()  # a mistyped name fails before any work
    documents = uf.annotate(sources, model, event=event, lines=lines, language=language)
    if format == "view" and not json:
        for document in documents:
            view = _events(document) if event is None else _verdict(document)
            print("\n".join(view) + "\n", flush=True)
        return
    from unified_factuality.writers.conll import conll_text
    from unified_factuality.writers.documents import jsonl_bytes

    parts = (conll_text(d).encode() if format == "conll" else jsonl_bytes([d]) for d in documents)
    for part in _array(parts) if json and format == "view" else parts:
        print_bytes(part)


def _stdin() -> TextIO:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8", errors="strict", newline=None)
    if sys.stdin.isatty():
        say("Type some text. Ctrl-D ends.")
    return sys.stdin


def _array(lines: Iterable[bytes]) -> Iterator[bytes]:
    opening = b"["
    for line in lines:
        yield opening + line
        opening = b","
    yield b"[]\n" if opening == b"[" else b"]\n"


def _plain(text: str) -> str:
    """Control characters in a text must not drive the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def _coloured(text: str, label: str | None) -> str:
    if os.environ.get("NO_COLOR") or not sys.stdout.isatty():
        return _plain(text)
    return f"\x1b[{_COLOURS[label or 'Uu']}m\x1b[1m{_plain(text)}\x1b[0m"


def _events(document: "Document") -> Iterator[str]:
    by_sentence = {index: list(group) for index, group in groupby(document.mentions, key=lambda m: m.sentence)}
    for index, sentence in enumerate(document.sentences):
        mentions = by_sentence.get(index, [])
        yield "".join(_marked(sentence.text, mentions))
        width = max((len(mention.text) for mention in mentions), default=0)
        for m in mentions:
            word, label = _coloured(m.text.ljust(width), m.label), _coloured(f"{m.label:3}", m.label)
            yield f"  {word}  {label}  {m.score:+.2f}  {m.spans[0].start}-{m.spans[0].end}"


def _marked(text: str, mentions: Iterable["Mention"]) -> Iterator[str]:
    at = 0
    for mention in mentions:
        if (span := mention.spans[0]).start >= at:
            yield _plain(text[at : span.start]) + _coloured(mention.text, mention.label)
            at = span.end
    yield _plain(text[at:])


def _verdict(document: "Document") -> Iterator[str]:
    name = _plain(document.native_id.rpartition("-")[0])
    yield f"{name}: {_coloured(str(document.label), document.label)}  {_plain(document.event or '')}"
    for mention in document.mentions:
        weight = next(float(attribute.value) for attribute in mention.attributes or ())
        yield f"  {weight:.2f}  sentence {mention.sentence}: {_plain(mention.text)}"
