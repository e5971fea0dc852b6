"""`uf stats`: the papers' tables and figure, counted from the rows of the user's own store."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from unified_factuality.errors import UserError
from unified_factuality.inspection import plot as plotting
from unified_factuality.inspection.agreement import Agreement, agreement, ratings_of
from unified_factuality.paths import PathLike
from unified_factuality.schema.labels import INFERENCES, LABELS, label_of
from unified_factuality.store.reading import Folder, Store, chosen_configs


@dataclass(frozen=True)
class Size:
    """`tokens` is None where the corpus is not tokenised."""

    documents: int
    sentences: int
    tokens: int | None
    mentions: int


@dataclass(frozen=True)
class Scores:
    """Of one level. `classes` is None for a corpus without; `histogram` counts by the nearest half."""

    count: int
    mean: float
    at_plus_3: int
    classes: dict[str, int] | None
    histogram: dict[str, int]


@dataclass(frozen=True)
class Statistics:
    """`levels` has `mention` and `document`, where the corpus scores them. `notes` says what to mind in comparing."""

    size: Size
    splits: dict[str, Size]
    levels: dict[str, Scores]
    inference_labels: dict[str, int] | None
    notes: list[str]
    agreement: Agreement | None = None


def stats(
    configs: str | Iterable[str] = (), data: Folder = None, *, plot: PathLike | None = None
) -> dict[str, Statistics]:
    """Sizes, classes, inference labels and agreement of these configs, or of all. `plot` is a PNG, SVG or PDF."""
    store = Store(data)
    if plot is not None:
        plotting.format_of(Path(plot))
    found = {config: _statistics(store, config) for config in chosen_configs(store, configs)}
    if plot is not None:
        _draw(found, store, Path(plot).expanduser())
    return found


def _statistics(store: Store, config: str) -> Statistics:
    stored = store.info(config)
    sizes = {split: Counter[str]() for split in stored.shards}
    scores: dict[str, list[float]] = {"mention": [], "document": []}
    inferences: Counter[str | None] = Counter()
    ratings = []
    for split, size in sizes.items():
        for document in store.stream(config, split):
            tokens = sum(len(sentence.tokens) for sentence in document.sentences)
            size.update(documents=1, sentences=len(document.sentences), tokens=tokens, mentions=len(document.mentions))
            if document.score is not None:
                scores["document"].append(document.score)
            for mention in document.mentions:
                scores["mention"].append(mention.score or 0.0)
                inferences[mention.inference_label] += 1
                ratings.append(ratings_of(mention))
    notes = [f"This copy: {stored.caveat}."] if stored.caveat else []
    if not stored.recipe.labels.classes:
        notes.append(stored.recipe.note or "Its scores have no classes.")
    return Statistics(
        _size(sum(sizes.values(), Counter())),
        {split: _size(size) for split, size in sizes.items()},
        {level: _scores(found, stored.recipe.labels.classes) for level, found in scores.items() if found},
        {name: inferences[name] for name in INFERENCES} if any(inferences) else None,
        notes,
        agreement(ratings, scores["mention"]),
    )


def _size(counts: Counter[str]) -> Size:
    return Size(counts["documents"], counts["sentences"], counts["tokens"] or None, counts["mentions"])


def _scores(scores: Sequence[float], has_classes: bool) -> Scores:
    histogram = dict(zip(map(str, plotting.STEPS), plotting.histogram(scores), strict=True))
    counts = Counter(map(label_of, scores))
    classes = {str(label): counts[label] for label in LABELS} if has_classes else None
    return Scores(len(scores), fmean(scores), scores.count(3), classes, histogram)


def _draw(found: dict[str, Statistics], store: Store, path: Path) -> None:
    panels, footnotes = [], []
    for config, statistics in found.items():
        stored = store.info(config)
        for level, scores in list(statistics.levels.items())[:1]:
            state = ", invented sample" if stored.sample else ", not as published" if stored.caveat else ""
            title = config if stored.recipe.labels.classes else f"{config} *"
            panels.append(plotting.Panel(title, f"{scores.count:,} {level}s{state}", list(scores.histogram.values())))
            if not stored.recipe.labels.classes:
                footnotes.append(f"* {config}: {statistics.notes[-1]}")
    if not panels:
        raise UserError(f"there are no scores to plot in {', '.join(found)}")
    plotting.draw(panels, footnotes, path)
