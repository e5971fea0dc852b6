"""Turns options into named results and the jobs behind them, refusing all that it can before any training."""

import hashlib
import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from unified_factuality.bench import result_files
from unified_factuality.bench.evaluation import Corpus, Evaluation, corpus_of, evaluation_of
from unified_factuality.bench.jobs import Fit, Job
from unified_factuality.bench.options import Options
from unified_factuality.bench.training_data import keys_of, training_data_for
from unified_factuality.errors import UserError
from unified_factuality.models import registry, saved
from unified_factuality.schema.results import Setup
from unified_factuality.store.reading import Store
from unified_factuality.tasks import TASKS
from unified_factuality.text.fingerprints import short_hash


@dataclass(frozen=True)
class PlannedResult:
    """The jobs that one result needs: one for each fold."""

    evaluation: Evaluation
    setup: Setup
    seed: int
    folder: Path
    sample: bool
    fits: tuple[Fit, ...]


def plan(options: Options) -> Iterator[PlannedResult]:
    store, results = Store(options.data), Path(options.results)
    if not options.seeds or any(seed not in range(2**32) for seed in options.seeds):
        raise UserError(f"seeds run from 0 to {2**32 - 1}")
    settings = registry.settings_of(options.model, options.settings or {})
    ancestors = saved.records_in(settings.values())
    stamps = _stamps(options.model, settings)
    for config in options.targets:
        target = corpus_of(store, config)
        folds = options.folds if target.has_folds or len(options.targets) == 1 else None
        evaluation = evaluation_of(target, options.task, options.end_to_end, options.split, folds)
        sources = [corpus_of(store, name) for name in options.sources or [config]]
        _refuse_unfit(options.model, evaluation, sources)
        names = tuple(corpus.name for corpus in sources)
        trained_on = tuple(sorted({*names, *(name for record in ancestors for name in record.trained_on)}))
        learnt = stamps | {corpus.name: corpus.stored.digest for corpus in sources}
        of_fit = Setup(options.model, settings, evaluation.task, evaluation.end_to_end, trained_on, learnt)
        setup = replace(of_fit, stamps=learnt | {config: target.stored.digest})
        folder = _folder(options, evaluation, setup, results / config)
        rounds = {}
        for fold in evaluation.folds or [None]:
            if evaluation.scored(target.split(evaluation.split, fold)):
                _refuse_seen(ancestors, evaluation, fold)
                rounds[fold] = training_data_for(target, fold, sources, evaluation.task).digest
        for seed in dict.fromkeys(options.seeds):
            fits = []
            for fold, data in rounds.items():
                key, cache = _hash(of_fit, seed, data), results.absolute() / ".jobs"
                job = Job(config, target.stored.digest, fold, cache / f"{_hash(key, target.stored.digest, fold)}.json")
                fits.append(Fit(key, of_fit, names, seed, (job,), store.folder.absolute(), cache / key, Path.cwd()))
            sample = any(corpus.stored.sample for corpus in (target, *sources))
            yield PlannedResult(evaluation, setup, seed, folder, sample, tuple(fits))


def _hash(*values: object) -> str:
    return short_hash(msgspec.json.encode(values, order="sorted"))


def _stamps(model: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """Digests of the model's code and of the files that its settings name, so that a changed one reruns."""
    paths = {f"setting {key}": Path(v) for key, v in settings.items() if isinstance(v, str) and 0 < len(v) < 255}
    if model not in registry.MODELS and (
        source := getattr(inspect.getmodule(registry.model_class(model)), "__file__", "")
    ):
        paths["model code"] = Path(source)
    stamps = {"package version": version("unified_factuality")}
    for name, path in paths.items():
        if path.exists() and (path.is_file() or (path / "config.json").exists() or (path / saved.RECORD).exists()):
            digest = hashlib.sha256()
            for part in [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*"))):
                with part.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            stamps[name] = digest.hexdigest()[:16]
    return stamps


def _refuse_unfit(model: str, evaluation: Evaluation, sources: Sequence[Corpus]) -> None:
    kind, task = registry.model_class(model), evaluation.task
    if evaluation.split == "train":
        raise UserError("a run is scored on validation or on test")
    if missing := [name for name in ("fit", "predict") if not hasattr(kind, name)]:
        raise UserError(f"the model {model} has no method {missing[0]}")
    if task not in (tasks := getattr(kind, "tasks", TASKS)):
        raise UserError(
            f"{model} cannot do the {task} task of {evaluation.corpus.name}",
            hint=f"It can do --task {' or '.join(tasks)}.",
        )
    for corpus in (evaluation.corpus, *sources):
        language = corpus.stored.recipe.configs[corpus.name].language
        if language not in (languages := getattr(kind, "languages", (language,))):
            raise UserError(f"{model} reads {', '.join(languages)}, and {corpus.name} is in {language}")
        if not any(TASKS[task].items(document) for document in corpus.documents):
            raise UserError(f"{corpus.name} has nothing to learn the {task} task from")


def _refuse_seen(ancestors: Sequence[saved.Saved], evaluation: Evaluation, fold: int | None) -> None:
    for record in ancestors:
        if seen := keys_of(evaluation.corpus, "test", fold, evaluation.task).intersection(record.seen):
            place = evaluation.corpus.name + ("" if fold is None else f", fold {fold}")
            cause = f"the saved model that this run starts from has seen {len(seen):,} test texts of {place}"
            raise UserError(cause, hint=f"It was trained on {', '.join(record.trained_on)}.")


def _folder(options: Options, evaluation: Evaluation, setup: Setup, parent: Path) -> Path:
    """The user's name; else the model's, with whatever differs from its defaults, made unique if need be."""
    if options.name is not None:
        folder = parent / result_files.checked_name(options.name)
        result_files.refuse_conflict(folder, setup, evaluation.split, evaluation.folds)
        return folder
    defaults = registry.settings_of(options.model, {})
    parts = [options.model.rpartition(":")[2]]
    parts += [f"{key}={Path(str(value)).name}" for key, value in setup.settings.items() if value != defaults[key]]
    if setup.task != evaluation.corpus.default_task:
        parts.append(f"task={setup.task}")
    if setup.end_to_end and evaluation.corpus.gives_mentions(setup.task):
        parts.append("end-to-end")
    if options.sources not in ([], [evaluation.corpus.name]):
        parts.append(f"train-on={','.join(options.sources)}")
    name = re.sub(r"[^\w=,.+-]", "_", "+".join(parts), flags=re.ASCII)[:150]
    folds = f"+folds={','.join(map(str, evaluation.folds))}" if evaluation.folds else ""
    candidates = [parent / f"{name}{suffix}" for suffix in ("", folds, f"{folds}+{_hash(setup)[:8]}")]
    reasons = [result_files.conflict(folder, setup, evaluation.split, evaluation.folds) for folder in candidates]
    if reasons[0] is None or (reasons[0] == "other folds" and reasons[1] is None):
        return candidates[reasons[0] is not None]
    return candidates[2]
