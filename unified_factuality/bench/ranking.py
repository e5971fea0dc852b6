"""Rescores a results folder from its prediction files, and ranks the systems that share a signature."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from statistics import mean

from unified_factuality.bench import result_files
from unified_factuality.bench.evaluation import Evaluation
from unified_factuality.bench.resampling import SIGNIFICANCE, Statistics, statistics_of
from unified_factuality.bench.scoring import SUBMITTED, answers_in, evaluation_behind, scores_from
from unified_factuality.errors import UserError
from unified_factuality.schema.predictions import TaskName
from unified_factuality.schema.results import Result, Scores
from unified_factuality.store.reading import Store
from unified_factuality.tasks import TASKS
from unified_factuality.tasks.metrics import LOWER_IS_BETTER


@dataclass(frozen=True)
class Row:
    """A system's place on the board, by the task's primary metric.

    `places` are the best and the worst place that the tests leave open. `p_value` is that against the first row.
    `train_seconds` is the mean over seeds, with that of the saved models that the runs began from; where theirs was
    not recorded, `time_is_partial`. `unreadable` counts the answers of all seeds that could not be read.
    """

    rank: int
    name: str
    trained_on: tuple[str, ...]
    seeds: int
    train_seconds: float | None
    scores: Scores
    places: tuple[int, int]
    p_value: float | None
    time_is_partial: bool
    submitted: bool
    unreadable: int | None
    note: str | None


@dataclass(frozen=True)
class Table:
    config: str
    task: TaskName
    end_to_end: bool
    folds: tuple[int, ...] | None
    signature: str
    notes: tuple[str, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Systems:
    """The results that share a signature: each system's seeds, by their prediction file."""

    evaluation: Evaluation
    results: dict[str, dict[Path, Result]] = field(default_factory=lambda: defaultdict(dict))

    def statistics(self, name: str) -> Statistics:
        return statistics_of(self.evaluation, [answers_in(path, self.evaluation) for path in self.results[name]])


def systems_in(
    results: Path, store: Store, split: str = "test", samples: bool = False, configs: Collection[str] = ()
) -> tuple[dict[str, Systems], list[str]]:
    """The results by signature, and a line for each kind of result that cannot be ranked."""
    if not results.is_dir():
        raise UserError("there is no such results folder", results, hint="`uf-bench run` makes it; --results names it.")
    by_signature: dict[str, Systems] = {}
    skipped: dict[str, None] = {}
    for folder in sorted(results.glob("[!.]*/*/")):
        for path, result in result_files.results_in(folder).items():
            stored = store.configs.get(result.config)
            if result.split != split or (configs and result.config not in configs):
                continue
            if (result.sample or (stored and stored.sample and stored.digest == result.digest)) and not samples:
                skipped[f"{result.config}: results on invented samples are not results"] = None
            elif result.pilot is not None:
                skipped[f"{result.config}: {folder.name} is a pilot"] = None
            elif stored is None or stored.digest != result.digest:
                skipped[f"{result.config}: the store lacks the data (digest {result.digest}) to rescore on"] = None
            else:
                evaluation = evaluation_behind(result, store, path)
                by_signature.setdefault(evaluation.signature, Systems(evaluation)).results[folder.name][path] = result
    return by_signature, list(skipped)


def best_first(statistics: Mapping[str, Statistics], metric: str) -> list[str]:
    """The systems' names. Those for which the metric is undefined come last."""
    means = {name: each.means()[metric] for name, each in statistics.items()}
    sign = 1 if metric in LOWER_IS_BETTER else -1
    return sorted(means, key=lambda name: (means[name] is None, sign * round(means[name] or 0, 9)))


def ranks(count: int, differ: Collection[tuple[int, int]]) -> list[int]:
    """For systems in order, given the pairs that differ. A rank ends only where all above differ from all below."""
    found = [1]
    for position in range(1, count):
        is_cut = all((above, below) in differ for above in range(position) for below in range(position, count))
        found.append(position + 1 if is_cut else found[-1])
    return found


def table_of(systems: Systems) -> Table:
    evaluation = systems.evaluation
    primary = TASKS[evaluation.task].primary
    statistics = {name: systems.statistics(name) for name in systems.results}
    names = best_first(statistics, primary)
    p_values = {
        (above, below): statistics[names[above]].p_values(statistics[names[below]])[primary]
        for above, below in combinations(range(len(names)), 2)
    }
    differ = {pair for pair, p_value in p_values.items() if p_value is not None and p_value < SIGNIFICANCE}
    rows = []
    for position, (name, rank) in enumerate(zip(names, ranks(len(names), differ), strict=True)):
        seeds = list(systems.results[name].values())
        better = [above for above, below in differ if below == position]
        worse = [below for above, below in differ if above == position]
        unreadable = [result.unreadable for result in seeds if result.unreadable is not None]
        row = Row(
            rank=rank,
            name=name,
            trained_on=seeds[0].setup.trained_on,
            seeds=len(seeds),
            train_seconds=_train_seconds(seeds),
            scores=scores_from(evaluation, statistics[name]),
            places=(1 + len(better), len(names) - len(worse)),
            p_value=p_values.get((0, position)),
            time_is_partial=any(map(_lacks_earlier_time, seeds)),
            submitted=seeds[0].setup.model == SUBMITTED,
            unreadable=sum(unreadable) if unreadable else None,
            note=seeds[0].note,
        )
        rows.append(row)
    stored = evaluation.corpus.stored
    notes = [f"This data: {stored.caveat}."] if stored.caveat else []
    if stored.recipe.note and not stored.recipe.labels.classes:  # it says how the scale differs
        notes.append(stored.recipe.note)
    header = evaluation.corpus.name, evaluation.task, evaluation.end_to_end, evaluation.folds, evaluation.signature
    return Table(*header, tuple(notes), tuple(rows))


def _train_seconds(seeds: Sequence[Result]) -> float | None:
    times = [seed.train_seconds + (seed.earlier_seconds or 0) for seed in seeds if seed.train_seconds is not None]
    return mean(times) if times else None


def _lacks_earlier_time(result: Result) -> bool:
    """A run that began from a saved model has that folder's digest among its stamps."""
    return result.earlier_seconds is None and any(stamp.startswith("setting ") for stamp in result.setup.stamps)
