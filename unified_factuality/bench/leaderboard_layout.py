"""What the leaderboard says: its parts, tables and cells, for Markdown and HTML alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from unified_factuality.bench.published import Published, published
from unified_factuality.bench.ranking import Row, Table
from unified_factuality.bench.resampling import SIGNIFICANCE
from unified_factuality.bench.scoring import FLAWLESS, NO_INTERVAL, NOT_STATED
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import FOLDS, Mention
from unified_factuality.tasks import TASKS
from unified_factuality.tasks.metrics import HEADLINES, LOWER_IS_BETTER

_BASELINE = "all-factual"
_SUBMITTED = "submitted; not checked for shared text"
_HOW_TO_READ = {
    "Scores.": "Every measured figure is rescored from a prediction file, on test data, and is the mean over seeds. "
    "MAE is the mean absolute error on the scale from -3 to +3, and r is Pearson's correlation. MAE by class weighs "
    "each gold class alike. F1 runs from 0 to 1. A dash is an undefined value, such as the r of a constant.",
    "Intervals.": "Brackets hold 95% intervals from resampling documents and seeds. With one seed they leave out the "
    "variation between training runs. None is shown where it would miss too often, as for a metric that rests on a "
    "rare class; the reason stands under the table.",
    "Ranks.": "Every pair of systems is tested on the first metric, at the 5% level. A rank ends only where all "
    "systems above differ from all below, so two that cannot be told apart always share one (=), as may two that "
    "can. Within a shared rank, the range gives the places that the tests leave open. p is that of the test against "
    "the first row, uncorrected.",
    "Training.": "Wall time per seed, over all folds, on the submitter's hardware, with that of the saved models that "
    "a run began from. A > marks a row where theirs was not recorded.",
    "Shared text.": "A run leaves out training sentences that occur in the evaluated data. For a submitted row, we "
    "have only its predictions and its submitter's word on what it was trained on.",
}


@dataclass(frozen=True)
class Cell:
    """`value` sorts it. `notes` are the numbers of notes on systems, and `link` is the anchor of a table."""

    text: str
    value: float | None = None
    aside: str = ""
    notes: tuple[int, ...] = ()
    link: str = ""


@dataclass(frozen=True)
class Column:
    """The column that `names_rows` stays in view on a narrow screen."""

    title: str
    better: Literal["lower", "higher"] | None = None
    names_rows: bool = False


@dataclass(frozen=True)
class Grid:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    introduction: str = ""
    notes: Sequence[str] = ()
    anchor: str = ""
    signature: str = ""
    published: Sequence["Grid"] = ()


@dataclass(frozen=True)
class Paragraph:
    label: str
    text: str
    anchor: str = ""


@dataclass(frozen=True)
class Part:
    title: str
    paragraphs: Sequence[Paragraph] = ()
    grids: Sequence[Grid] = ()


def layout(tables: Sequence[Table], skipped: Sequence[str]) -> list[Part]:
    texts = dict.fromkeys(note for table in tables for row in table.rows for note in _notes_on(row))
    numbers = {text: number for number, text in enumerate(texts, 1)}
    how_to_read = [Paragraph(label, text) for label, text in _HOW_TO_READ.items()]
    parts = [
        Part("Best systems", grids=[_summary(tables, numbers)] if tables else []),
        Part("Measured", grids=[*(_measured(table, numbers) for table in tables), *_across_corpora(tables, numbers)]),
        Part("Notes on systems", [Paragraph(f"Note {n}.", text, f"note-{n}") for text, n in numbers.items()]),
        Part("How to read the tables", [*how_to_read, *(Paragraph("Not shown:", f"{line}.") for line in skipped)]),
        Part("Reported by papers, not rerun", grids=list(_only_published(tables))),
    ]
    return [part for part in parts if part.paragraphs or part.grids]


def figure(value: float | None) -> str:
    """Rounded twice, so that a machine's last bits do not decide a value that ends in 5."""
    return "–" if value is None else f"{round(value, 9):.3f}"


def metric_title(metric: str) -> str:
    return HEADLINES.get(metric) or metric.replace("f1_", "F1 ")


def _metric_column(metric: str, prefix: str = "") -> Column:
    return Column(prefix + metric_title(metric), "lower" if metric in LOWER_IS_BETTER else "higher")


def _notes_on(row: Row) -> list[str]:
    notes = [FLAWLESS] if FLAWLESS in row.scores.notes else []
    return [*notes, row.note] if row.note else notes


def _system(row: Row, numbers: Mapping[str, int]) -> Cell:
    notes = tuple(numbers[text] for text in _notes_on(row))
    return Cell(row.name, aside=_SUBMITTED if row.submitted else "", notes=notes)


def _metric(row: Row, name: str) -> Cell:
    value, interval = row.scores.metrics[name], row.scores.intervals[name]
    return Cell(figure(value), value, f"[{figure(interval[0])}, {figure(interval[1])}]" if interval else "")


def _is_whole(table: Table) -> bool:
    return table.folds is None or len(table.folds) == FOLDS


def _task_title(table: Table) -> str:
    words = [f"{table.task} task"]
    if table.end_to_end and Mention in TASKS[table.task].given:
        words.append("end to end")
    if not _is_whole(table):
        words.append(f"fold {', '.join(map(str, table.folds or ()))}")
    return ", ".join(words)


def _anchor(table: Table) -> str:
    return "-".join(f"{table.config} {_task_title(table)}".replace(",", "").split())


def _summary(tables: Sequence[Table], numbers: Mapping[str, int]) -> Grid:
    rows = []
    for table in tables:
        primary, best = TASKS[table.task].primary, table.rows[0]
        metric = _metric_column(primary)
        tied = [row for row in table.rows[1:] if row.p_value is not None and row.p_value >= SIGNIFICANCE]
        baseline = next((row.scores.metrics[primary] for row in table.rows if row.name == _BASELINE), None)
        row = [
            Cell(table.config, aside=_task_title(table), link=_anchor(table)),
            _system(best, numbers),
            _metric(best, primary),
            Cell(metric.title, aside=f"{metric.better} is better"),
            Cell("" if baseline is None else figure(baseline), baseline),
            Cell(f"{len(tied)} of {len(table.rows) - 1}", len(tied)),
        ]
        rows.append(row)
    columns = [Column("corpus", names_rows=True), *map(Column, ("best system", "score", "metric"))]
    columns += [Column(f"score of {_BASELINE}"), Column("others not told apart from it")]
    introduction = (
        f"Scores of different corpora cannot be compared. {_BASELINE} always answers that the event happened."
    )
    return Grid("", columns, rows, introduction)


def _measured(table: Table, numbers: Mapping[str, int]) -> Grid:
    first, task = table.rows[0].scores, TASKS[table.task]
    metrics = [name for name in first.metrics if name in HEADLINES]
    if task.primary == "macro_f1":
        metrics += [name for name in first.metrics if name not in HEADLINES]
    columns = {
        Column("rank"): [_rank(row, table) for row in table.rows],
        Column("system", names_rows=True): [_system(row, numbers) for row in table.rows],
    }
    for name in metrics:
        columns[_metric_column(name)] = [_metric(row, name) for row in table.rows]
        if name == task.primary:
            columns[Column("p against first")] = [_p_value(row.p_value) for row in table.rows]
    if table.folds:
        for name in metrics[:2]:
            pooled = [(row.scores.pooled or {})[name] for row in table.rows]
            columns[_metric_column(name, "pooled ")] = [Cell(figure(value), value) for value in pooled]
    if any(row.unreadable is not None for row in table.rows):
        columns[Column("unreadable answers")] = [_unreadable(row) for row in table.rows]
    columns[Column("trained on")] = [_trained_on(row.trained_on) for row in table.rows]
    columns[Column("seeds")] = [Cell(str(row.seeds), row.seeds) for row in table.rows]
    columns[Column("training")] = [_duration(row) for row in table.rows]

    size = f"{first.documents:,} documents."
    if task.unit == "mention":
        size = f"{first.items:,} mentions in {size}"
    if table.folds and len(table.folds) > 1:
        size += f" A score is the mean of {len(table.folds)} folds; a pooled one takes all their documents at once."
    without_interval = tuple(f"{NO_INTERVAL} {name}" for name in metrics)
    return Grid(
        title=f"{table.config}: {_task_title(table)}",
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        introduction=size,
        notes=[*table.notes, *(note for note in first.notes if note.startswith(without_interval))],
        anchor=_anchor(table),
        signature=table.signature,
        published=list(_published_beside(table)),
    )


def _rank(row: Row, table: Table) -> Cell:
    if sum(other.rank == row.rank for other in table.rows) == 1:
        return Cell(str(row.rank), row.rank)
    best, worst = row.places
    return Cell(f"{row.rank}=", row.rank, f"{best} to {worst}" if best < worst else str(best))


def _p_value(p_value: float | None) -> Cell:
    if p_value is None:
        return Cell("")
    return Cell("< 0.001" if p_value < 0.001 else figure(p_value), p_value)


def _unreadable(row: Row) -> Cell:
    if row.unreadable is None:
        return Cell("")
    answers = row.scores.items * row.seeds
    return Cell(f"{row.unreadable:,} of {answers:,}", row.unreadable / answers)


def _duration(row: Row) -> Cell:
    if (seconds := row.train_seconds) is None:
        return Cell("–")
    if seconds >= 36000:
        text = f"{seconds / 3600:.0f} h"
    elif seconds >= 120:
        text = f"{seconds / 60:.0f} min"
    else:
        text = f"{seconds:.0f} s"
    if row.time_is_partial:
        return Cell(f"> {text}", seconds)
    return Cell(text if seconds >= 1 else "< 1 s", seconds)


def _across_corpora(tables: Sequence[Table], numbers: Mapping[str, int]) -> Iterator[Grid]:
    """A row for each system and training data that was also tested on a corpus that it was not trained on."""
    cells: defaultdict[tuple[Cell, tuple[str, ...]], dict[str, Cell]] = defaultdict(dict)
    for table in filter(_is_whole, tables):
        for row in table.rows:
            if "mae" in row.scores.metrics and NOT_STATED not in row.trained_on:
                name = "+".join(part for part in row.name.split("+") if not part.startswith("train-on="))
                mae, pearson = row.scores.metrics["mae"], row.scores.metrics["pearson"]
                aside = "in domain" if table.config in row.trained_on else ""
                cell = Cell(f"{figure(mae)} / {figure(pearson)}", mae, aside)
                cells[replace(_system(row, numbers), text=name), row.trained_on][table.config] = cell
    crossing = [(system, sources) for (system, sources), tested in cells.items() if tested.keys() - set(sources)]
    if not crossing:
        return
    configs = sorted({config for key in crossing for config in cells[key]})
    rows = [
        [system, _trained_on(sources), *(cells[system, sources].get(config, Cell("")) for config in configs)]
        for system, sources in sorted(crossing, key=lambda key: (key[0].text, key[1]))
    ]
    introduction = (
        "Each cell is MAE (lower is better) / r (higher is better). It is in domain where the system was trained on "
        "that corpus, and perhaps tuned on it last. A blank cell was not run, or was refused because the model had "
        "seen test text or does not read the language."
    )
    named = {*configs, *(config for _, sources in crossing for config in sources)}
    recipes = {name: recipe for name, recipe in known_configs().items() if name in named}
    notes = [f"{name}: {recipe.note}" for name, recipe in recipes.items() if not recipe.labels.classes]
    columns = [Column("system", names_rows=True), Column("trained on"), *map(Column, configs)]
    yield Grid("Across corpora", columns, rows, introduction, notes, "across-corpora")


def _trained_on(configs: Sequence[str]) -> Cell:
    return Cell(", ".join(configs) or "nothing")


def _published_grid(source: Published, headings: Sequence[Column], rows: Sequence[Sequence[str]]) -> Grid:
    lower = [HEADLINES[metric] for metric in LOWER_IS_BETTER]
    columns = [*headings, *(Column(title, "lower" if title in lower else "higher") for title in source.columns)]
    cells = [[*map(Cell, row[: len(headings)]), *(Cell(x, float(x)) for x in row[len(headings) :])] for row in rows]
    title = f"{source.kind.capitalize()}, not ranked: {source.title}"
    return Grid(title, columns, cells, notes=[source.note] if source.note else [])


def _published_beside(table: Table) -> Iterator[Grid]:
    for source in published().values():
        if _is_whole(table) and (rows := source.rows_for(table.config, table.task, table.end_to_end)):
            yield _published_grid(source, [Column("system", names_rows=True)], rows)


def _only_published(tables: Sequence[Table]) -> Iterator[Grid]:
    """The published scores that have no table of ours to stand beside."""
    measured = {(table.config, table.task, table.end_to_end) for table in tables if _is_whole(table)}
    for source in published().values():
        if rows := [row for row in source.rows if (row[0], source.task, source.end_to_end) not in measured]:
            yield _published_grid(source, [Column("config"), Column("system", names_rows=True)], rows)
