"""Assembles the commands, and turns every fault that a user can mend into one message."""

import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from unified_factuality.cli.parameters import call
from unified_factuality.errors import UserError

# Command: module and function. Only the command that is run gets imported.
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


def _dispatch(commands: dict[str, str], program: str, arguments: Sequence[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in commands:
        return call(_function(commands[name]), f"{program} {name}", arguments[1:])
    if name == "--version":
        return print(import_module("importlib.metadata").version("unified_factuality"))
    if name == "bench" and commands is _COMMANDS:
        return _dispatch(_BENCH, f"{program} bench", arguments[1:])
    summaries = {command: _function(path).__doc__ for command, path in commands.items()}
    if commands is _COMMANDS:
        summaries["bench"] = "Train, score and rank systems."
    if name not in ("-h", "--help"):
        raise UserError(f"{program} has no command {name!r}", hint=f"Its commands are {', '.join(summaries)}.")
    print(f"usage: {program} COMMAND [--help]\n")
    for command, summary in summaries.items():
        print(f"  {command:13}{summary}")


def main(arguments: Sequence[str]) -> None:
    """Runs `uf` with these arguments. Always ends by SystemExit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
            stream.reconfigure(errors="backslashreplace")  # a locale that lacks a character is no reason to fail
    try:
        _dispatch(_COMMANDS, "uf", arguments)
        sys.stdout.flush()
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
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)


def _as_process(arguments: list[str]) -> None:
    """With savings that only a process of our own may make."""
    gc.set_threshold(100_000)  # most of what we allocate is acyclic, and imports alone set off hundreds of collections
    if arguments[:1] == ["convert"] and not {"-h", "--help"} & {*arguments}:
        # Arrow imports NumPy if it can, which takes longer than its own import. Converting needs none of that.
        sys.modules["numpy"] = None  # type: ignore[assignment]
        import_module("pyarrow.parquet")
        del sys.modules["numpy"]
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
