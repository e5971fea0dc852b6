"""A command's arguments, from its function's signature.

Typer does the same, but importing it and building one command is a large part of a small conversion.
"""

import argparse
import inspect
from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin


class Argument:
    """Marks a positional parameter. The keywords are argparse's."""

    def __init__(self, **keywords: Any) -> None:
        self.flags: Sequence[str] = ()
        self.keywords = keywords


class Option(Argument):
    """Marks an option. Without flags, it is named after its parameter."""

    def __init__(self, *flags: str, **keywords: Any) -> None:
        self.flags, self.keywords = flags, keywords


def _add(parser: argparse.ArgumentParser, parameter: inspect.Parameter) -> None:
    required = parameter.default is parameter.empty
    kind, mark = parameter.annotation, Argument() if required else Option()
    if get_origin(kind) is Annotated:
        kind, mark = get_args(kind)
    if get_origin(kind) in (Union, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    if many := get_origin(kind) is list:
        (kind,) = get_args(kind)
    keywords: dict[str, Any] = {"default": None if required else parameter.default}
    if kind is bool:
        keywords["action"] = "store_true"
    else:
        keywords |= {"choices": get_args(kind)} if get_origin(kind) is Literal else {"type": kind}
    if isinstance(mark, Option):
        flags = mark.flags or [f"--{parameter.name.replace('_', '-')}"]
        keywords |= {"action": "append"} if many else {}
        parser.add_argument(*flags, dest=parameter.name, required=required, **keywords | mark.keywords)
    else:
        keywords["nargs"] = ("+" if required else "*") if many else (None if required else "?")
        keywords["metavar"] = parameter.name.upper()
        parser.add_argument(parameter.name, **keywords | mark.keywords)


def call(command: Callable[..., None], program: str, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(program, description=command.__doc__, allow_abbrev=False)
    for parameter in inspect.signature(command).parameters.values():
        _add(parser, parameter)
    command(**vars(parser.parse_intermixed_args(arguments)))
