"""`uf-bench score`: the scores of a system's predictions, and their filing for the leaderboard."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from unified_factuality import progress
from unified_factuality.bench import result_files
from unified_factuality.bench.analysis import groups_of
from unified_factuality.bench.evaluation import Evaluation, corpus_of, evaluation_of
from unified_factuality.bench.prediction_files import Source, matched, place_of, read_filed, read_predictions
from unified_factuality.bench.resampling import Answers, Statistics, statistics_of
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.readers.files import split_in
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import split_named
from unified_factuality.schema.results import Group, Result, Scores, Setup
from unified_factuality.store.reading import Folder, Store
from unified_factuality.tasks import TASKS

SUBMITTED = "submitted"
NOT_STATED = "not stated"
FLAWLESS = "Every score or every class equals the gold. Check that the predictions are not the gold labels."
NO_INTERVAL = "No interval for"
_BESIDES_CONFIGS = ("other", "nothing")
_SUFFIXES = (".jsonl", ".json", ".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".conll")


def score(
    config: str,
    predictions: Source,
    *,
    fields: Mapping[str, str] | None = None,
    encoding: str | None = None,
    split: str | None = None,
    folds: Sequence[int] | None = None,
    task: str | None = None,
    end_to_end: bool = False,
    by: str | None = None,
    sample: int | None = None,
    data: Folder = None,
    name: str | None = None,
    trained_on: str | Sequence[str] = (),
    note: str | None = None,
    seed: int = 0,
    results: PathLike = result_files.DEFAULT,
) -> Scores:
    """Scores a file, a folder with a file for each seed, a frame, a Dataset, or a list of Prediction or dict.

    `fields` names the columns to read, as in `{"score": "prediction"}`. `by` also scores groups of the items: by
    `phenomenon`, `class` or an attribute. `sample` scores a pilot of so many items.
    With `name`, the predictions are filed for the leaderboard, which shows `trained_on` and `note` beside them.
    """
    store = Store(data)
    evaluation = chosen_evaluation(store, config, task, end_to_end, split, folds, sample)
    sources: Mapping[int, Source] = {seed: predictions}
    if isinstance(predictions, str | os.PathLike) and Path(predictions).is_dir():
        sources = seed_files(Path(predictions), evaluation.split)
    narrowed = bool(split or folds or sample)
    seeds = {number: answers_in(source, evaluation, narrowed, fields, encoding) for number, source in sources.items()}
    scores = scores_for(evaluation, list(seeds.values()), by)
    if name is not None:
        stamps = {config: evaluation.corpus.stored.digest}
        setup = Setup(SUBMITTED, {}, evaluation.task, evaluation.end_to_end, _training_data(trained_on, store), stamps)
        _file(Path(results) / config / result_files.checked_name(name), evaluation, seeds, setup, note)
    return scores


def chosen_evaluation(
    store: Store,
    config: str,
    task: str | None,
    end_to_end: bool,
    split: str | None,
    folds: Sequence[int] | None,
    pilot: int | None = None,
) -> Evaluation:
    """For a corpus with folds, all ten by default; a split named alone is the stored one, as `load_dataset` gives."""
    corpus = corpus_of(store, config)
    if split and corpus.has_folds and not folds:
        folds = [0]
    return evaluation_of(corpus, task, end_to_end, split or "test", folds, pilot)


def evaluation_behind(result: Result, store: Store, path: Path) -> Evaluation:
    """What a result was scored on, if the store still holds that data."""
    corpus = corpus_of(store, result.config)
    if corpus.stored.digest != result.digest:
        raise UserError(f"it was made on other data than the store's {result.config}", path)
    return evaluation_of(corpus, result.setup.task, result.setup.end_to_end, result.split, result.folds, result.pilot)


def is_filed(path: Path) -> bool:
    """Whether these are the predictions of a result, with its record beside them."""
    return path.name.startswith("seed-") and path.suffix == ".jsonl" and path.with_suffix(".json").is_file()


def seed_files(folder: Path, split: str) -> dict[int, Path]:
    """The prediction files in a folder, by seed: the last number in each name, if those tell them apart."""
    entries = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    if any(map(is_filed, entries)):
        filed = {r.seed: path for path, r in result_files.results_in(folder).items() if r.split == split_named(split)}
        if not filed:
            raise UserError(f"the folder has no result on {split}", folder, hint="--split names another.")
        return filed
    files = [path for path in entries if path.is_file() and path.suffix.lower() in _SUFFIXES]
    if len({split_in(path.stem) for path in files}) > 1:  # with folds, validation and test files answer the same ids
        named = [path for path in files if split_in(path.stem) == split_named(split)]
        files = named or [path for path in files if split_in(path.stem) is None]
        if not files:
            raise UserError(f"the files' names are those of other splits than {split}", folder)
    if not files:
        raise UserError(f"the folder has no prediction file ({', '.join(_SUFFIXES)})", folder)
    if others := [path.name for path in entries if path not in files]:
        progress.say(f"Not read as seeds in {folder}: {', '.join(others)}")
    numbered = {int(numbers[-1]): path for path in files if (numbers := re.findall(r"\d{1,9}", path.stem))}
    return dict(sorted(numbered.items())) if len(numbered) == len(files) else dict(enumerate(files))


def answers_in(
    source: Source,
    evaluation: Evaluation,
    narrowed: bool = False,
    fields: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Answers:
    """If the user `narrowed` the evaluation to some folds or to a pilot, the source may answer the other items too."""
    corpus, task, place = evaluation.corpus, TASKS[evaluation.task], place_of(source)
    in_order = [document for fold in evaluation.folds or [None] for document in corpus.split(evaluation.split, fold)]
    if isinstance(place, Path) and is_filed(place) and not fields:
        predictions = read_filed(place)
    else:
        predictions = read_predictions(source, in_order, fields, encoding)
    if narrowed and (corpus.has_folds or evaluation.pilot):
        others = {item for d in (corpus.documents if corpus.has_folds else in_order) for item in task.ids(d)}
        others -= {item for document in evaluation.documents for item in task.ids(document)}
        if (count := sum(prediction.id in others for prediction in predictions)) and not evaluation.pilot:
            progress.say(f"{count:,} predictions are for other folds, and are not scored.")
        predictions = [prediction for prediction in predictions if prediction.id not in others]
    try:
        return matched(predictions, evaluation.documents, evaluation.task, place)
    except UserError as error:
        error.hint = f"This scores {evaluation.signature}. --split, --folds, --task and --sample choose otherwise."
        raise


def scores_for(evaluation: Evaluation, seeds: Sequence[Answers], by: str | None = None) -> Scores:
    """Over several seeds: the mean of the metrics, and the sum of the confusion matrices."""
    groups = None
    if by is not None:
        groups = {}
        for name, ids in groups_of(evaluation, by).items():
            of_group = statistics_of(evaluation, seeds, ids)
            groups[name] = Group(len(ids), of_group.documents, of_group.means(), of_group.intervals()[0])
    scores = scores_from(evaluation, statistics_of(evaluation, seeds), groups)
    return replace(scores, notes=(*scores.notes, *_notes_on_blanks(seeds)))


def _notes_on_blanks(seeds: Sequence[Answers]) -> Iterator[str]:
    """A blank cell is filled from the row's other one, which should not pass unseen."""
    predictions = [prediction for answers in seeds for prediction in answers.values()]
    for field, other in (("score", "label"), ("label", "score")):
        blanks = sum(getattr(prediction, field) is None for prediction in predictions)
        if 0 < blanks < len(predictions):
            yield f"{blanks:,} of {len(predictions):,} answers have no {field}, so it follows from their {other}."


def scores_from(evaluation: Evaluation, statistics: Statistics, groups: dict[str, Group] | None = None) -> Scores:
    names = statistics.classes.names
    counts = statistics.classes.confusion(statistics.by_document.sum((0, 1))).astype(int).tolist()
    intervals, reasons = statistics.intervals()
    notes = [FLAWLESS] if _is_flawless(statistics) else []
    notes += pilot_notes(evaluation)
    if statistics.seeds == 1:
        notes.append("One seed: the intervals leave out the variation between training runs.")
    else:
        notes.append(f"The mean of {statistics.seeds} seeds: the intervals include their variation.")
    return Scores(
        signature=evaluation.signature,
        items=sum(len(statistics.task.items(document)) for document in evaluation.documents),
        documents=len(evaluation.documents),
        metrics=statistics.means(),
        intervals=intervals,
        pooled=statistics.pooled() if evaluation.folds and not evaluation.pilot else None,
        confusion={gold: dict(zip(names, row, strict=True)) for gold, row in zip(names, counts, strict=True)} or None,
        caveat=evaluation.corpus.stored.caveat,
        notes=(*notes, *interval_notes(reasons)),
        groups=groups,
    )


def _is_flawless(statistics: Statistics) -> bool:
    pooled = statistics.pooled()
    return pooled.get("mae") == 0 or 1 in (pooled.get("micro_f1"), pooled.get("f1"))


def pilot_notes(evaluation: Evaluation) -> list[str]:
    if evaluation.pilot is None:
        return []
    return [f"A pilot on at most {evaluation.pilot:,} {TASKS[evaluation.task].unit}s. It is never ranked."]


def interval_notes(reasons: Mapping[str, str]) -> list[str]:
    """A sentence for each reason why metrics have no interval."""
    metrics = defaultdict(list)
    for metric, reason in reasons.items():
        metrics[reason].append(metric)
    return [f"{NO_INTERVAL} {', '.join(names)}: {reason}." for reason, names in metrics.items()]


def result_of(evaluation: Evaluation, answers: Answers, name: str, seed: int, setup: Setup, **rest: Any) -> Result:
    return Result(
        **asdict(scores_for(evaluation, [answers])),
        config=evaluation.corpus.name,
        name=name,
        seed=seed,
        split=evaluation.split,
        folds=evaluation.folds,
        pilot=evaluation.pilot,
        digest=evaluation.corpus.stored.digest,
        setup=setup,
        **rest,
    )


def _training_data(given: str | Sequence[str], store: Store) -> tuple[str, ...]:
    known = [*dict.fromkeys([*known_configs(), *store.configs]), *_BESIDES_CONFIGS]
    spelled = {name.casefold(): name for name in known} | {name: name for name in known}
    names = set()
    for name in [given] if isinstance(given, str) else given:
        if (found := spelled.get(name) or spelled.get(name.casefold())) is None:
            hint = f"Choose from {', '.join(known)}. `other` is any data that is no config; --note can describe it."
            raise UserError(f"--trained-on takes the names of configs, and {name!r} is none", hint=hint)
        names.add(found)
    return tuple(sorted(names)) or (NOT_STATED,)


def _file(folder: Path, evaluation: Evaluation, seeds: Mapping[int, Answers], setup: Setup, note: str | None) -> None:
    """Nothing tells a further seed from another system, so a name takes more only together with those that it has."""
    if min(seeds) < 0:
        raise UserError("a seed cannot be negative")
    for path, earlier in result_files.results_in(folder).items():
        if earlier.split != evaluation.split:
            continue
        if earlier.seed not in seeds or read_filed(path) != list(seeds[earlier.seed].values()):
            hint = "Choose another --name. To add seeds to your own system, score a folder that holds all of them."
            raise UserError("this name is taken, by other predictions", folder, hint=hint)
    for seed, answers in seeds.items():
        result = result_of(
            evaluation, answers, folder.name, seed, setup, sample=evaluation.corpus.stored.sample, note=note
        )
        result_files.write_result(folder, result, answers.values())
