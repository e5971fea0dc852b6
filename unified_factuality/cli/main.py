"""Assembles the commands, and turns every fault that a user can mend into one message."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated, Any

from typer import Exit, Option, Typer

from unified_factuality.cli import annotate, catalogue, convert, inspection, runs, scores, sharing
from unified_factuality.errors import UserError

_PLAIN: dict[str, Any] = {
    "add_completion": False,
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 120},
}

app = Typer(**_PLAIN)
app.command()(catalogue.demo)
app.command()(convert.convert)
app.command("list")(catalogue.list_configs)
app.command()(catalogue.info)
app.command()(inspection.stats)
app.command()(inspection.view)
app.command()(inspection.audit)
app.command()(inspection.validate)
app.command()(sharing.export)
app.command()(sharing.publish)
app.command()(annotate.annotate)

bench = Typer(help="Train, score and rank systems.", **_PLAIN)
bench.command()(runs.run)
bench.add_typer(scores.commands)
bench.command()(runs.suite)
bench.command()(runs.sentences)
app.add_typer(bench, name="bench")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("unified_factuality"))
        raise Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Event factuality corpora in one schema, with a benchmark."""


def main(arguments: Sequence[str]) -> None:
    """Runs `uf` with these arguments. Always ends by SystemExit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(errors="backslashreplace")  # a locale that lacks a character is no reason to fail
    try:
        try:
            app(list(arguments), prog_name="uf")
        finally:
            sys.stdout.flush()  # here, where a full disk or a closed pipe is caught
    except UserError as error:
        sys.exit(f"error: {error}")
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        sys.exit(f"error: {UserError(cause, error.filename)}")
    except MemoryError:
        sys.exit("error: out of memory")


def _as_process(arguments: list[str]) -> None:
    """With savings that only a process of our own may make."""
    gc.set_threshold(100_000)  # most of what we allocate is acyclic, and imports alone set off hundreds of collections
    if arguments[:1] in (["bench"], ["annotate"]):
        from unified_factuality.models.neural.process import keep_freed_memory

        keep_freed_memory()
    try:
        main(arguments)
    finally:
        gc.freeze()  # spares the exit a last collection


def uf() -> None:
    _as_process(sys.argv[1:])


def uf_convert() -> None:
    _as_process(["convert", *sys.argv[1:]])


def uf_bench() -> None:
    _as_process(["bench", *sys.argv[1:]])
