"""`uf-bench score`, `compare` and `leaderboard`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import unified_factuality as uf
from unified_factuality.cli.options import (
    RESULTS,
    Data,
    EndToEnd,
    Folds,
    Json,
    Many,
    Results,
    Task,
    names_in,
    numbers_in,
    pairs,
)
from unified_factuality.cli.output import print_json, print_table
from unified_factuality.errors import UserError
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.schema.results import Scores

commands = Typer()
Fields = Annotated[
    Many, Option("--field", metavar="FIELD=COLUMN", help="The column that holds id, score, label or spans.")
]
Encoding = Annotated[str | None, Option(help="Of a table that is not UTF-8, such as cp1252.")]
ScoreSplit = Annotated[str | None, Option(help="Default: test. For a corpus with folds, the split as it is stored.")]


def print_scores(scores: "Scores") -> None:
    rows = []
    for name, value in scores.metrics.items():
        interval = "{:.3f} to {:.3f}".format(*found) if (found := scores.intervals[name]) else None
        rows.append((name, "undefined" if value is None else value, interval, (scores.pooled or {}).get(name)))
    print_table(("metric", "value", "95% interval", "pooled" if scores.pooled else ""), rows)
    if scores.confusion:
        print()
        print_table(
            ("gold \\ predicted", *scores.confusion), [(g, *row.values()) for g, row in scores.confusion.items()]
        )
    print(f"\n{scores.items:,} scored in {scores.documents:,} documents. Signature: {scores.signature}")
    if scores.caveat:
        print(f"This data: {scores.caveat}.")


@commands.command()
def score(
    config: str,
    file: Annotated[Path, Argument(help="JSON Lines, CSV, TSV or the 2017 CoNLL.")],
    field: Fields = None,
    encoding: Encoding = None,
    split: ScoreSplit = None,
    folds: Folds = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    name: Annotated[str | None, Option(help="Also file the predictions under this name, for the leaderboard.")] = None,
    trained_on: Annotated[Many, Option(metavar="LIST", help="With --name: what the system was trained on.")] = None,
    seed: Annotated[int, Option(help="With --name: the seed of this run.")] = 0,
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
        data=data,
        name=name,
        trained_on=names_in(trained_on),
        seed=seed,
        results=results,
    )
    (print_json if json else print_scores)(scores)


@commands.command()
def compare(
    systems: Annotated[
        list[str], Argument(metavar="SYSTEM", help="[CONFIG] A B: prediction files, or results by folder or name.")
    ],
    config: Annotated[str | None, Option(help="Needed for names and for CoNLL; may also come first.")] = None,
    split: ScoreSplit = None,
    folds: Folds = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    results: Results = RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Test whether two systems differ by more than chance."""
    if len(systems) not in (2, 3):
        raise UserError("compare takes two systems, with or without a config before them")
    *named, a, b = systems
    found = uf.compare(
        a,
        b,
        named[0] if named else config,
        split=split,
        folds=numbers_in(folds, "--folds"),
        task=task,
        end_to_end=end_to_end,
        data=data,
        results=results,
    )
    if json:
        return print_json(found)
    print_table(
        ("metric", "A", "B", "A - B", "p"), [(n, d.a, d.b, d.difference, d.p_value) for n, d in found.metrics.items()]
    )
    print(f"\nA two-sided paired permutation test over documents. Signature: {found.signature}")
    if found.caveat:
        print(f"This data: {found.caveat}.")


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
    say(f"Wrote {board.markdown} and {board.html}")
