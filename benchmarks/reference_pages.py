"""Writes docs/commands.md and docs/functions.md from the commands' help and the functions' docstrings.

python -m benchmarks.reference_pages
"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

import unified_factuality as uf
from unified_factuality.cli.main import app
from unified_factuality.store.card import table

DOCS = Path(__file__).parents[1] / "docs"
_COMMANDS = """# Commands

`uf-convert` is `uf convert`, and `uf-bench` is `uf bench`. Messages go to stderr, and `--json` prints the result alone.
A fault that you can mend gives one message and exit status 1; a command line that cannot be parsed gives 2.
"""
_FUNCTIONS = """# Functions

All of these are in `unified_factuality`, and are imported on first use. Each command is the function of its name
(`uf list` is `list_configs`). `data` is the store: by default `$UF_DATA`, else `./unified_factuality`. A fault that you
can mend raises `UserError`.
"""


def _command_sections(command: Any, name: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for subname, subcommand in command.commands.items():
            yield from _command_sections(subcommand, f"{name} {subname}")
        return
    yield f"## `{name}`\n\n{inspect.cleandoc(command.help)}\n"
    rows = []
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            spelling = parameter.metavar or parameter.name.upper()
        else:
            value = "" if parameter.is_flag else parameter.metavar or parameter.name.upper()
            spelling = f"{', '.join(parameter.opts)} {value}".strip()
        has_default = parameter.default is not None and parameter.default is not False
        default = f"Default: {parameter.default}." if has_default else ""
        rows.append((f"⟨{spelling}⟩", f"{parameter.help or ''} {default}"))
    yield re.sub("[⟨⟩]", "`", table(("argument", "meaning"), rows))


def _signature(name: str, function: Any) -> str:
    """Without the types, which the package ships for editors and mypy."""
    signature = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
    text = str(signature.replace(parameters=parameters, return_annotation=signature.empty))
    return name + re.sub(r"PosixPath\((.*?)\)", r"\1", text)


def _function_section(name: str) -> Iterator[str]:
    public = getattr(uf, name)
    yield f"## `{name}`\n"
    yield f"```py\n{_signature(name, public)}\n```\n"
    yield f"{inspect.getdoc(public)}\n"
    if inspect.isclass(public):
        for member, method in vars(public).items():
            if inspect.isfunction(method) and method.__doc__ and not member.startswith("_"):
                yield f"- `{_signature(member, method)}`: {' '.join(method.__doc__.split())}\n"


def pages() -> dict[Path, str]:
    functions = [part for name in sorted(dir(uf), key=str.lower) for part in _function_section(name)]
    return {
        DOCS / "commands.md": "\n".join([_COMMANDS, *_command_sections(typer.main.get_command(app), "uf")]),
        DOCS / "functions.md": "\n".join([_FUNCTIONS, *functions]),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
