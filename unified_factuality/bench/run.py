"""`uf-bench run`: train, predict and score."""

import dataclasses
import functools
import inspect
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import ParamSpec, TypeVar

from msgspec.structs import replace

from unified_factuality import progress
from unified_factuality.bench import result_files
from unified_factuality.bench.executors import run_fits
from unified_factuality.bench.jobs import Fit
from unified_factuality.bench.options import Options
from unified_factuality.bench.planning import PlannedResult, plan
from unified_factuality.bench.scoring import answers_in, result_of, scores_for
from unified_factuality.errors import UserError
from unified_factuality.models import registry
from unified_factuality.schema.results import Result, Scores

P = ParamSpec("P")
R = TypeVar("R")


@dataclasses.dataclass(frozen=True)
class Run:
    """A system on one config. `scores` is the mean over its seeds."""

    config: str
    name: str
    folder: Path
    scores: Scores
    seeds: tuple[Result, ...]


def _called_with(options: Callable[P, Options]) -> Callable[[Callable[[Options], R]], Callable[P, R]]:
    """Gives a function of `Options` the parameters of `Options`, for callers, type checkers and `help`."""

    def decorate(function: Callable[[Options], R]) -> Callable[P, R]:
        @functools.wraps(function)
        def call(*arguments: P.args, **keywords: P.kwargs) -> R:
            return function(options(*arguments, **keywords))

        signature = inspect.signature(options).replace(return_annotation=function.__annotations__["return"])
        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return decorate


@_called_with(Options)
def run(options: Options) -> list[Run]:
    """Runs a model, ours by name or a user's as `module:Class`, on each config. Finished jobs are not repeated.

    `train_on` names the configs to learn from, in place of the scored one. `sample` runs a pilot of so many items, and
    `by` also scores groups of them. `save` gets the model of the first config, seed and fold. `jobs` run at once on
    this machine, or on the Dask cluster at `scheduler`. `force` repeats finished jobs.
    """
    planned = list(plan(options))
    if options.save is not None and planned:
        planned[0] = _saving(planned[0], Path(options.save).absolute())
    return carry_out(planned, options)


def _saving(planned: PlannedResult, folder: Path) -> PlannedResult:
    first = dataclasses.replace(planned.fits[0], save=folder.resolve())
    if not hasattr(registry.model_class(planned.setup.model), "save"):
        raise UserError(f"the model {planned.setup.model} has no method save")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())) and first.must_save:
        raise UserError("--save needs a new or empty folder, so that nothing is overwritten", folder)
    return dataclasses.replace(planned, fits=(first, *planned.fits[1:]))


def carry_out(planned: Sequence[PlannedResult], options: Options) -> list[Run]:
    if options.force:
        _forget(planned)
    earlier = [_earlier(each) for each in planned]
    wanted = [fit for each, result in zip(planned, earlier, strict=True) if result is None for fit in each.fits]
    total = sum(len(each.fits) for each in planned)
    if done := total - sum(not fit.is_done for fit in wanted):
        progress.say(f"{done} of {total} jobs are done already.")
    run_fits(_merged(wanted), options.jobs, options.scheduler)
    runs: dict[Path, list[tuple[PlannedResult, Result]]] = {}
    for each, result in zip(planned, earlier, strict=True):
        runs.setdefault(each.folder, []).append((each, result or _filed(each)))
    return [_summary(folder, seeds, options.by) for folder, seeds in runs.items()]


def _forget(planned: Sequence[PlannedResult]) -> None:
    """Drops the jobs and results of both splits, so that nothing of the old model can answer for the new one."""
    for each in planned:
        for fit in each.fits:
            shutil.rmtree(fit.folder, ignore_errors=True)
        if paths := [path for path, result in result_files.results_in(each.folder).items() if result.seed == each.seed]:
            aside = result_files.set_aside(each.folder, paths)
            progress.say(f"The results of seed {each.seed} in {each.folder} were moved to {aside}.")


def _earlier(planned: PlannedResult) -> Result | None:
    """The same result, if it is there: a results folder may have come without its jobs."""
    path = result_files.predictions_path(planned.folder, planned.seed, planned.evaluation.split)
    result = result_files.results_in(planned.folder).get(path)
    if result is None or not path.exists() or planned.fits[0].must_save:
        return None
    return result if (result.signature, result.setup) == (planned.evaluation.signature, planned.setup) else None


def _merged(fits: Iterable[Fit]) -> list[Fit]:
    by_key: dict[str, Fit] = {}
    for fit in fits:
        first = by_key.setdefault(fit.key, fit)
        by_key[fit.key] = dataclasses.replace(first, jobs=tuple(dict.fromkeys(first.jobs + fit.jobs)))
    return list(by_key.values())


def _filed(planned: PlannedResult) -> Result:
    outputs = [fit.output_of(fit.jobs[0]) for fit in planned.fits]
    answers = {p.id: p for output in outputs for p in output.predictions}
    trainings = {fit.key: output.training for fit, output in zip(planned.fits, outputs, strict=True)}.values()
    unreadable = [output.unreadable for output in outputs if output.unreadable is not None]
    result = result_of(
        planned.evaluation,
        answers,
        planned.folder.name,
        planned.seed,
        planned.setup,
        sample=planned.sample,
        train_seconds=round(sum(training.seconds for training in trainings), 2),
        earlier_seconds=planned.earlier_seconds,
        left_out=max(training.left_out for training in trainings),
        details=tuple(training.details for training in trainings if training.details),
        unreadable=sum(unreadable) if unreadable else None,
        note=outputs[0].note,
    )
    result = replace(result, notes=(*result.notes, *planned.notes))
    if result_files.conflict(planned.folder, planned.setup, planned.evaluation) == result_files.OTHER_CODE:
        aside = result_files.set_aside(planned.folder, result_files.results_in(planned.folder))
        progress.say(f"The results in {planned.folder} were made by other code or files, and were moved to {aside}.")
    result_files.write_result(planned.folder, result, answers.values())
    return result


def _summary(folder: Path, seeds: Sequence[tuple[PlannedResult, Result]], by: str | None) -> Run:
    evaluation, results = seeds[0][0].evaluation, tuple(result for _, result in seeds)
    paths = [result_files.predictions_path(folder, result.seed, result.split) for result in results]
    scores = scores_for(evaluation, [answers_in(path, evaluation) for path in paths], by)
    scores = replace(scores, notes=(*scores.notes, *seeds[0][0].notes))
    return Run(evaluation.corpus.name, folder.name, folder, scores, results)
