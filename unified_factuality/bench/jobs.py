"""The one job function, for a serial run, a pool of processes and a cluster alike.

RESULTS/.jobs/KEY/ belongs to one fit. It holds a file for each finished job, the model's working folder while it
trains, and the trained model until both splits have been predicted.
"""

import contextlib
import random
import shutil
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock
from msgspec.structs import replace

from unified_factuality import atomic, progress
from unified_factuality.bench import identity
from unified_factuality.bench.evaluation import corpus_of
from unified_factuality.bench.prediction_files import matched, prediction_of
from unified_factuality.bench.training_data import TrainingData, training_data_for
from unified_factuality.errors import UserError
from unified_factuality.models import registry, saved
from unified_factuality.models.protocol import Context, Model
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Document, Split
from unified_factuality.schema.results import Setup
from unified_factuality.store.reading import Store
from unified_factuality.tasks import TASKS
from unified_factuality.views.overlap import Keys, all_keys

MOST_KEPT_BYTES = 2 * 2**30  # of trained models in one results folder
LONG_TRAINING_SECONDS = 60
_PROBED_DOCUMENTS = 5
_KEPT = "kept.json"
_ONE_AT_A_TIME = threading.Lock()  # the random generators belong to the whole process


class Job(msgspec.Struct, frozen=True):
    """The answers for one split of one fold. A pilot asks `only` for these ids."""

    config: str
    digest: str
    split: Split
    fold: int | None
    only: tuple[str, ...] | None = None


class Training(msgspec.Struct, frozen=True):
    seconds: float
    left_out: int
    details: dict[str, Any]


class JobOutput(msgspec.Struct, frozen=True):
    predictions: list[Prediction]
    training: Training
    note: str | None
    unreadable: int | None


@dataclass(frozen=True)
class Fit:
    """Jobs with the same training data, which one fitted model answers. `settings` include the neutral ones."""

    key: str
    setup: Setup
    settings: dict[str, Any]
    sources: tuple[str, ...]
    seed: int
    jobs: tuple[Job, ...]
    store: Path
    results: Path
    cwd: Path
    save: Path | None = None

    @property
    def folder(self) -> Path:
        return self.results / ".jobs" / self.key

    def file_of(self, job: Job) -> Path:
        return self.folder / f"{identity.hash_of(job)}.json"

    def output_of(self, job: Job) -> JobOutput:
        try:
            return msgspec.json.decode(self.file_of(job).read_bytes(), type=JobOutput)
        except msgspec.DecodeError as error:
            hint = "Delete it, and run again."
            raise UserError(f"the job's file is damaged: {error}", self.file_of(job), hint=hint) from error

    @property
    def must_save(self) -> bool:
        if self.save is None:
            return False
        return not (self.save / saved.RECORD).exists() or saved.read_record(self.save).fit != self.key

    @property
    def is_done(self) -> bool:
        return all(self.file_of(job).exists() for job in self.jobs) and not self.must_save


def execute(fit: Fit) -> None:
    """Does what is not yet done. Safe to call twice, at once or after a kill."""
    fit.folder.mkdir(parents=True, exist_ok=True)
    with (
        _ONE_AT_A_TIME,
        FileLock(fit.folder.with_suffix(".lock")),
        registry.importing_from_here(),
        registry.naming_the_extra(fit.setup.model),
        _own_random_state(),
    ):
        if fit.is_done:
            return
        _refuse_changes(fit)
        store, first = Store(fit.store), fit.jobs[0]
        sources = [corpus_of(store, name) for name in fit.sources]
        data = training_data_for(corpus_of(store, first.config), first.fold, sources, fit.setup.task)
        model, training = _kept_model(fit) or _trained_model(fit, data)
        if fit.must_save:
            _save(model, fit, data, training)
        _answer(model, training, fit, fit.jobs)
        _provide_for_later(model, training, fit)
        shutil.rmtree(fit.folder / "work", ignore_errors=True)


def _refuse_changes(fit: Fit) -> None:
    """The job's key was made when the run began, and must still be true of what is about to be read."""
    setup, store = fit.setup, Store(fit.store)
    digests = {name: setup.stamps[name] for name in fit.sources} | {job.config: job.digest for job in fit.jobs}
    for name, digest in digests.items():
        if store.info(name).digest != digest:
            raise UserError(f"{name} was converted anew during the run", fit.store, hint="Start the run again.")
    if identity.code_stamps(setup.model, setup.settings)[identity.CODE] != setup.stamps[identity.CODE]:
        cause = f"a worker has other code for {setup.model} than the run began with"
        raise UserError(cause, hint="Start the run again. On a cluster, every machine needs the same code.")
    for name, digest in identity.file_stamps(setup.model, setup.settings, fit.results).items():
        if setup.stamps.get(name, digest) != digest:
            hint = "Start the run again. If the model writes there, list the setting in its `neutral_settings`."
            raise UserError(f"what the {name} names has changed during the run", hint=hint)


@contextlib.contextmanager
def _own_random_state() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
            stack.enter_context(torch.random.fork_rng(devices=gpus))
        yield


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _trained_model(fit: Fit, data: TrainingData) -> tuple[Model, Training]:
    kind, workdir = registry.model_class(fit.setup.model), fit.folder / "work"
    workdir.mkdir(exist_ok=True)
    _seed(fit.seed)
    model = kind(**fit.settings)
    # Work that survived a kill counts too: from the start of that attempt to its last checkpoint.
    clock, seconds = workdir / "seconds", 0.0
    if clock.exists():
        last_written = max(file.stat().st_mtime for file in workdir.rglob("*"))
        seconds = float(clock.read_text()) + last_written - clock.stat().st_mtime
    atomic.write_bytes(clock, str(seconds).encode())
    start = time.perf_counter()
    model.fit(data.train, data.validation, Context(fit.setup.task, fit.seed, workdir, fit.setup.end_to_end))
    seconds += time.perf_counter() - start
    details = msgspec.to_builtins(getattr(model, "details", {}), enc_hook=_plain, str_keys=True)
    return model, Training(seconds, data.left_out, details)


def _documents(fit: Fit, job: Job) -> list[Document]:
    return corpus_of(Store(fit.store), job.config).to_score(fit.setup.task, job.split, job.fold, job.only)


def _answer(model: Model, training: Training, fit: Fit, jobs: Sequence[Job]) -> None:
    for job in jobs:
        if not fit.file_of(job).exists():
            predictions = _predicted(model, fit, _documents(fit, job))
            output = JobOutput(predictions, training, getattr(model, "note", None), getattr(model, "unreadable", None))
            atomic.write_bytes(fit.file_of(job), msgspec.json.encode(output, enc_hook=_plain))


def _predicted(model: Model, fit: Fit, documents: Sequence[Document]) -> list[Prediction]:
    if not documents:
        return []
    task, source = TASKS[fit.setup.task], f"the model {fit.setup.model}"
    _seed(fit.seed)  # so that the answers do not depend on what was predicted before
    answers = model.predict([task.model_input(document, fit.setup.end_to_end) for document in documents])
    rows = (msgspec.to_builtins(answer, enc_hook=_plain) for answer in answers)
    checked = [prediction_of(dict(row) if isinstance(row, Mapping) else {}, source) for row in rows]
    unscored = {item.id for d in documents for item in task.asked(d)} - {i for d in documents for i in task.ids(d)}
    return list(matched([p for p in checked if p.id not in unscored], documents, task.name, source).values())


def _provide_for_later(model: Model, training: Training, fit: Fit) -> None:
    """Keeps the model while a split is unanswered. One that trained long and cannot be kept predicts the test now."""
    splits: tuple[Split, ...] = ("validation", "test")
    whole = [replace(job, split=split, only=None) for job in fit.jobs for split in splits]
    later = [job for job in whole if not fit.file_of(job).exists()]
    if not later:
        shutil.rmtree(fit.folder / "model", ignore_errors=True)
    elif not _keep(model, fit) and training.seconds > LONG_TRAINING_SECONDS and fit.jobs[0].only is None:
        _answer(model, training, fit, [job for job in later if job.split == "test"])


def _keep(model: Model, fit: Fit) -> bool:
    folder = fit.folder / "model"
    if (folder / _KEPT).exists():
        return True
    if not (hasattr(model, "save") and hasattr(model, "load") and registry.learns(fit.setup.model)):
        return False
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir()
        model.save(folder)
        files = (file for file in fit.folder.parent.glob("*/model/**/*") if file.is_file())
        if sum(file.stat().st_size for file in files) <= MOST_KEPT_BYTES:
            atomic.write_bytes(folder / _KEPT, msgspec.json.encode(fit.jobs[0]))
            return True
    except Exception as error:  # a user's `save`, or a full disk: the job itself is done
        progress.say(f"The trained model is not kept for the other split: {error!r}")
    shutil.rmtree(folder, ignore_errors=True)
    return False


def _kept_model(fit: Fit) -> tuple[Model, Training] | None:
    """A user's `load` may forget something, so their model must first repeat some of its answers."""
    folder = fit.folder / "model"
    if not (folder / _KEPT).exists():
        return None
    try:
        answered = saved.read_state(folder / _KEPT, Job)
        output, model = fit.output_of(answered), registry.model_class(fit.setup.model).load(folder)
        probed = [] if fit.setup.model in registry.MODELS else _documents(fit, answered)[:_PROBED_DOCUMENTS]
        if all(map(_agree, _predicted(model, fit, probed), output.predictions)):
            return model, output.training
        reason = "after `save` and `load` it gives other answers"
    except Exception as error:  # a user's `load`, or damaged files
        reason = repr(error)
    progress.say(f"The model that was kept is trained again: {reason}")
    shutil.rmtree(folder)
    return None


def _agree(a: Prediction, b: Prediction) -> bool:
    """Other batches round differently."""
    return (a.id, a.label, a.spans) == (b.id, b.label, b.spans) and abs((a.score or 0) - (b.score or 0)) < 0.01


def _save(model: Model, fit: Fit, data: TrainingData, training: Training) -> None:
    assert fit.save is not None
    setup = fit.setup
    ancestors = saved.ancestors(setup.model, setup.settings)
    seen = all_keys(map(Keys.of, data.train + data.validation)).union(*(record.seen for record in ancestors))
    earlier = saved.train_seconds(ancestors)
    record = saved.Saved(
        model=setup.model,
        settings=setup.settings,
        task=setup.task,
        end_to_end=setup.end_to_end,
        trained_on=setup.trained_on,
        seen=tuple(sorted(seen)),
        fit=fit.key,
        train_seconds=None if earlier is None else round(earlier + training.seconds, 2),
    )
    draft = fit.save.with_name(f".{fit.save.name}.{fit.key}.partial")
    saved.save_model(model, record, draft)
    if fit.save.exists():
        fit.save.rmdir()  # the run began by refusing a folder that is not empty
    draft.replace(fit.save)
