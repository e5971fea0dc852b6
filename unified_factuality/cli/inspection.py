"""`uf stats`, `uf view`, `uf audit` and `uf validate`."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import unified_factuality as uf
from unified_factuality.cli.catalogue import Config
from unified_factuality.cli.options import Data, Json, Many, pairs
from unified_factuality.cli.output import print_json, print_table
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.inspection.overlaps import Share

Configs = Annotated[list[str] | None, Argument(metavar="CONFIG", help="Default: all in the store.")]
_CASES_SHOWN = 3
_FAULTS_SHOWN = 200


def _section(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], empty: str | None = None) -> None:
    if listed := list(rows):
        print(title)
        print_table(header, listed)
        print()
    elif empty:
        print(f"{title}\n{empty}\n")


def stats(
    configs: Configs = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw the scores: .png, .svg or .pdf.")] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Count sizes, classes and inference labels, and measure annotators' agreement."""
    from unified_factuality.schema.labels import INFERENCES, LABELS

    found = uf.stats(configs or (), data, plot=plot)
    if plot:
        say(f"Wrote {plot}")
    if json:
        return print_json(found)
    sizes, classes, inferences = [], [], []
    for config, its in found.items():
        sizes += [(config, split, *astuple(size)) for split, size in {**its.splits, "all": its.size}.items()]
        for level, scores in its.levels.items():
            counts = [(scores.classes or {}).get(label) for label in LABELS]
            classes.append((config, level, *counts, scores.mean, f"{scores.at_plus_3 / scores.count:6.1%}"))
        if its.inference_labels:
            inferences.append((config, *its.inference_labels.values()))
    _section("Sizes", ("config", "split", "documents", "sentences", "tokens", "mentions"), sizes)
    _section("Classes", ("config", "level", *LABELS, "mean", " at +3"), classes)
    _section("Inference labels", ("config", *INFERENCES), inferences)
    _section(
        "Agreement (Krippendorff's alpha), and the highest r that it allows a system",
        ("config", "annotators", "mentions rated twice or more", "alpha of scores", "alpha of classes", "highest r"),
        [(config, *astuple(its.agreement)) for config, its in found.items() if its.agreement],
    )
    _section("Notes", ("config", "note"), [(config, note) for config, its in found.items() for note in its.notes])


def view(
    config: Config,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Default: CONFIG.html.")] = None,
    predictions: Annotated[Path | None, Option(metavar="FILE", help="Show these, the largest errors first.")] = None,
    field: Annotated[Many, Option(metavar="OURS=YOURS", help="The column of answers, as for `uf-bench score`.")] = None,
    split: Annotated[str | None, Option(help="Only train, validation or test.")] = None,
    force: Annotated[bool, Option("--force", help="Replace a file that `uf view` did not write.")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Write one HTML page of a config's documents, with search and filters."""
    page = uf.view(
        config, output, predictions=predictions, fields=pairs(field, "--field"), split=split, force=force, data=data
    )
    if json:
        return print_json(page)
    say(f"Wrote {page.documents:,} documents with {page.mentions:,} mentions to {page.path}")


def _share(share: "Share") -> str:
    return f"{share.shared:,} of {share.of:,}" + (f" ({share.shared / share.of:.1%})" if share.shared else "")


def audit(configs: Configs = None, data: Data = None, json: Json = False) -> None:
    """Find text shared between splits or corpora, conflicting labels, and counts that are not the published ones."""
    found = uf.audit(configs or (), data)
    if json:
        return print_json(found)
    _section(
        "Shared text",
        ("of", "also in", "sentences", "distinct", "their mentions", "whole documents"),
        (
            (o.part, o.other, _share(o.sentences), o.distinct_sentences, _share(o.mentions), _share(o.documents))
            for o in found.overlaps
        ),
        "None.",
    )
    _section(
        "Mentions that occur more than once",
        ("in", "mentions", "with another score", "with another class"),
        ((" and ".join(c.configs), c.repeated, c.other_score, c.other_class) for c in found.conflicts),
        "None.",
    )
    ranges = [
        (case, min(case.scores, key=case.scores.__getitem__), max(case.scores, key=case.scores.__getitem__))
        for conflict in found.conflicts
        for case in conflict.cases[:_CASES_SHOWN]
    ]
    _section(
        "The widest conflicts of class (--json has all)",
        ("lowest", "score", "highest", "score", "trigger"),
        ((low, case.scores[low], high, case.scores[high], case.trigger[:40]) for case, low, high in ranges),
    )
    differences = map(astuple, found.differences)
    _section("Differences from the published corpus", ("config", "what", "here", "published"), differences, "None.")
    for note, names in (("Nothing published to compare with", found.unchecked), ("Invented samples", found.samples)):
        if names:
            print(f"{note}: {', '.join(names)}.")


def validate(
    path: Annotated[Path | None, Argument(help="A store, or a file. Default: the store.")] = None,
    schema: Annotated[str | None, Option(help="document, prediction, result or recipe. Default: as it looks.")] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Check a store, or a file against its JSON Schema. Exits with 1 if there is a fault."""
    found = uf.validate(path or data, schema)
    count = len(found.faults)
    if json:
        print_json(found)
    else:
        for fault in found.faults[:_FAULTS_SHOWN]:
            print("".join(character if character.isprintable() else " " for character in str(fault)))
        if count > _FAULTS_SHOWN:
            print(f"... and {count - _FAULTS_SHOWN:,} more; --json has all.")
        records = _counted(found.checked, "document" if found.kind == "store" else found.kind)
        print(f"{found.path}: {_counted(count, 'fault')} in {records}" if count else f"{found.path}: valid, {records}")
    if count:
        raise SystemExit(1)


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
