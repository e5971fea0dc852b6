"""The one job function, for a serial run, a pool of processes and a cluster alike."""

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

from unified_factuality import atomic
from unified_factuality.bench.evaluation import Corpus, corpus_of
from unified_factuality.bench.prediction_files import matched, prediction_of
from unified_factuality.bench.training_data import TrainingData, training_data_for
from unified_factuality.errors import UserError
from unified_factuality.models import saved
from unified_factuality.models.protocol import Context, Model
from unified_factuality.models.registry import importing_from_here, model_class
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.records import Document, Split
from unified_factuality.schema.results import Setup
from unified_factuality.store.reading import Store
from unified_factuality.tasks import TASKS
from unified_factuality.views.overlap import Keys, all_keys

_ONE_AT_A_TIME = threading.Lock()  # random generators belong to the whole process


@dataclass(frozen=True)
class Job:
    """One model, data digest, fold and seed. `file` exists once it is done."""

    config: str
    digest: str
    fold: int | None
    file: Path


@dataclass(frozen=True)
class Fit:
    """Jobs with the same training data, which one fitted model answers. Workers read the data from `store`."""

    key: str
    setup: Setup
    sources: tuple[str, ...]
    seed: int
    jobs: tuple[Job, ...]
    store: Path
    workdir: Path
    cwd: Path
    save: Path | None = None

    @property
    def must_save(self) -> bool:
        if self.save is None:
            return False
        return not (self.save / saved.RECORD).exists() or saved.read_record(self.save).fit != self.key

    @property
    def is_done(self) -> bool:
        return all(job.file.exists() for job in self.jobs) and not self.must_save


class JobOutput(msgspec.Struct, frozen=True):
    """Both splits are predicted, so that choosing on validation and then scoring the test set trains once."""

    predictions: dict[Split, list[Prediction]]
    train_seconds: float
    left_out: int
    details: dict[str, Any]


def output_of(job: Job) -> JobOutput:
    try:
        return msgspec.json.decode(job.file.read_bytes(), type=JobOutput)
    except msgspec.DecodeError as error:
        raise UserError(f"the job's file is damaged: {error}", job.file, hint="Delete it, and run again.") from error


def execute(fit: Fit) -> None:
    """Does what is not yet done. Safe to call twice, at once or after a kill."""
    fit.workdir.parent.mkdir(parents=True, exist_ok=True)
    with _ONE_AT_A_TIME, FileLock(fit.workdir.with_suffix(".lock")), importing_from_here(), _random_state_kept():
        if fit.is_done:
            return
        store, setup = Store(fit.store), fit.setup
        expected = {name: setup.stamps[name] for name in fit.sources} | {job.config: job.digest for job in fit.jobs}
        corpora = {name: corpus_of(store, name) for name in expected}
        if changed := [name for name, corpus in corpora.items() if corpus.stored.digest != expected[name]]:
            raise UserError(f"{changed[0]} was converted anew during the run", fit.store, hint="Start the run again.")
        first = fit.jobs[0]
        data = training_data_for(corpora[first.config], first.fold, [corpora[name] for name in fit.sources], setup.task)
        model, seconds = _fitted(fit, data)
        if fit.must_save:
            _save(model, fit, data)
        details = msgspec.to_builtins(getattr(model, "details", {}), enc_hook=_plain, str_keys=True)
        for job in fit.jobs:
            if not job.file.exists():
                splits: tuple[Split, ...] = ("validation", "test")
                answers = {split: _predicted(model, setup, corpora[job.config], split, job.fold) for split in splits}
                atomic.write_bytes(job.file, msgspec.json.encode(JobOutput(answers, seconds, data.left_out, details)))
        shutil.rmtree(fit.workdir)


@contextlib.contextmanager
def _random_state_kept() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
            stack.enter_context(torch.random.fork_rng(devices=gpus))
        yield


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _fitted(fit: Fit, data: TrainingData) -> tuple[Model, float]:
    fit.workdir.mkdir(exist_ok=True)
    kind, clock = model_class(fit.setup.model), fit.workdir / "seconds"
    random.seed(fit.seed)
    np.random.seed(fit.seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(fit.seed)
    model = kind(**fit.setup.settings)
    # Work that survived a kill counts too: from the start of that attempt to its last checkpoint.
    seconds = 0.0
    if clock.exists():
        seconds = (
            float(clock.read_text()) + max(f.stat().st_mtime for f in fit.workdir.rglob("*")) - clock.stat().st_mtime
        )
    atomic.write_bytes(clock, str(seconds).encode())
    start = time.perf_counter()
    model.fit(data.train, data.validation, Context(fit.setup.task, fit.seed, fit.workdir, fit.setup.end_to_end))
    return model, seconds + time.perf_counter() - start


def _predicted(model: Model, setup: Setup, corpus: Corpus, split: Split, fold: int | None) -> list[Prediction]:
    documents: Sequence[Document] = [d for d in corpus.split(split, fold) if TASKS[setup.task].items(d)]
    if not documents:
        return []
    source = f"the model {setup.model}"
    answers = model.predict([TASKS[setup.task].model_input(document, setup.end_to_end) for document in documents])
    rows = (msgspec.to_builtins(answer, enc_hook=_plain) for answer in answers)
    checked = [prediction_of(dict(row) if isinstance(row, Mapping) else {}, source) for row in rows]
    return list(matched(checked, documents, setup.task, source).values())


def _save(model: Model, fit: Fit, data: TrainingData) -> None:
    assert fit.save is not None
    setup = fit.setup
    seen = all_keys(map(Keys.of, data.train + data.validation))
    seen.update(key for record in saved.records_in(setup.settings.values()) for key in record.seen)
    record = saved.Saved(
        setup.model, setup.settings, setup.task, setup.end_to_end, setup.trained_on, tuple(sorted(seen)), fit.key
    )
    draft = fit.save.with_name(f".{fit.save.name}.{fit.key}.partial")
    saved.save_model(model, record, draft)
    if fit.save.exists():
        fit.save.rmdir()  # the run began by refusing a folder that is not empty
    draft.replace(fit.save)
