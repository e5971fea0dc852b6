"""`uf list`, `uf info` and `uf demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import unified_factuality as uf
from unified_factuality.cli.options import Data, Json
from unified_factuality.cli.output import print_json, print_table

if TYPE_CHECKING:
    pass

if TYPE_CHECKING:
    from unified_factuality.store.manifest import Stored

Config = Annotated[str, Argument(metavar="CONFIG", help="As `uf list` names it.")]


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


def info(config: Config, data: Data = None, json: Json = False) -> None:
    """Show a config's origin, licences, label mapping and counts."""
    found = uf.info(config, data)
    if json:
        return print_json(found)
    recipe, spec = found.recipe, found.recipe.configs[config]
    mapping = [f"{native} = {score:g}" for native, score in recipe.labels.scores.items()]
    if recipe.labels.numbers:
        mapping.append("numbers unchanged")
    facts = {
        "about": " ".join(f"{spec.description} {recipe.credit} {recipe.note}".split()),
        "language": spec.language,
        "splits": found.listing.splits,
        "annotations": recipe.licence.annotations,
        "text": recipe.licence.text,
        "labels": "; ".join(mapping),
        "sources": ", ".join(source.url for source in spec.sources),
        "known faults": ", ".join(recipe.known_faults),
        "to get it": found.how_to_get,
        "converter": "has run on the real corpus" if found.listing.run_on_real else "",
        "converted": f"yes, digest {found.stored.digest}" if found.stored else "no",
    }
    print_table((config, recipe.title), [pair for pair in facts.items() if pair[1]])
    print()
    if found.stored:
        _print_counts(config, found.stored)
    elif spec.published:
        print_table(("count", "published"), spec.published.items())
    print(recipe.citation.strip())


def _print_counts(config: str, stored: "Stored") -> None:
    published, written = stored.recipe.configs[config].published, stored.counts["mentions"]
    rows = [
        ("mentions read", written + sum(stored.left_out.values()), None),
        *((f"  left out: {reason}", count, None) for reason, count in stored.left_out.items()),
        ("mentions written", written, published.get("mentions")),
    ]
    others = [key for key in stored.counts | published if key != "mentions"]
    rows += [(key, stored.counts.get(key, 0), published.get(key)) for key in others]
    print_table((config, "here", "published"), rows)
    print(f"This copy: {stored.caveat}.\n" if stored.caveat else "")


def demo(
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="A folder for the demo.")] = Path("uf-demo"),
    json: Json = False,
) -> None:
    """See the product on invented samples, offline."""
    done = uf.demo(output)
    if json:
        return print_json(done)
    from unified_factuality.schema.labels import MEANINGS

    print(f"Converted and loaded invented samples of {len(done.documents)} configs. Some of their events:\n")
    for example in done.examples:
        print(f"  {example.sentence}  ({example.config})")
        print(f"    {example.trigger}: {example.score:g}, {example.label}, {MEANINGS[example.label]}")
    print(f"\nOpen in a browser:\n  a corpus:       {done.viewer.absolute().as_uri()}")
    print(f"  a leaderboard:  {done.page.absolute().as_uri()}  (of invented data, so no results)")
    print(f'\nLoad a sample:    datasets.load_dataset({str(done.store)!r}, "dlef_zh")')
    print("Get real corpora: uf-convert --download meantime uw")
