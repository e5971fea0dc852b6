"""`uf-bench run`, `suite` and `sentences`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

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
from unified_factuality.cli.scores import print_scores
from unified_factuality.errors import UserError
from unified_factuality.progress import say

if TYPE_CHECKING:
    from unified_factuality.bench.run import Run

Seeds = Annotated[Many, Option(metavar="LIST", help="Such as 0,1,2 or 0-2. Default: 0.")]
RunSplit = Annotated[str, Option(help="test, or validation while you choose settings.")]
Settings = Annotated[Many, Option("--set", metavar="NAME=VALUE", help="A setting of the model. May be repeated.")]
Encoder = Annotated[str | None, Option(help="A Hub name, a folder, or a packaged model (base, large, multilingual).")]
Force = Annotated[bool, Option("--force", help="Repeat finished jobs.")]
Jobs = Annotated[int, Option(help="How many jobs to run at once on this machine.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster.")]
_SHORT_SETTINGS = ("encoder", "epochs", "lr", "batch_size")


def _options(flags: dict[str, Any]) -> dict[str, Any]:
    """A command's flags as options of `uf.run`. Those that were not given keep the defaults of `Options`."""
    options = {name: value for name, value in flags.items() if value is not None and name != "json"}
    settings = {key.replace("-", "_"): value for key, value in pairs(flags["settings"], "--set").items()}
    options["settings"] = settings | {name: options.pop(name) for name in _SHORT_SETTINGS if name in options}
    for name in options.keys() & {"configs", "train_on"}:
        options[name] = names_in(options[name])
    for name in options.keys() & {"seeds", "folds"}:
        options[name] = numbers_in(options[name], f"--{name}")
    return options


def _run_json(run: "Run") -> dict[str, Any]:
    from msgspec.structs import asdict

    return {"config": run.config, "name": run.name, "folder": run.folder, **asdict(run.scores), "seeds": run.seeds}


def run(
    model: Annotated[
        str,
        Argument(
            help="all-factual, uw-features, rule-based, supervised, amr, encoder, base, large, multilingual, llm, "
            "majority, mention-vote, doc-encoder, sdin, nli, or your own as module:Class."
        ),
    ],
    configs: Annotated[list[str], Argument(help="The configs to score on.")],
    seeds: Seeds = None,
    folds: Folds = None,
    train_on: Annotated[Many, Option(metavar="LIST", help="Configs to train on. Default: the one scored.")] = None,
    task: Task = None,
    end_to_end: EndToEnd = False,
    split: RunSplit = "test",
    sample: Pilot = None,
    encoder: Encoder = None,
    epochs: int | None = None,
    lr: float | None = None,
    batch_size: int | None = None,
    settings: Settings = None,
    by: By = None,
    name: Annotated[str | None, Option(help="The result's name. Default: the model's, with its changes.")] = None,
    save: Annotated[Path | None, Option(metavar="DIR", help="Save the model of the first seed and fold.")] = None,
    force: Force = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    results: Results = RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Train a model and score it. An interrupted run resumes."""
    runs = uf.run(**_options(locals()))
    if json:
        if len(runs) == 1:
            return print_json(_run_json(runs[0]))
        return print_json({"metrics": {r.config: r.scores.metrics for r in runs}, "runs": list(map(_run_json, runs))})
    for each in runs:
        print(f"{each.name} on {each.config}, seed {', '.join(str(result.seed) for result in each.seeds)}\n")
        print_scores(each.scores)
        if left_out := each.seeds[0].left_out:
            print(f"{left_out:,} training sentences also occur in held-out data, and were left out.")
        if unreadable := sum(result.unreadable or 0 for result in each.seeds):
            total = each.scores.items * len(each.seeds)
            print(f"{unreadable:,} of {total:,} answers could not be read, and count as the training data's usual one.")
        print(f"Predictions: {each.folder}\n")


def suite(
    name: Annotated[str, Argument(help="A suite of ours, such as table4, or a TOML file.")],
    configs: Annotated[Many, Argument(help="Only these of its configs.")] = None,
    seeds: Seeds = None,
    folds: Folds = None,
    split: RunSplit = "test",
    sample: Pilot = None,
    encoder: Encoder = None,
    epochs: int | None = None,
    settings: Settings = None,
    force: Force = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    results: Results = RESULTS,
    data: Data = None,
    json: Json = False,
) -> None:
    """Run all that a table needs, and show it beside the published figures."""
    done = uf.suite(**_options(locals()))
    if json:
        return print_json({"title": done.title, "runs": list(map(_run_json, done.runs)), "published": done.published})
    metrics = list(dict.fromkeys(metric for each in done.runs for metric in each.scores.metrics))
    print(f"{done.title}. F1 runs from 0 to 1 here.\n")
    print_table(
        ("config", "system", *metrics), [(r.config, r.name, *map(r.scores.metrics.get, metrics)) for r in done.runs]
    )
    for config, caveat in {each.config: each.scores.caveat for each in done.runs if each.scores.caveat}.items():
        print(f"{config}: {caveat}.")
    for note in dict.fromkeys(note for each in done.runs for note in each.scores.notes):
        print(note)
    if done.published:
        print(f"\nReported, not rerun: {done.published.title}. {done.published.note}\n")
        print_table(("config", "system", *done.published.columns), done.published.rows)


def sentences(
    configs: Annotated[list[str], Argument(metavar="CONFIG")],
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Default: stdout.")] = None,
    force: Annotated[bool, Option("--force", help="Replace FILE.")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Write the sentences for an AMR parser, one a line, for the model `amr`."""
    from unified_factuality.atomic import write_bytes

    if output and output.exists() and not force:
        raise UserError("the file exists", output, hint="--force replaces it.")
    found = uf.sentences_to_parse(configs, data)
    content = "".join(f"{sentence}\n" for sentence in found).encode()
    if output:
        write_bytes(output, content)
        say(f"Wrote {len(found):,} sentences to {output}")
    if json:
        print_json(found)
    elif not output:
        print_bytes(content)
