"""`uf-bench compare`: is the difference between two systems more than chance?"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unified_factuality.bench import result_files
from unified_factuality.bench.evaluation import Evaluation, corpus_of, evaluation_of
from unified_factuality.bench.metrics import PRIMARY
from unified_factuality.bench.prediction_files import read_predictions
from unified_factuality.bench.scoring import answers_in, chosen_evaluation, sample_of
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.schema.results import Result
from unified_factuality.store.reading import Folder, Store


@dataclass(frozen=True)
class Difference:
    a: float | None
    b: float | None
    difference: float | None
    p_value: float | None


@dataclass(frozen=True)
class Comparison:
    """`p_value` is that of the `primary` metric."""

    signature: str
    primary: str
    p_value: float | None
    metrics: dict[str, Difference]
    caveat: str | None


def evaluation_behind(result: Result, store: Store, path: Path) -> Evaluation:
    """What a result was scored on, if the store still holds that data."""
    corpus = corpus_of(store, result.config)
    if corpus.stored.digest != result.digest:
        raise UserError(f"it was made on other data than the store's {result.config}", path)
    return evaluation_of(corpus, result.setup.task, result.setup.end_to_end, result.split, result.folds)


def compare(
    a: PathLike,
    b: PathLike,
    config: str | None = None,
    *,
    split: str | None = None,
    folds: Sequence[int] | None = None,
    task: str | None = None,
    end_to_end: bool = False,
    data: Folder = None,
    results: PathLike = result_files.DEFAULT,
) -> Comparison:
    """A paired test. Each system is a prediction file, a result's folder (all its seeds), or a result's name."""
    store = Store(data)
    systems = [_files(Path(system), Path(results) / (config or ""), split or "test") for system in (a, b)]
    recorded = {path: result for files in systems for path, result in files.items() if result}
    behind = [evaluation_behind(result, store, path) for path, result in recorded.items()]
    if len(signatures := {evaluation.signature for evaluation in behind}) > 1 and not folds:
        raise UserError(f"only equal signatures can be compared, and these are {' and '.join(sorted(signatures))}")
    if behind and not folds:
        evaluation = behind[0]
    elif behind:
        evaluation = evaluation_of(behind[0].corpus, behind[0].task, behind[0].end_to_end, behind[0].split, folds)
    else:
        evaluation = chosen_evaluation(store, config or _config_in(Path(a)), task, end_to_end, split, folds)
    first, second = (
        sample_of(evaluation, [answers_in(path, evaluation, bool(split or folds)) for path in files])
        for files in systems
    )
    means, p_values = (first.means(), second.means()), first.p_values(second)
    metrics = {}
    for name, p_value in p_values.items():
        ours, theirs = means[0][name], means[1][name]
        gap = None if ours is None or theirs is None else ours - theirs
        metrics[name] = Difference(ours, theirs, gap, None if gap is None else p_value)
    primary = PRIMARY[evaluation.task]
    return Comparison(evaluation.signature, primary, metrics[primary].p_value, metrics, evaluation.corpus.stored.caveat)


def _files(system: Path, results: Path, split: str) -> dict[Path, Result | None]:
    path = next((path for path in (system, results / system) if path.exists()), None)
    if path is None:
        raise UserError("no such prediction file or result", system)
    if path.is_dir():
        if found := {file: r for file, r in result_files.results_in(path).items() if r.split == split}:
            return dict(found)
        raise UserError(f"the folder has no result on {split}", path)
    record = path.with_suffix(".json")
    if path.name.startswith("seed-") and record.is_file():
        return {path.with_suffix(".jsonl"): result_files.read_result(record)}
    return {path: None}


def _config_in(path: Path) -> str:
    for prediction in read_predictions(path):
        return prediction.id.partition("/")[0]
    raise UserError("the file holds no predictions", path)
