"""`uf convert`, `uf list`, `uf info` and `uf demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import unified_factuality as uf
from unified_factuality.cli.options import DATA_HELP, Data, Json, pairs
from unified_factuality.cli.output import print_json, print_table
from unified_factuality.cli.parameters import Argument, Option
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
        replace=replace,
    )
    for path in done.passed_over:
        say(f"Passed over {path}: nothing says which corpus it is. To convert it, give it alone with --corpus.")
    reports = {config: _report(config, stored) for config, stored in done.configs.items()}
    if json:
        return print_json({"store": done.store, "configs": reports, "passed_over": done.passed_over})
    for config, stored in done.configs.items():
        _print_report(config, stored)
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


def _print_report(config: str, stored: "Stored") -> None:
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


def list_configs(data: Data = None, json: Json = False) -> None:
    """List every config: its licence, its source, and whether it is converted."""
    listings = uf.list_configs(data)
    if json:
        return print_json(listings)
    rows = []
    for row in listings:
        state = "no" if not row.converted else f"yes: {row.caveat.partition(' (')[0]}" if row.caveat else "yes"
        rows.append((row.config, row.language, row.licence, row.terms, row.source, row.documents, row.mentions, state))
    print_table(("config", "language", "licence", "terms", "source", "documents", "mentions", "converted"), rows)


def info(config: str, data: Data = None, json: Json = False) -> None:
    """Show a config's origin, licences, label mapping and counts."""
    found = uf.info(config, data)
    if json:
        return print_json(found)
    recipe, spec = found.recipe, found.recipe.configs[config]
    mapping = [f"{native} = {score:g}" for native, score in recipe.labels.scores.items()]
    facts = {
        "about": " ".join(f"{spec.description} {recipe.credit} {recipe.note}".split()),
        "language": spec.language,
        "splits": found.listing.splits,
        "annotations": recipe.licence.annotations,
        "text": recipe.licence.text,
        "labels": "; ".join(mapping + ["numbers unchanged"] * recipe.labels.numbers),
        "sources": ", ".join(source.url for source in spec.sources),
        "known faults": ", ".join(recipe.known_faults),
        "to get it": found.how_to_get,
        "converter": "has run on the real corpus" if found.listing.run_on_real else "",
        "converted": f"yes, digest {found.stored.digest}" if found.stored else "no",
    }
    print_table((config, recipe.title), [pair for pair in facts.items() if pair[1]])
    print()
    if found.stored:
        _print_report(config, found.stored)
    elif spec.published:
        print_table(("count", "published"), spec.published.items())
    print(recipe.citation.strip())


def demo(
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="A folder for the demo.")] = Path("uf-demo"),
    json: Json = False,
) -> None:
    """Convert and load all the invented samples, offline, and make a small leaderboard page."""
    done = uf.demo(output)
    if json:
        return print_json(done)
    rows = [(name, *(sizes.get(s) for s in ("train", "validation", "test"))) for name, sizes in done.documents.items()]
    print_table(("sample", "train", "validation", "test"), rows)
    print(f'\nLoad one with: datasets.load_dataset({str(done.store)!r}, "dlef_zh")')
    print(f"A leaderboard page, of invented data and so of no results: {done.page}")
