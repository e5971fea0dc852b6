"""`uf annotate`."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, nullcontext
from itertools import groupby
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal, TextIO, get_args

from typer import Argument, Option

from unified_factuality.atomic import replacing
from unified_factuality.cli.options import Json, Many, pairs
from unified_factuality.cli.output import print_bytes
from unified_factuality.errors import UserError
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.schema.records import Document, Mention

_WHITE_SPACE = re.compile(r"\s+")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COLOURS = {"CT+": 32, "PS+": 36, "Uu": 33, "PS-": 35, "CT-": 31}  # ANSI green, cyan, yellow, magenta and red


Format = Literal["view", "jsonl", "json", "conll", "csv", "tsv", "xlsx"]
_MODEL_HELP = (
    "base, large, multilingual, rule-based, or a saved model's folder or name on the Hub. "
    "Default: base for English, multilingual for all else."
)
_FILES_HELP = "Plain text, or one table (CSV, TSV, JSON Lines, xlsx). Default, or -: standard input."
_FIELD_HELP = "The table's column for text, trigger, start, end, event or language."
_FORMAT_HELP = "Default: by the name of --output; else a view for reading, or for a table its own format."


def annotate(
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help=_FILES_HELP)] = None,
    model: Annotated[str | None, Option(metavar="NAME", help=_MODEL_HELP)] = None,
    event: Annotated[
        str | None, Option(metavar="SENTENCE", help="Give each file's or row's verdict on this event.")
    ] = None,
    nli: Annotated[
        str | None, Option(metavar="NAME", help="The entailment model for --event. Needed for other than English.")
    ] = None,
    field: Annotated[Many, Option(metavar="FIELD=COLUMN", help=_FIELD_HELP)] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")] = None,
    format: Annotated[Format | None, Option(help=_FORMAT_HELP)] = None,
    lines: Annotated[bool, Option("--lines", help="Each line is one sentence and one document.")] = False,
    language: Annotated[str | None, Option(metavar="CODE", help="Default: a guess for each text.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Of the input. Default: UTF-8.")] = None,
    json: Json = False,
) -> None:
    """Find the events in raw text or a table of texts, and say how factual each is."""
    from unified_factuality.annotation.annotate import Annotator
    from unified_factuality.annotation.output import table_bytes

    fields = pairs(field, "--field")
    chosen = _format(format, json, output, event)
    paths = files or [Path("-")]
    for path in paths:
        if str(path) != "-" and not path.is_fifo():
            path.open("rb").close()  # a mistyped name fails before any work
            if output and output.exists() and output.samefile(path):
                raise UserError("--output would overwrite the input", output)
    with ExitStack() as stack:
        table = _table_among(paths, bool(fields), encoding, stack)
        if table and (lines or chosen in ("view", "conll")):
            raise UserError(f"{'--lines' if lines else f'--format {chosen}'} does not go with a table", paths[0])
        annotator = Annotator(model, language=language, nli=nli)
        if table:
            annotated, rows = annotator.rows(table, fields, event, encoding)
            chosen = chosen or annotated.format
            parts = table_bytes(annotated.columns, rows, annotated.positions, chosen)
        else:
            sources = [_stdin(encoding) if str(path) == "-" else path for path in paths]
            documents = annotator(sources, event=event, lines=lines, paragraphs=True, encoding=encoding)
            chosen = chosen or "view"
            parts = _document_bytes(documents, chosen, event is not None, output is None)
        _write(parts, output, chosen)


def _format(format: str | None, json: bool, output: Path | None, event: str | None) -> str | None:
    if json and format not in (None, "view", "json", "jsonl"):
        raise UserError(f"--format {format} does not go with --json")
    if json and format != "jsonl":
        return "json"
    if format is None and output:
        suffix = output.suffix.lower().removeprefix(".")
        if suffix not in ("", "txt", *get_args(Format)):
            raise UserError("the name tells no format", output, hint=f"End it in .{', .'.join(get_args(Format)[1:])}.")
        format = suffix if suffix in get_args(Format) else None
    if format == "conll" and event is not None:
        raise UserError("--format conll does not go with --event")
    if format == "xlsx" and output is None:
        raise UserError("a workbook needs a file", hint="Name it: -o events.xlsx")
    return format


def _table_among(paths: list[Path], has_fields: bool, encoding: str | None, stack: ExitStack) -> Path | None:
    """The file of the one table, if that is what was given. A table is read twice, so a pipe's goes into a file."""
    from unified_factuality.annotation.tables import is_table, starts_like_a_table

    if len(paths) > 1:
        if has_fields:
            raise UserError("--field is for a table, and a table is annotated alone")
        return None
    if str(paths[0]) != "-" and not paths[0].is_fifo():
        return paths[0] if has_fields or is_table(paths[0], encoding) else None
    if not has_fields:
        peek = getattr(sys.stdin.buffer, "peek", None) if str(paths[0]) == "-" and not sys.stdin.isatty() else None
        if peek is None or not starts_like_a_table(peek().decode(errors="replace")):
            return None
    copy = Path(stack.enter_context(TemporaryDirectory())) / "stdin"
    with copy.open("wb") as file:
        copyfileobj(sys.stdin.buffer if str(paths[0]) == "-" else stack.enter_context(paths[0].open("rb")), file)
    return copy


def _stdin(encoding: str | None) -> TextIO:
    if isinstance(sys.stdin, io.TextIOWrapper):
        try:
            sys.stdin.reconfigure(encoding=encoding or "utf-8-sig", errors="strict", newline=None)
        except LookupError as error:
            raise UserError(f"no encoding is called {encoding!r}") from error
    if sys.stdin.isatty():
        say("Type some text. Ctrl-D ends.")
    return sys.stdin


def _document_bytes(documents: Iterable["Document"], format: str, verdicts: bool, shown: bool) -> Iterator[bytes]:
    from unified_factuality.annotation import output
    from unified_factuality.writers.conll import conll_text
    from unified_factuality.writers.documents import jsonl_bytes

    if format == "view":
        in_colour = shown and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        views = ("\n".join((_verdict if verdicts else _events)(document, in_colour)) for document in documents)
        encoding = sys.stdout.encoding if shown else "utf-8"
        return (f"{view}\n\n".encode(encoding, "backslashreplace") for view in views if view)
    if format == "conll":
        return (conll_text(document).encode() for document in documents)
    if format in output.TABLE_FORMATS:
        columns = output.VERDICT_COLUMNS if verdicts else output.EVENT_COLUMNS
        rows = output.verdict_rows(documents) if verdicts else output.event_rows(documents)
        return output.table_bytes(columns, rows, {name: at for at, name in enumerate(columns)}, format)
    lines = (jsonl_bytes([document]) for document in documents)
    return output.json_array(lines) if format == "json" else lines


def _write(parts: Iterable[bytes], output: Path | None, format: str) -> None:
    if output is None:
        for part in parts:
            print_bytes(part)
        return
    is_device = output.exists() and not output.is_file()
    with nullcontext(output) if is_device else replacing(output) as draft, draft.open("wb") as file:
        if format == "csv":
            file.write(codecs.BOM_UTF8)  # without which Excel reads UTF-8 as a local code page
        file.writelines(parts)
    say(f"Wrote {output}.")


def _plain(text: str) -> str:
    """On one line. Control characters in a text must not drive the terminal."""
    return _CONTROLS.sub("\ufffd", _WHITE_SPACE.sub(" ", text))


def _shown(text: str, label: str | None, in_colour: bool, width: int = 0) -> str:
    text = _plain(text).ljust(width)
    return f"\x1b[{_COLOURS[label or 'Uu']}m\x1b[1m{text}\x1b[0m" if in_colour else text


def _events(document: "Document", in_colour: bool) -> Iterator[str]:
    by_sentence = {index: list(group) for index, group in groupby(document.mentions, key=lambda m: m.sentence)}
    for index, sentence in enumerate(document.sentences):
        mentions, offset = by_sentence.get(index, []), sentence.start or 0
        yield "".join(_marked(sentence.text, mentions, in_colour))
        width = max((len(mention.text) for mention in mentions), default=0)
        for m in mentions:
            word, label = _shown(m.text, m.label, in_colour, width), _shown(str(m.label), m.label, in_colour, 3)
            yield f"  {word}  {label}  {m.score:+.2f}  {offset + m.spans[0].start}-{offset + m.spans[0].end}"


def _marked(text: str, mentions: Iterable["Mention"], in_colour: bool) -> Iterator[str]:
    at = 0
    for mention in mentions:
        if (span := mention.spans[0]).start >= at:
            yield _plain(text[at : span.start]) + _shown(mention.text, mention.label, in_colour)
            at = span.end
    yield _plain(text[at:])


def _verdict(document: "Document", in_colour: bool) -> Iterator[str]:
    name = _plain(document.native_id.rpartition("-")[0])
    yield f"{name}: {_shown(str(document.label), document.label, in_colour)}  {_plain(document.event or '')}"
    for mention in document.mentions:
        weight = next(float(attribute.value) for attribute in mention.attributes or ())
        label = _shown(str(mention.label), mention.label, in_colour, 3)
        yield f"  {weight:.2f}  {label}  sentence {mention.sentence}: {_plain(mention.text)}"
    if not document.mentions and document.label == "Uu":
        yield "  No sentence speaks of this event."
