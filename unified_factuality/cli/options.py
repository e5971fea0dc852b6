"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from unified_factuality.cli.parameters import Option
from unified_factuality.errors import UserError

DATA_HELP = "The store. Default: $UF_DATA, else ./unified_factuality."
Data = Annotated[Path | None, Option("--data", metavar="DIR", help=DATA_HELP)]
Json = Annotated[bool, Option("--json", help="Print JSON alone.")]


def pairs(values: Iterable[str] | None, option: str) -> dict[str, str]:
    """The values of an option that takes NAME=VALUE."""
    found = {}
    for value in values or ():
        name, equals, rest = value.partition("=")
        if not equals or not name.strip():
            raise UserError(f"{option} takes NAME=VALUE, not {value!r}")
        found[name.strip()] = rest.strip()
    return found
