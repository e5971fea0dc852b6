"""`uf-bench compare`: is the difference between two systems more than chance?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from unified_factuality.bench import result_files
from unified_factuality.bench.analysis import groups_of
from unified_factuality.bench.evaluation import Evaluation, evaluation_of
from unified_factuality.bench.prediction_files import read_predictions
from unified_factuality.bench.resampling import Interval, Statistics, statistics_of
from unified_factuality.bench.scoring import (
    answers_in,
    chosen_evaluation,
    evaluation_behind,
    interval_notes,
    is_filed,
    pilot_notes,
    seed_files,
)
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.schema.records import split_named
from unified_factuality.store.reading import Folder, Store


@dataclass(frozen=True)
class Difference:
    """`difference` is `a` minus `b`, and `interval` its 95% interval."""

    a: float | None
    b: float | None
    difference: float | None
    p_value: float | None
    interval: Interval | None


@dataclass(frozen=True)
class GroupDifferences:
    items: int
    documents: int
    metrics: dict[str, Difference]


@dataclass(frozen=True)
class Comparison:
    """`p_value` is that of the `primary` metric. `seeds` counts those of each system."""

    signature: str
    primary: str
    p_value: float | None
    metrics: dict[str, Difference]
    caveat: str | None
    seeds: tuple[int, int]
    notes: tuple[str, ...]
    groups: dict[str, GroupDifferences] | None


def compare(
    a: PathLike,
    b: PathLike,
    config: str | None = None,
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
    results: PathLike = result_files.DEFAULT,
) -> Comparison:
    """A paired test over documents and seeds. Each system is a prediction file, a folder of seeds or a result's name.

    `fields` applies to the files that are not results. The other options are those of `score`.
    """
    store = Store(data)
    systems = [_files(Path(system), Path(results) / (config or ""), split or "test") for system in (a, b)]
    filed = [path for files in systems for path in files if is_filed(path)]
    if filed:
        asked = {"config": config, "task": task and task.lower(), "split": split and split_named(split)}
        asked["setting"] = "end-to-end" if end_to_end else None
        evaluation = _shared_evaluation(filed, store, asked, folds, sample)
    else:
        config = config or _config_in(systems[0][0], fields, encoding)
        evaluation = chosen_evaluation(store, config, task, end_to_end, split, folds, sample)
    narrowed = bool(split or folds or evaluation.pilot)
    ours, theirs = (
        [answers_in(path, evaluation, narrowed, None if path in filed else fields, encoding) for path in files]
        for files in systems
    )
    groups = None
    if by is not None:
        groups = {}
        for name, ids in groups_of(evaluation, by).items():
            first, second = statistics_of(evaluation, ours, ids), statistics_of(evaluation, theirs, ids)
            groups[name] = GroupDifferences(len(ids), first.documents, _differences(first, second))
    first, second = statistics_of(evaluation, ours), statistics_of(evaluation, theirs)
    metrics = _differences(first, second)
    notes = [*pilot_notes(evaluation), _seed_note(first.seeds, second.seeds)]
    return Comparison(
        signature=evaluation.signature,
        primary=first.task.primary,
        p_value=metrics[first.task.primary].p_value,
        metrics=metrics,
        caveat=evaluation.corpus.stored.caveat,
        seeds=(first.seeds, second.seeds),
        notes=(*notes, *interval_notes(first.intervals(second)[1])),
        groups=groups,
    )


def _differences(first: Statistics, second: Statistics) -> dict[str, Difference]:
    p_values, (intervals, _), theirs = first.p_values(second), first.intervals(second), second.means()
    differences = {}
    for name, a in first.means().items():
        b = theirs[name]
        differences[name] = Difference(a, b, None if a is None or b is None else a - b, p_values[name], intervals[name])
    return differences


def _seed_note(first: int, second: int) -> str:
    if first == second == 1:
        return (
            "Each side has one seed, so this compares two runs: another seed of either system may change the outcome."
        )
    if min(first, second) == 1:
        single, other = ("A", "B") if first == 1 else ("B", "A")
        return f"{single} has one seed. It is taken to vary as much as the {max(first, second)} seeds of {other} do."
    return f"The test includes the variation between the {first} seeds of A and between the {second} of B."


def _files(system: Path, results: Path, split: str) -> list[Path]:
    """A result's name goes before a folder of that name here, which is more often the saved model."""
    if not system.is_file() and (results / system).exists():
        system = results / system
    if system.is_dir():
        return list(seed_files(system, split).values())
    if not system.exists():
        hint = f"Results were looked for in {results}; a result's name needs its config."
        raise UserError("no such prediction file or result", system, hint=hint)
    predictions = system.with_suffix(".jsonl")
    return [predictions if system.suffix == ".json" and is_filed(predictions) else system]


def _shared_evaluation(
    filed: Sequence[Path], store: Store, asked: Mapping[str, str | None], folds: Sequence[int] | None, pilot: int | None
) -> Evaluation:
    """What all these results were scored on, narrowed to the folds and the pilot. It must be what was asked for."""
    by_signature = {}
    for path in filed:
        own = evaluation_behind(result_files.read_result(path.with_suffix(".json")), store, path)
        found = {"config": own.corpus.name, "task": own.task, "split": own.split}
        found["setting"] = "end-to-end" if own.end_to_end else "gold"
        for option, value in asked.items():
            if value and value != found[option]:
                raise UserError(f"the result's {option} is {found[option]}, not {value}", path)
        narrowed = evaluation_of(
            own.corpus, own.task, own.end_to_end, own.split, folds or own.folds, pilot or own.pilot
        )
        by_signature[narrowed.signature] = narrowed
    if len(by_signature) > 1:
        cause = f"only equal signatures can be compared, and these are {' and '.join(sorted(by_signature))}"
        raise UserError(cause, hint="Where only the folds or the pilot differ, --folds or --sample narrows both.")
    return narrowed


def _config_in(path: Path, fields: Mapping[str, str] | None, encoding: str | None) -> str:
    return read_predictions(path, (), fields, encoding)[0].id.partition("/")[0]
