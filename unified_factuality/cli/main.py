"""Assembles the commands, and turns every fault that a user can mend into one message."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

import typer

from unified_factuality.errors import UserError

# Command: module and function. Only the command that is run gets imported and built.
_COMMANDS = {
    "demo": "corpora.demo",
    "convert": "corpora.convert",
    "list": "corpora.list_configs",
    "info": "corpora.info",
    "stats": "inspection.stats",
    "view": "inspection.view",
    "audit": "inspection.audit",
    "validate": "inspection.validate",
    "export": "sharing.export",
    "publish": "sharing.publish",
    "annotate": "annotate.annotate",
}
_BENCH = {
    "run": "bench.run",
    "score": "bench.score",
    "compare": "bench.compare",
    "leaderboard": "bench.leaderboard",
    "suite": "bench.suite",
    "sentences": "amr.sentences",
}


def _function(path: str) -> Callable[..., None]:
    module, _, name = path.partition(".")
    function: Callable[..., None] = getattr(import_module(f"{__package__}.{module}"), name)
    return function


def _app(commands: dict[str, str], description: str | None = None) -> typer.Typer:
    app = typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, path in commands.items():
        app.command(name, context_settings={"help_option_names": ["-h", "--help"]})(_function(path))
    return app


def _chosen(arguments: list[str]) -> tuple[typer.Typer, list[str]]:
    """The smallest app that serves these arguments, and the words that named it."""
    bench = arguments[:1] == ["bench"]
    commands, name = (_BENCH, arguments[1:2]) if bench else (_COMMANDS, arguments[:1])
    if name and name[0] in commands:
        return _app({name[0]: commands[name[0]]}), arguments[: 1 + bench]
    bench_app = _app(_BENCH, "Train, score and rank systems.")
    if bench:
        return bench_app, ["bench"]
    app = _app(_COMMANDS, "Event factuality corpora in one schema, and their benchmark.")
    app.add_typer(bench_app, name="bench")
    return app, []


def main(arguments: Sequence[str]) -> None:
    """Runs `uf` with these arguments. Always ends by SystemExit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(errors="backslashreplace")  # a locale that lacks a character is no reason to fail
    try:
        app, words = _chosen(list(arguments))
        app(list(arguments[len(words) :]), prog_name=" ".join(["uf", *words]))
    except UserError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        sys.exit(f"error: {UserError(cause, error.filename)}")
    except MemoryError:
        sys.exit("error: out of memory")
    except KeyboardInterrupt:
        sys.exit(130)


def uf() -> None:
    main(sys.argv[1:])


def uf_convert() -> None:
    main(["convert", *sys.argv[1:]])


def uf_bench() -> None:
    main(["bench", *sys.argv[1:]])
