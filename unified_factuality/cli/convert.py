"""`uf convert`, and its report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import unified_factuality as uf
from unified_factuality.cli.options import DATA_HELP, Json, pairs
from unified_factuality.cli.output import print_json, print_table
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.store.manifest import Stored


def convert(
    paths: Annotated[list[str] | None, Argument(help="Folders, files or archives; with --download, names.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", "--data", metavar="DIR", help=DATA_HELP)] = None,
    download: Annotated[bool, Option("--download", help="Fetch the named corpora from their pinned sources.")] = False,
    corpus: Annotated[str | None, Option(help="Which corpus this is, where the files do not say.")] = None,
    name: Annotated[str | None, Option(help="Convert a corpus of your own, under this name.")] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="Convert a corpus of your own by its recipe.")] = None,
    language: Annotated[str | None, Option(help="The language, where the files do not say.")] = None,
    split: Annotated[str | None, Option(help="train, validation or test, where the files do not say.")] = None,
    field: Annotated[list[str] | None, Option(metavar="OURS=YOURS", help="Rename a field. May be repeated.")] = None,
    encoding: Annotated[
        str | None, Option(help="The encoding of text files that are not UTF-8, such as cp1252.")
    ] = None,
    skip_faulty: Annotated[bool, Option("--skip-faulty", help="Leave out faulty items, and list them.")] = False,
    replace: Annotated[bool, Option("--replace", help="Allow a config to lose documents.")] = False,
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
    for path in done.passed_over:
        say(f"Passed over {path}: nothing says which corpus it is. To convert it, give it alone with --corpus.")
    reports = {config: _report(config, stored) for config, stored in done.configs.items()}
    if json:
        return print_json({"store": done.store, "configs": reports, "passed_over": done.passed_over})
    for config, stored in done.configs.items():
        print_report(config, stored)
    say(f"Stored {', '.join(done.configs)} in {done.store}")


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


def print_report(config: str, stored: "Stored") -> None:
    report = _report(config, stored)
    published = report["published"]
    rows = [
        ("mentions read", report["read"], None),
        *((f"  left out: {reason}", count, None) for reason, count in stored.left_out.items()),
        ("mentions written", report["written"], published.get("mentions")),
        *(
            (key, stored.counts.get(key, 0), published.get(key))
            for key in stored.counts | published
            if key != "mentions"
        ),
    ]
    print_table((config, "here", "published"), rows)
    print(f"This copy: {stored.caveat}.\n" if stored.caveat else "")
