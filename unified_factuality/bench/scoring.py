"""`uf-bench score`: the scores of a prediction file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import asdict

from unified_factuality import progress
from unified_factuality.bench import result_files
from unified_factuality.bench.evaluation import Evaluation, corpus_of, evaluation_of, ids_of
from unified_factuality.bench.metrics import Metrics
from unified_factuality.bench.prediction_files import Source, matched, place_of, read_predictions
from unified_factuality.bench.resampling import Sample
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.results import Result, Scores, Setup
from unified_factuality.store.reading import Folder, Store

Answers = Mapping[str, Prediction]
NOT_STATED = "not stated"


def sample_of(evaluation: Evaluation, seeds: Sequence[Answers]) -> Sample:
    scored = () if evaluation.task == "inference" else evaluation.corpus.stored.recipe.labels.scored
    metrics = Metrics(evaluation.task, evaluation.classes, scored)
    statistics = np.stack([metrics.statistics(evaluation.documents, answers) for answers in seeds])
    return Sample(metrics, statistics, [len(part) for part in evaluation.parts])


def scores_of(evaluation: Evaluation, sample: Sample) -> Scores:
    """Over several seeds: the mean of the metrics, and the sum of the confusion matrices."""
    names = evaluation.classes
    counts = sample.metrics.confusion(sample.statistics.sum((0, 1))).astype(int).tolist()
    means = sample.means()
    return Scores(
        signature=evaluation.signature,
        items=sum(len(ids_of(document, evaluation.task)) for document in evaluation.documents),
        documents=len(evaluation.documents),
        metrics=means,
        intervals={name: None if means[name] is None else found for name, found in sample.intervals().items()},
        pooled=None if evaluation.folds is None else sample.pooled(),
        confusion={gold: dict(zip(names, row, strict=True)) for gold, row in zip(names, counts, strict=True)} or None,
        caveat=evaluation.corpus.stored.caveat,
    )


def result_of(evaluation: Evaluation, answers: Answers, name: str, seed: int, setup: Setup, **rest: Any) -> Result:
    corpus = evaluation.corpus
    return Result(
        **asdict(scores_of(evaluation, sample_of(evaluation, [answers]))),
        config=corpus.name,
        name=name,
        seed=seed,
        split=evaluation.split,
        folds=evaluation.folds,
        digest=corpus.stored.digest,
        setup=setup,
        **rest,
    )


def answers_in(
    source: Source,
    evaluation: Evaluation,
    other_folds: bool = False,
    fields: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Answers:
    """With `other_folds`, the file may also answer for folds that are not evaluated."""
    corpus, task = evaluation.corpus, evaluation.task
    in_order = [d for fold in evaluation.folds or [None] for d in corpus.split(evaluation.split, fold)]
    predictions = read_predictions(source, in_order, fields, encoding)
    if other_folds and corpus.has_folds:
        evaluated = {document.id for document in evaluation.documents}
        others = {item for d in corpus.documents if d.id not in evaluated for item in ids_of(d, task)}
        if count := sum(prediction.id in others for prediction in predictions):
            progress.say(f"{count:,} predictions are for other folds, and are not scored.")
        predictions = [prediction for prediction in predictions if prediction.id not in others]
    try:
        return matched(predictions, evaluation.documents, task, place_of(source))
    except UserError as error:
        error.hint = f"This scores {evaluation.signature}. --split, --folds and --task choose otherwise."
        raise


def chosen_evaluation(
    store: Store, config: str, task: str | None, end_to_end: bool, split: str | None, folds: Sequence[int] | None
) -> Evaluation:
    """For a corpus with folds, all ten by default; a split named alone is the stored one, as `load_dataset` gives."""
    corpus = corpus_of(store, config)
    return evaluation_of(
        corpus, task, end_to_end, split or "test", folds or ([0] if split and corpus.has_folds else None)
    )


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
    data: Folder = None,
    name: str | None = None,
    trained_on: Sequence[str] = (),
    seed: int = 0,
    results: PathLike = result_files.DEFAULT,
) -> Scores:
    """Scores JSON Lines, CSV, TSV or CoNLL. With `name`, also files the predictions for the leaderboard."""
    evaluation = chosen_evaluation(Store(data), config, task, end_to_end, split, folds)
    answers = answers_in(predictions, evaluation, bool(split or folds), fields, encoding)
    if name is None:
        return scores_of(evaluation, sample_of(evaluation, [answers]))
    if seed < 0:
        raise UserError("a seed cannot be negative")
    stamps = {config: evaluation.corpus.stored.digest}
    setup = Setup("submitted", {}, evaluation.task, evaluation.end_to_end, tuple(trained_on or [NOT_STATED]), stamps)
    folder = Path(results) / config / result_files.checked_name(name)
    earlier = result_files.predictions_path(folder, seed, evaluation.split)
    if earlier.exists() and earlier.read_bytes() != result_files.encode_lines(answers.values()):
        raise UserError("this name and seed have other predictions", earlier, hint="Choose another --name or --seed.")
    result = result_of(evaluation, answers, name, seed, setup, sample=evaluation.corpus.stored.sample)
    result_files.write_result(folder, result, answers.values())
    return result
