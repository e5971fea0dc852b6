"""Options that several commands share."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from unified_factuality.errors import UserError

DATA_HELP = "The store. Default: $UF_DATA, else ./unified_factuality."
Data = Annotated[Path | None, Option("--data", metavar="DIR", help=DATA_HELP)]
Json = Annotated[bool, Option("--json", help="Print JSON alone.")]
Many = list[str] | None
Results = Annotated[Path, Option(metavar="DIR", help="The results folder.")]
Task = Annotated[str | None, Option(help="mention, document, inference or detection. Default: the corpus's own.")]
EndToEnd = Annotated[bool, Option("--end-to-end", help="For documents: the system is given no mentions.")]
Folds = Annotated[Many, Option(metavar="LIST", help="Test folds, such as 0,1 or 0-4. Default: all ten.")]
By = Annotated[
    str | None, Option(metavar="WHAT", help="Also score groups: by phenomenon, by gold class, or by an attribute.")
]
Pilot = Annotated[
    int | None, Option("--sample", metavar="N", help="A pilot on N items, the same for every system. Never ranked.")
]
RESULTS = Path("results")


def pairs(values: Iterable[str] | None, option: str) -> dict[str, str]:
    """The values of an option that takes NAME=VALUE."""
    found = {}
    for value in values or ():
        name, equals, rest = value.partition("=")
        if not equals or not name.strip():
            raise UserError(f"{option} takes NAME=VALUE, not {value!r}")
        found[name.strip()] = rest.strip()
    return found


def names_in(values: Many) -> list[str]:
    return [name for value in values or () for name in value.replace(",", " ").split()]


def numbers_in(values: Many, option: str) -> list[int]:
    numbers: list[int] = []
    for item in names_in(values):
        found = re.fullmatch(r"(\d{1,10})(?:-(\d{1,3}))?", item)
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise UserError(f"{option} takes numbers such as 0,1,2 or 0-2, not {item!r}")
        numbers += span
    return numbers
