"""`uf-bench score`, `compare`, `leaderboard` and `table`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import unified_factuality as uf
from unified_factuality.cli.options import (
    RESULTS,
    By,
    Data,
    EndToEnd,
    Folds,
    Json,
    Many,
    Pilot,
    Results,
    Task,
    names_in,
    numbers_in,
    pairs,
)
from unified_factuality.cli.output import print_bytes, print_json, print_table
from unified_factuality.errors import UserError
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.bench.comparison import Difference
    from unified_factuality.schema.results import Group, Scores

commands = Typer()
Fields = Annotated[
    Many, Option("--field", metavar="FIELD=COLUMN", help="The column that holds id, score, label or spans.")
]
Encoding = Annotated[str | None, Option(help="Of a table that is not UTF-8, such as cp1252.")]
ScoreSplit = Annotated[str | None, Option(help="Default: test. For a corpus with folds, the split as it is stored.")]
_ON_GROUPS = "A group takes all folds at once, and has no interval where too few of its documents bear on a metric."


def print_scores(scores: "Scores") -> None:
    pooled = scores.pooled or {}
    rows = [
        (name, "undefined" if value is None else value, _interval(scores.intervals[name]), pooled.get(name))
        for name, value in scores.metrics.items()
    ]
    print_table(("metric", "value", "95% interval", "pooled" if pooled else ""), rows)
    if scores.confusion:
        print()
        print_table(
            ("gold \\ predicted", *scores.confusion), [(g, *row.values()) for g, row in scores.confusion.items()]
        )
    if scores.groups:
        print()
        _print_groups(scores.groups, _headlines(scores.metrics))
    print(f"\n{scores.items:,} scored in {scores.documents:,} documents. Signature: {scores.signature}")
    _print_notes(scores.caveat, scores.notes)


def _print_groups(groups: Mapping[str, "Group"], metrics: list[str]) -> None:
    rows = []
    for name, group in groups.items():
        cells = []
        for metric in metrics:
            value, interval = group.metrics[metric], group.intervals[metric]
            cell = "undefined" if value is None else f"{value:.3f}"
            cells.append(f"{cell} ({_interval(interval)})" if interval else cell)
        rows.append((name, group.items, group.documents, *cells))
    print_table(("group", "items", "documents", *metrics), rows)
    print(_ON_GROUPS)


def _headlines(metrics: Iterable[str]) -> list[str]:
    return [name for name in metrics if not name.startswith("f1_")]


def _interval(interval: tuple[float, float] | None) -> str | None:
    return None if interval is None else f"{interval[0]:.3f} to {interval[1]:.3f}"


def _print_notes(caveat: str | None, notes: Iterable[str]) -> None:
    if caveat:
        print(f"This data: {caveat}.")
    for note in notes:
        print(note)


@commands.command()
def score(
    config: str,
    file: Annotated[
        Path, Argument(help="JSON Lines, a table or the 2017 CoNLL; or a folder with a file for each seed.")
    ],
    field: Fields = None,
    encoding: Encoding = None,
    split: ScoreSplit = None,
    folds: Folds = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    by: By = None,
    sample: Pilot = None,
    name: Annotated[str | None, Option(help="Also file the predictions under this name, for the leaderboard.")] = None,
    trained_on: Annotated[
        Many, Option(metavar="LIST", help="With --name: the configs that it was trained on, `other` or `nothing`.")
    ] = None,
    note: Annotated[str | None, Option(help="With --name: credit or a caveat, shown on the leaderboard.")] = None,
    seed: Annotated[int, Option(help="With --name and one file: the seed of this run.")] = 0,
    results: Results = RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Score a system's predictions."""
    scores = uf.score(
        config,
        file,
        fields=pairs(field, "--field"),
        encoding=encoding,
        split=split,
        folds=numbers_in(folds, "--folds"),
        task=task,
        end_to_end=end_to_end,
        by=by,
        sample=sample,
        data=data,
        name=name,
        trained_on=names_in(trained_on),
        note=note,
        seed=seed,
        results=results,
    )
    if json:
        return print_json(scores)
    print_scores(scores)


@commands.command()
def compare(
    systems: Annotated[
        list[str],
        Argument(metavar="SYSTEM", help="[CONFIG] A B: prediction files, folders of seeds, or the names of results."),
    ],
    config: Annotated[str | None, Option(help="Needed for names and for CoNLL; may also come first.")] = None,
    field: Fields = None,
    encoding: Encoding = None,
    split: ScoreSplit = None,
    folds: Folds = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    by: By = None,
    sample: Pilot = None,
    results: Results = RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Test whether two systems differ by more than chance."""
    if len(systems) not in (2, 3):
        raise UserError("compare takes two systems, with or without a config before them")
    *named, a, b = systems
    if named and config and named[0] != config:
        raise UserError(f"two configs are named: {named[0]} and {config}")
    found = uf.compare(
        a,
        b,
        named[0] if named else config,
        fields=pairs(field, "--field"),
        encoding=encoding,
        split=split,
        folds=numbers_in(folds, "--folds"),
        task=task,
        end_to_end=end_to_end,
        by=by,
        sample=sample,
        data=data,
        results=results,
    )
    if json:
        return print_json(found)
    header = ("metric", "A", "B", "A - B", "95% interval", "p")
    print_table(header, [(name, *_cells(difference)) for name, difference in found.metrics.items()])
    if found.groups:
        rows = [
            (name, group.items, metric, *_cells(group.metrics[metric]))
            for name, group in found.groups.items()
            for metric in _headlines(group.metrics)
        ]
        print()
        print_table(("group", "items", *header), rows)
        print(f"{_ON_GROUPS} No p is corrected for the number of groups.")
    print(f"\nA two-sided paired test over documents and seeds. Signature: {found.signature}")
    _print_notes(found.caveat, found.notes)


def _cells(each: "Difference") -> tuple[object, ...]:
    return each.a, each.b, each.difference, _interval(each.interval), each.p_value


@commands.command()
def leaderboard(
    results: Results = RESULTS,
    output: Annotated[Path | None, Option("-o", "--output", metavar="DIR", help="Default: the results folder.")] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Rescore all results, and write leaderboard.md and leaderboard.html."""
    board = uf.leaderboard(results, output, data=data)
    if json:
        return print_json(board)
    print(board.markdown.read_text("utf-8"))
    for line in board.skipped:
        say(f"Not shown: {line}.")
    say(f"Wrote {board.markdown} and {board.html}")


@commands.command()
def table(
    configs: Annotated[list[str], Argument(help="The configs, a group of columns each.")],
    systems: Annotated[Many, Option(metavar="LIST", help="The results' names, a row each. Default: all.")] = None,
    metrics: Annotated[
        Many, Option(metavar="LIST", help="Such as mae,macro_f1. Default: the task's first two.")
    ] = None,
    format: Annotated[
        str | None, Option(help="latex, markdown or csv. Default: by the ending of FILE, else markdown.")
    ] = None,
    reported: Annotated[bool, Option("--reported", help="Add the figures that others report, marked so.")] = False,
    split: Annotated[str, Option(help="test or validation.")] = "test",
    folds: Folds = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Default: stdout. A .bib file goes beside it.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace FILE and its .bib file.")] = False,
    results: Results = RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Write a table for a paper, with significance marks and the corpora's BibTeX."""
    made = uf.table(
        names_in(configs),
        systems=systems or (),
        metrics=names_in(metrics),
        format=format,
        reported=reported,
        split=split,
        folds=numbers_in(folds, "--folds"),
        task=task,
        end_to_end=end_to_end,
        output=output,
        force=force,
        data=data,
        results=results,
    )
    if made.files:
        say(f"Wrote {' and '.join(map(str, made.files))}")
    if json:
        print_json(made)
    elif not made.files:
        print_bytes(made.text.encode())
