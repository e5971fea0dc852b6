"""Rescores a results folder from its prediction files, and ranks the systems that share a signature."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from unified_factuality.bench import result_files
from unified_factuality.bench.comparison import evaluation_behind
from unified_factuality.bench.evaluation import Evaluation
from unified_factuality.bench.metrics import LOWER_IS_BETTER, PRIMARY
from unified_factuality.bench.resampling import Sample
from unified_factuality.bench.scoring import answers_in, sample_of, scores_of
from unified_factuality.errors import UserError
from unified_factuality.schema.predictions import TASKS, Task
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.results import Result, Scores
from unified_factuality.store.reading import Store

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Row:
    """Systems share a rank while a paired test cannot tell them from the first of that rank."""

    rank: int
    name: str
    trained_on: tuple[str, ...]
    seeds: int
    train_seconds: float | None
    scores: Scores


@dataclass(frozen=True)
class Table:
    config: str
    task: Task
    end_to_end: bool
    folds: tuple[int, ...] | None
    signature: str
    notes: tuple[str, ...]
    rows: tuple[Row, ...]


def ranked(results: Path, store: Store, samples: bool) -> tuple[list[Table], list[str]]:
    """The tables of test results, and a line for each config whose results the store cannot rescore."""
    if not results.is_dir():
        raise UserError("there is no such results folder", results, hint="`uf-bench run` makes it; --results names it.")
    groups: defaultdict[str, defaultdict[str, dict[Path, Result]]] = defaultdict(lambda: defaultdict(dict))
    evaluations: dict[str, Evaluation] = {}
    skipped: dict[str, None] = {}
    for folder in sorted(results.glob("[!.]*/*/")):
        for path, result in result_files.results_in(folder).items():
            stored = store.configs.get(result.config)
            if result.split != "test":
                continue
            if (result.sample or (stored and stored.sample and stored.digest == result.digest)) and not samples:
                skipped[f"{result.config}: results on invented samples are not results"] = None
            elif stored is None or stored.digest != result.digest:
                skipped[f"{result.config}: the store lacks the data (digest {result.digest}) to rescore on"] = None
            else:
                evaluation = evaluation_behind(result, store, path)
                evaluations.setdefault(evaluation.signature, evaluation)
                groups[evaluation.signature][folder.name][path] = result
    tables = [_table(evaluations[signature], systems) for signature, systems in groups.items()]
    return sorted(tables, key=lambda table: (TASKS.index(table.task), table.config, table.signature)), list(skipped)


def _table(evaluation: Evaluation, systems: dict[str, dict[Path, Result]]) -> Table:
    primary = PRIMARY[evaluation.task]
    samples = {
        name: sample_of(evaluation, [answers_in(p, evaluation) for p in files]) for name, files in systems.items()
    }
    scores = {name: scores_of(evaluation, sample) for name, sample in samples.items()}
    sign = 1 if primary in LOWER_IS_BETTER else -1
    rows: list[Row] = []
    leader: Sample | None = None
    for position, name in enumerate(sorted(systems, key=lambda n: sign * (scores[n].metrics[primary] or 0)), 1):
        tied = leader is not None and (leader.p_values(samples[name])[primary] or 1) >= SIGNIFICANCE
        leader = leader if tied else samples[name]
        seeds = list(systems[name].values())
        times = [result.train_seconds for result in seeds if result.train_seconds is not None]
        rank = rows[-1].rank if tied else position
        rows.append(
            Row(rank, name, seeds[0].setup.trained_on, len(seeds), mean(times) if times else None, scores[name])
        )
    corpus = evaluation.corpus
    mixed = {corpus.name, *(name for row in rows for name in row.trained_on)}
    apart = [name for name in sorted(mixed & known_configs().keys()) if not known_configs()[name].labels.classes]
    notes = [f"This data: {corpus.stored.caveat}."] * bool(corpus.stored.caveat)
    notes += [f"{name}: {known_configs()[name].note}" for name in apart if evaluation.task == "mention"]
    header = corpus.name, evaluation.task, evaluation.end_to_end, evaluation.folds, evaluation.signature
    return Table(*header, tuple(notes), tuple(rows))
