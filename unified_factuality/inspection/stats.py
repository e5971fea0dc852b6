"""`uf stats`: the papers' tables and figure, counted from the rows of the user's own store."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from unified_factuality.errors import UserError
from unified_factuality.inspection import plot as plotting
from unified_factuality.schema.labels import INFERENCES, LABELS
from unified_factuality.schema.records import Document, Mention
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


def stats(
    configs: str | Iterable[str] = (), data: Folder = None, *, plot: str | os.PathLike[str] | None = None
) -> dict[str, Statistics]:
    """Sizes, classes by level and inference labels of these configs, or of all. `plot` is a PNG, SVG or PDF to draw."""
    store = Store(data)
    if plot is not None:
        plotting.format_of(Path(plot))
    found = {config: _statistics(store, config) for config in chosen_configs(store, configs)}
    if plot is not None:
        _draw(found, store, Path(plot).expanduser())
    return found


def _statistics(store: Store, config: str) -> Statistics:
    stored, splits = store.info(config), store.splits(config)
    documents = [document for found in splits.values() for document in found]
    mentions = [mention for document in documents for mention in document.mentions]
    levels = {"mention": _scores(mentions), "document": _scores(documents)}
    notes = [f"This copy: {stored.caveat}."] if stored.caveat else []
    if not stored.recipe.labels.classes:
        notes.append(stored.recipe.note or "Its scores have no classes.")
    return Statistics(
        _size(documents),
        {split: _size(found) for split, found in splits.items()},
        {level: scores for level, scores in levels.items() if scores},
        _tally((mention.inference_label for mention in mentions), INFERENCES),
        notes,
    )


def _size(documents: Sequence[Document]) -> Size:
    lengths = [len(sentence.tokens) for document in documents for sentence in document.sentences]
    return Size(len(documents), len(lengths), sum(lengths) or None, sum(len(d.mentions) for d in documents))


def _tally(values: Iterable[str | None], names: Sequence[str]) -> dict[str, int] | None:
    counts = Counter(filter(None, values))
    return {name: counts[name] for name in names} if counts else None


def _scores(parts: Sequence[Document] | Sequence[Mention]) -> Scores | None:
    if not (scores := [part.score for part in parts if part.score is not None]):
        return None
    histogram = dict(zip(map(str, plotting.STEPS), plotting.histogram(scores), strict=True))
    return Scores(len(scores), fmean(scores), scores.count(3), _tally((p.label for p in parts), LABELS), histogram)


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
