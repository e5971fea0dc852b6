"""`uf publish` and `uf export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import unified_factuality as uf
from unified_factuality.cli.catalogue import Config
from unified_factuality.cli.options import Data, Json
from unified_factuality.cli.output import print_json, print_table
from unified_factuality.progress import say


def publish(
    repository: Annotated[str | None, Argument(metavar="OWNER/NAME", help="The dataset repository.")] = None,
    public: Annotated[bool, Option("--public", help="Let everyone see it. It is private otherwise.")] = False,
    include: Annotated[
        list[str] | None, Option(metavar="CONFIG", help="Also publish this config: you say that you may share it.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would go, and what not and why.")] = False,
    to: Annotated[Path | None, Option(metavar="DIR", help="Write the repository to this folder instead.")] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Upload the configs with an open licence to the Hugging Face Hub."""
    named = [name.strip() for names in include or () for name in names.split(",")]
    done = uf.publish(repository, data, public=public, include=named, dry_run=dry_run, to=to)
    if json:
        return print_json(done)
    rows = [(config, "would go" if dry_run else "published", "") for config in done.configs]
    print_table(("config", "", "why"), rows + [(config, "held back", why) for config, why in done.held_back.items()])
    print()
    print_table(("file", "bytes"), [*done.files.items(), *((path, "removed") for path in done.removed)])
    if done.location:
        say(f"Wrote {done.location}" if to else f"Published, {'public' if public else 'private'}: {done.location}")


def export(
    config: Config,
    output: Annotated[
        Path,
        Option("-o", "--output", metavar="PATH", help="A file with the format's suffix, or a folder for all splits."),
    ],
    format: Annotated[str | None, Option(help="conll, jsonl, csv or brat. Default: the suffix of PATH.")] = None,
    split: Annotated[str | None, Option(help="Only train, validation or test.")] = None,
    force: Annotated[bool, Option("--force", help="Replace files of the same names.")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Write a config as CoNLL, JSON Lines, CSV or brat."""
    done = uf.export(config, output, format, split=split, force=force, data=data)
    for note in done.notes:
        say(note)
    if json:
        return print_json(done)
    say(f"Wrote {done.documents:,} documents with {done.mentions:,} mentions to {output}")
