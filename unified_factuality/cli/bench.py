"""`uf-bench run`, `score`, `compare`, `leaderboard` and `suite`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import unified_factuality as uf
from unified_factuality.cli.options import Data, Json, pairs
from unified_factuality.cli.output import print_json, print_table
from unified_factuality.cli.parameters import Argument, Option
from unified_factuality.errors import UserError
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.bench.run import Run
    from unified_factuality.schema.results import Scores

Many = list[str] | None
Results = Annotated[Path, Option(metavar="DIR", help="The results folder.")]
Task = Annotated[str | None, Option(help="mention, document, inference or detection. Default: the corpus's own.")]
EndToEnd = Annotated[bool, Option("--end-to-end", help="For documents: the system is given no mentions.")]
Seeds = Annotated[Many, Option(metavar="LIST", help="Such as 0,1,2 or 0-2. Default: 0.")]
Folds = Annotated[Many, Option(metavar="LIST", help="Test folds, such as 0,1 or 0-4. Default: all ten.")]
RunSplit = Annotated[str, Option(help="test, or validation while you choose settings.")]
ScoreSplit = Annotated[str | None, Option(help="Default: test. For a corpus with folds, the split as it is stored.")]
Settings = Annotated[Many, Option("--set", metavar="NAME=VALUE", help="A setting of the model. May be repeated.")]
Encoder = Annotated[str | None, Option(help="A Hub name or a folder.")]
Jobs = Annotated[int, Option(help="How many jobs to run at once on this machine.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")]
_RESULTS = Path("results")


def _names(values: Many) -> list[str]:
    return [name for value in values or () for name in value.replace(",", " ").split()]


def _numbers(values: Many, option: str) -> list[int]:
    numbers: list[int] = []
    for item in _names(values):
        found = re.fullmatch(r"(\d{1,10})(?:-(\d{1,3}))?", item)
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise UserError(f"{option} takes numbers such as 0,1,2 or 0-2, not {item!r}")
        numbers += span
    return numbers


def _settings(given: Many, **usual: object) -> dict[str, Any]:
    named = {key.replace("-", "_"): value for key, value in pairs(given, "--set").items()}
    return named | {key: value for key, value in usual.items() if value is not None}


def _run_json(run: "Run") -> dict[str, Any]:
    from msgspec.structs import asdict

    return {"config": run.config, "name": run.name, "folder": run.folder, **asdict(run.scores), "seeds": run.seeds}


def _print_scores(scores: "Scores") -> None:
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


def run(
    model: Annotated[
        str,
        Argument(
            help="all-factual, uw-features, rule-based, supervised, amr, encoder, majority, mention-vote, "
            "doc-encoder, sdin, or your own as module:Class."
        ),
    ],
    configs: Annotated[list[str], Argument(help="The configs to score on.")],
    seeds: Seeds = None,
    folds: Folds = None,
    train_on: Annotated[Many, Option(metavar="LIST", help="Configs to train on. Default: the one scored.")] = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    split: RunSplit = "test",
    encoder: Encoder = None,
    epochs: int | None = None,
    lr: float | None = None,
    batch_size: int | None = None,
    settings: Settings = None,
    name: Annotated[str | None, Option(help="The result's name. Default: the model's, with its changes.")] = None,
    save: Annotated[Path | None, Option(metavar="DIR", help="Save the model of the first seed and fold.")] = None,
    force: Annotated[bool, Option("--force", help="Repeat finished jobs.")] = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    results: Results = _RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Train a model and score it. An interrupted run resumes."""
    runs = uf.run(
        model,
        _names(configs),
        settings=_settings(settings, encoder=encoder, epochs=epochs, lr=lr, batch_size=batch_size),
        task=task,
        end_to_end=end_to_end,
        train_on=_names(train_on),
        name=name,
        seeds=_numbers(seeds, "--seeds") or [0],
        folds=_numbers(folds, "--folds"),
        split=split,
        save=save,
        data=data,
        results=results,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
    )
    if json:
        if len(runs) == 1:
            return print_json(_run_json(runs[0]))
        return print_json({"metrics": {r.config: r.scores.metrics for r in runs}, "runs": list(map(_run_json, runs))})
    for each in runs:
        print(f"{each.name} on {each.config}, seed {', '.join(str(result.seed) for result in each.seeds)}\n")
        _print_scores(each.scores)
        if left_out := each.seeds[0].left_out:
            print(f"{left_out:,} training sentences also occur in held-out data, and were left out.")
        print(f"Predictions: {each.folder}\n")


def score(
    config: str,
    file: Annotated[Path, Argument(help="JSON Lines, CSV, TSV or the 2017 CoNLL.")],
    split: ScoreSplit = None,
    folds: Folds = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    name: Annotated[str | None, Option(help="Also file the predictions under this name, for the leaderboard.")] = None,
    trained_on: Annotated[Many, Option(metavar="LIST", help="With --name: what the system was trained on.")] = None,
    seed: Annotated[int, Option(help="With --name: the seed of this run.")] = 0,
    results: Results = _RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Score a system's predictions."""
    scores = uf.score(
        config,
        file,
        split=split,
        folds=_numbers(folds, "--folds"),
        task=task,
        end_to_end=end_to_end,
        data=data,
        name=name,
        trained_on=_names(trained_on),
        seed=seed,
        results=results,
    )
    (print_json if json else _print_scores)(scores)


def compare(
    systems: Annotated[
        list[str], Argument(metavar="SYSTEM", help="[CONFIG] A B: prediction files, or results by folder or name.")
    ],
    config: Annotated[str | None, Option(help="Needed for names and for CoNLL; may also come first.")] = None,
    split: ScoreSplit = None,
    folds: Folds = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    results: Results = _RESULTS,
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
        folds=_numbers(folds, "--folds"),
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


def leaderboard(
    results: Results = _RESULTS,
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


def suite(
    name: Annotated[str, Argument(help="A suite of ours, such as table4, or a TOML file.")],
    configs: Annotated[Many, Argument(help="Only these of its configs.")] = None,
    seeds: Seeds = None,
    folds: Folds = None,
    split: RunSplit = "test",
    encoder: Encoder = None,
    epochs: int | None = None,
    settings: Settings = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    results: Results = _RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Run all that a table needs, and show it beside the published figures."""
    done = uf.suite(
        name,
        configs=_names(configs),
        settings=_settings(settings, encoder=encoder, epochs=epochs),
        seeds=_numbers(seeds, "--seeds") or [0],
        folds=_numbers(folds, "--folds"),
        split=split,
        data=data,
        results=results,
        jobs=jobs,
        scheduler=scheduler,
    )
    if json:
        return print_json({"title": done.title, "runs": list(map(_run_json, done.runs)), "published": done.published})
    metrics = list(dict.fromkeys(metric for each in done.runs for metric in each.scores.metrics))
    print(f"{done.title}. F1 runs from 0 to 1 here.\n")
    print_table(
        ("config", "system", *metrics), [(r.config, r.name, *map(r.scores.metrics.get, metrics)) for r in done.runs]
    )
    for config, caveat in {each.config: each.scores.caveat for each in done.runs if each.scores.caveat}.items():
        print(f"{config}: {caveat}.")
    if done.published:
        print(f"\nReported, not rerun: {done.published.title}. {done.published.note}\n")
        print_table(("config", "system", *done.published.columns), done.published.rows)
