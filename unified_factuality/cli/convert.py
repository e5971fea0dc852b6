"""`uf convert`, and its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import unified_factuality as uf
from unified_factuality.cli.options import DATA_HELP, Json, pairs
from unified_factuality.cli.output import print_json, print_table
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.conversion.convert import Conversion
    from unified_factuality.store.manifest import Stored

_MOST_LISTED = 20


def convert(
    paths: Annotated[list[str] | None, Argument(help="Folders, files or archives; with --download, names.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", "--data", metavar="DIR", help=DATA_HELP)] = None,
    download: Annotated[bool, Option("--download", help="Fetch the named corpora from their pinned sources.")] = False,
    corpus: Annotated[str | None, Option(help="Which corpus this is, where the files do not say.")] = None,
    name: Annotated[str | None, Option(help="Convert a corpus of your own, under this name.")] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="Convert a corpus of your own by its recipe.")] = None,
    language: Annotated[str | None, Option(help="The language, where the files do not say.")] = None,
    split: Annotated[str | None, Option(help="train, validation or test, where the files do not say.")] = None,
    field: Annotated[
        list[str] | None, Option(metavar="OURS=YOURS", help="Name a column, field or layer. Repeatable.")
    ] = None,
    encoding: Annotated[
        str | None, Option(help="The encoding of text files that are not UTF-8, such as cp1252.")
    ] = None,
    skip_faulty: Annotated[bool, Option("--skip-faulty", help="Leave out faulty items, and list them.")] = False,
    replace: Annotated[bool, Option("--replace", help="Let a stored config lose documents.")] = False,
    json: Json = False,
) -> None:
    """Convert corpora into the store. The corpus is recognised from the files."""
    done = uf.convert(
        () if download else paths or (),
        output,
        download=paths or () if download else (),
        corpus=corpus,
        name=name,
        recipe=recipe,
        language=language,
        split=split,
        fields=pairs(field, "--field"),
        encoding=encoding,
        skip_faulty=skip_faulty,
        replace=replace,
    )
    _say_what_was_not_read(done)
    reports = {config: _report(config, stored) for config, stored in done.configs.items()}
    if json:
        print_json({"store": done.store, "configs": reports, "passed_over": done.passed_over, "faulty": done.faulty})
        return
    header = "config", "documents", "mentions", "left out", "against the published corpus"
    print_table(header, (_line(config, stored) for config, stored in done.configs.items()))
    say(f"Stored in {done.store}. `uf info CONFIG` has all counts, and why mentions were left out.")


def _say_what_was_not_read(done: "Conversion") -> None:
    faults = []
    for fault in done.faulty:
        outcome = f" (mentions left out: {fault.mentions:,})" if fault.mentions else ""
        faults.append(f"{uf.UserError(fault.cause, fault.file, fault.line)}{outcome}")
    lists = {
        "Passed over (to convert one, give it alone with --corpus or --name)": [str(p) for p in done.passed_over],
        "Faulty items, repaired or left out": faults,
    }
    for title, lines in lists.items():
        if lines:
            say("\n  ".join([f"{title}:", *lines[:_MOST_LISTED]]))
        if len(lines) > _MOST_LISTED:
            say(f"  and {len(lines) - _MOST_LISTED:,} more, which --json lists")


def _line(config: str, stored: "Stored") -> tuple[object, ...]:
    settings = stored.recipe.configs[config]
    if stored.caveat:
        verdict = stored.caveat
    elif settings.digest:
        verdict = "identical"
    elif settings.published:
        verdict = "the same counts"
    else:
        verdict = "nothing to check against"
    return config, stored.counts["documents"], stored.counts["mentions"], sum(stored.left_out.values()), verdict


def _report(config: str, stored: "Stored") -> dict[str, Any]:
    written = stored.counts["mentions"]
    return {
        "read": written + sum(stored.left_out.values()),
        "written": written,
        "left_out": stored.left_out,
        "counts": stored.counts,
        "published": stored.recipe.configs[config].published,
        "differences": stored.differences,
        "sample": stored.sample,
        "digest": stored.digest,
        "source": stored.source,
    }
