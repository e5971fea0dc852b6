"""Turns a run's options into named results and the jobs behind them, refusing all that it can before any training."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from unified_factuality.bench import identity, result_files
from unified_factuality.bench.analysis import groups_of
from unified_factuality.bench.evaluation import Corpus, Evaluation, corpus_of, evaluation_of
from unified_factuality.bench.identity import hash_of
from unified_factuality.bench.jobs import Fit, Job
from unified_factuality.bench.options import Options
from unified_factuality.bench.training_data import keys_of, training_data_for
from unified_factuality.errors import UserError
from unified_factuality.models import registry, saved
from unified_factuality.schema.records import FOLDS
from unified_factuality.schema.results import Setup
from unified_factuality.store.reading import Store
from unified_factuality.tasks import TASKS
from unified_factuality.text.languages import base_language

_FIT_SAW_IT = "The model was given this validation data in `fit`, so the score may be better than on unseen data."
_ANCESTOR_SAW_IT = "The saved model that the run began from has seen text of this validation data."


@dataclass(frozen=True)
class PlannedResult:
    """The jobs that one result needs: one for each fold."""

    evaluation: Evaluation
    setup: Setup
    seed: int
    folder: Path
    sample: bool
    earlier_seconds: float | None
    notes: tuple[str, ...]
    fits: tuple[Fit, ...]


def plan(options: Options) -> Iterator[PlannedResult]:
    identity.forget_edited_modules(options.model)
    store = Store(options.data)
    for config in options.targets:
        yield from _plan_for(corpus_of(store, config), options)


def _plan_for(target: Corpus, options: Options) -> Iterator[PlannedResult]:
    model, results = options.model, Path(options.results).resolve()
    folds = options.folds if target.has_folds or len(options.targets) == 1 else None
    evaluation = evaluation_of(target, options.task, options.end_to_end, options.split, folds, options.sample)
    if options.by is not None:
        groups_of(evaluation, options.by)  # refuses what it cannot group by
    names = tuple(options.sources or [target.name]) if registry.learns(model) else ()
    sources = [corpus_of(target.store, name) for name in names]
    all_settings = registry.settings_of(model, options.settings or {}, target.language)
    _refuse_unfit(options, all_settings, evaluation, sources)
    settings = registry.without_neutral(model, all_settings)
    ancestors = saved.ancestors(model, settings)
    _refuse_seen(ancestors, evaluation)

    trained_on = tuple(sorted({*names, *(name for record in ancestors for name in record.trained_on)}))
    stamps = {corpus.name: corpus.stored.digest for corpus in sources}
    stamps |= identity.code_stamps(model, settings) | identity.file_stamps(model, settings, results)
    stamps["given fields"] = hash_of({kind.__name__: given for kind, given in TASKS[evaluation.task].given.items()})
    of_fit = Setup(model, settings, evaluation.task, evaluation.end_to_end, trained_on, stamps)
    # Of every fold, so that results on some folds and on all have one setup.
    every_fold: Sequence[int | None] = range(FOLDS) if target.has_folds else [None]
    data = {fold: training_data_for(target, fold, sources, evaluation.task).digest for fold in every_fold}
    of_target = {target.name: target.stored.digest, "training data": hash_of(list(data.values()))}
    setup = replace(of_fit, stamps=stamps | of_target)

    folder = _folder(options, evaluation, setup)
    sample = any(corpus.stored.sample for corpus in (target, *sources))
    notes = _notes(evaluation, names, ancestors)
    store = target.store.folder.absolute()
    for seed in dict.fromkeys(options.seeds):
        fits = []
        for fold in evaluation.rounds:
            job = Job(target.name, target.stored.digest, evaluation.split, fold, evaluation.pilot_ids)
            key = hash_of(of_fit, seed, data[fold])
            fits.append(Fit(key, of_fit, all_settings, names, seed, (job,), store, results, Path.cwd()))
        yield PlannedResult(evaluation, setup, seed, folder, sample, saved.train_seconds(ancestors), notes, tuple(fits))


def _refuse_unfit(
    options: Options, settings: Mapping[str, Any], evaluation: Evaluation, sources: Sequence[Corpus]
) -> None:
    model, kind, task = options.model, registry.model_class(options.model), evaluation.task
    if evaluation.split == "train":
        raise UserError("a run is scored on validation or on test")
    if missing := [name for name in ("fit", "predict") if not hasattr(kind, name)]:
        raise UserError(f"the model {model} has no method {missing[0]}")
    if options.sources and not sources:
        raise UserError(f"{model} is scored as it is, and takes no --train-on")
    if task not in (tasks := getattr(kind, "tasks", TASKS)):
        raise UserError(
            f"{model} cannot do the {task} task of {evaluation.corpus.name}",
            hint=f"It can do --task {' or '.join(tasks)}.",
        )
    corpora = dict.fromkeys((evaluation.corpus, *sources))
    for corpus in corpora:
        languages = getattr(kind, "languages", (corpus.language,))
        if corpus.language not in languages and base_language(corpus.language) not in languages:
            raise UserError(f"{model} reads {', '.join(languages)}, and {corpus.name} is in {corpus.language}")
        if not any(map(TASKS[task].items, corpus.documents)):
            raise UserError(f"{corpus.name} has nothing to learn the {task} task from")
    if hasattr(kind, "check_restricted"):
        sender: Any = kind(**settings)
        sender.check_restricted([corpus.name for corpus in corpora if corpus.is_restricted])


def _refuse_seen(ancestors: Sequence[saved.Saved], evaluation: Evaluation) -> None:
    for record in ancestors:
        for fold in evaluation.rounds:
            if seen := keys_of(evaluation.corpus, "test", fold, evaluation.task).intersection(record.seen):
                place = evaluation.corpus.name + ("" if fold is None else f", fold {fold}")
                cause = f"the saved model that this run starts from has seen {len(seen):,} test texts of {place}"
                raise UserError(cause, hint=f"It was trained on {', '.join(record.trained_on)}.")


def _notes(evaluation: Evaluation, sources: Sequence[str], ancestors: Sequence[saved.Saved]) -> tuple[str, ...]:
    if evaluation.split != "validation":
        return ()
    if evaluation.corpus.name in sources:
        return (_FIT_SAW_IT,)
    for fold in evaluation.rounds:
        keys = keys_of(evaluation.corpus, "validation", fold, evaluation.task)
        if any(not keys.isdisjoint(record.seen) for record in ancestors):
            return (_ANCESTOR_SAW_IT,)
    return ()


def _folder(options: Options, evaluation: Evaluation, setup: Setup) -> Path:
    """The user's name; else the model's, with whatever differs from its defaults, made unique if need be.

    A result that differs only in its code or files does not hold on to a name that we made, nor to any under `force`.
    """
    parent = Path(options.results) / evaluation.corpus.name
    if options.name is not None:
        folder = parent / result_files.checked_name(options.name)
        if not (options.force and result_files.conflict(folder, setup, evaluation) == result_files.OTHER_CODE):
            result_files.refuse_conflict(folder, setup, evaluation)
        return folder
    name = _default_name(options, evaluation, setup)
    reason = result_files.conflict(parent / name, setup, evaluation)
    if evaluation.folds and reason not in (None, result_files.OTHER_CODE):
        name += f"+folds={','.join(map(str, evaluation.folds))}"
        if reason == result_files.OTHER_FOLDS:
            reason = result_files.conflict(parent / name, setup, evaluation)
    if reason not in (None, result_files.OTHER_CODE):
        name += f"+{hash_of(setup.without_code())[:8]}"
    return parent / name


def _default_name(options: Options, evaluation: Evaluation, setup: Setup) -> str:
    defaults = registry.settings_of(options.model, {}, evaluation.corpus.language)
    parts = [options.model.rpartition(":")[2]]
    for key, value in setup.settings.items():
        if value != defaults[key] and "://" not in str(value):
            parts.append(f"{key}={Path(str(value)).name}")
    if setup.task != evaluation.corpus.default_task:
        parts.append(f"task={setup.task}")
    if setup.end_to_end and evaluation.corpus.gives_mentions(setup.task):
        parts.append("end-to-end")
    if options.sources not in ([], [evaluation.corpus.name]):
        parts.append(f"train-on={','.join(options.sources)}")
    name = re.sub(r"[^\w=,.+-]", "_", "+".join(parts), flags=re.ASCII)[:150]
    return name if evaluation.pilot is None else f"{name}+sample={evaluation.pilot}"
