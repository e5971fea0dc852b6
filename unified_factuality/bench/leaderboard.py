"""`uf-bench leaderboard`: the rankings as Markdown and as one self-contained page."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from unified_factuality import atomic
from unified_factuality.bench import result_files
from unified_factuality.bench.metrics import HEADLINES
from unified_factuality.bench.published import Published, published
from unified_factuality.bench.ranking import Row, Table, ranked
from unified_factuality.bench.scoring import NOT_STATED
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.schema.records import FOLDS
from unified_factuality.store import card
from unified_factuality.store.reading import Folder, Store

_MARK = "<!-- Written by uf-bench leaderboard -->"
_METHOD = (
    "Every figure is rescored from a prediction file, on test data. Brackets hold 95% intervals from resampling "
    "documents. Systems share a rank (=) where a paired permutation test on the first metric cannot tell them from "
    "the best of that rank at the 5% level. Several seeds are averaged. Training time is wall time per seed, over "
    "all folds, on the submitter's hardware, without that of a saved model that the run starts from. A dash is an "
    "undefined value."
)
_INVENTED = "These tables are made from invented samples. They show the page's layout, and are not results."


@dataclass(frozen=True)
class Leaderboard:
    """`skipped` says which results are not shown, and why."""

    tables: list[Table]
    skipped: list[str]
    markdown: Path
    html: Path


@dataclass(frozen=True)
class _Cell:
    text: str
    value: float | None = None
    aside: str = ""


@dataclass(frozen=True)
class _Section:
    title: str
    notes: list[str]
    header: list[str]
    rows: list[list[_Cell]]
    signature: str = ""


def leaderboard(
    results: PathLike = result_files.DEFAULT,
    output: PathLike | None = None,
    *,
    data: Folder = None,
    samples: bool = False,
) -> Leaderboard:
    """Writes leaderboard.md and leaderboard.html into `output`, by default the results folder.

    `samples` lets results on invented data in, under a banner, for `uf demo`.
    """
    tables, skipped = ranked(Path(results), Store(data), samples)
    parts = {
        "Measured": [*map(_measured, tables), *_across_corpora(tables)],
        "Reported by papers, not rerun": [_reported(table) for table in published().values()],
    }
    paragraphs = [_INVENTED] * samples + [_METHOD] + [f"Not shown: {line}." for line in skipped]
    files = {".md": "\n".join(_markdown(paragraphs, parts)), ".html": _html(paragraphs, parts, samples)}
    paths = {suffix: Path(output or results) / f"leaderboard{suffix}" for suffix in files}
    for path in paths.values():
        if path.exists() and _MARK.encode() not in path.read_bytes():
            raise UserError("we did not write this file, so it stays", path, hint="Choose another folder with -o.")
    for suffix, text in files.items():
        atomic.write_bytes(paths[suffix], f"{text}\n{_MARK}\n".encode())
    return Leaderboard(tables, skipped, paths[".md"], paths[".html"])


def _figure(value: float | None) -> str:
    """Rounded twice, so that a machine's last bits do not decide a value that ends in 5."""
    return "–" if value is None else f"{round(value, 9):.3f}"


def _metric(row: Row, name: str) -> _Cell:
    value, interval = row.scores.metrics[name], row.scores.intervals[name]
    return _Cell(_figure(value), value, f"[{_figure(interval[0])}, {_figure(interval[1])}]" if interval else "")


def _duration(seconds: float | None) -> _Cell:
    if seconds is None:
        return _Cell("–")
    size, unit = (3600, "h") if seconds >= 36000 else (60, "min") if seconds >= 120 else (1, "s")
    return _Cell(f"{seconds / size:.0f} {unit}" if seconds >= 1 else "< 1 s", seconds)


def _measured(table: Table) -> _Section:
    first = table.rows[0].scores
    metrics = [name for name in first.metrics if name in HEADLINES]
    metrics += [name for name in first.metrics if name not in HEADLINES and table.task != "mention"]
    pooled = metrics[:2] if table.folds else []
    ranks = [row.rank for row in table.rows]
    rows = [
        [
            _Cell(f"{row.rank}{'=' * (ranks.count(row.rank) > 1)}", row.rank),
            _Cell(row.name),
            *(_metric(row, name) for name in metrics),
            *(_Cell(_figure(value), value) for value in ((row.scores.pooled or {})[name] for name in pooled)),
            _Cell(", ".join(row.trained_on)),
            _Cell(str(row.seeds), row.seeds),
            _duration(row.train_seconds),
        ]
        for row in table.rows
    ]
    titles = [HEADLINES.get(name, name.replace("f1_", "F1 ")) for name in metrics]
    header = ["rank", "system", *titles, *(f"pooled {HEADLINES[n]}" for n in pooled), "trained on", "seeds", "training"]
    folds = "" if not table.folds else f"fold {', '.join(map(str, table.folds))}"
    folds = f"mean of {FOLDS} folds" if len(table.folds or ()) == FOLDS else folds
    setting = "end to end" * (table.end_to_end and table.task == "document")
    title = f"{table.config}: " + ", ".join(filter(None, (f"{table.task} task", setting, folds)))
    size = (
        f"{first.items:,} mentions in " * (table.task in ("mention", "inference")) + f"{first.documents:,} documents."
    )
    return _Section(title, [size, *table.notes], header, rows, table.signature)


def _across_corpora(tables: list[Table]) -> Iterator[_Section]:
    """For each system that was also trained on other corpora: what it was trained on, against where it was tested."""
    whole = [table for table in tables if table.task == "mention" and len(table.folds or range(FOLDS)) == FOLDS]
    grid: dict[tuple[str, str], dict[str, _Cell]] = {}
    for table in whole:
        for row in table.rows:
            mae, pearson = row.scores.metrics["mae"], row.scores.metrics["pearson"]
            system = "+".join(part for part in row.name.split("+") if not part.startswith("train-on="))
            cell = _Cell(f"{_figure(mae)} / {_figure(pearson)}", mae)
            grid.setdefault((system, ", ".join(row.trained_on)), {})[table.config] = cell
    crossing = sorted(key for key, cells in grid.items() if cells.keys() != {key[1]} and key[1] != NOT_STATED)
    configs = [table.config for table in whole]
    rows = [[*map(_Cell, key), *(grid[key].get(config, _Cell("")) for config in configs)] for key in crossing]
    notes = [
        "MAE / r. Training sentences that occur in the evaluated data are left out. Where a row was trained on a "
        "column's corpus, that cell's model may have been tuned on it last."
    ]
    if rows:
        notes += dict.fromkeys(note for table in whole for note in table.notes)
        yield _Section("Across corpora", notes, ["system", "trained on", *configs], rows)


def _reported(table: Published) -> _Section:
    rows = [[*map(_Cell, row[:2]), *(_Cell(figure, float(figure)) for figure in row[2:])] for row in table.rows]
    return _Section(table.title, [table.note] * bool(table.note), ["config", "system", *table.columns], rows)


def _markdown(paragraphs: list[str], parts: dict[str, list[_Section]]) -> Iterator[str]:
    yield "# Leaderboard\n"
    yield from (f"{card.escaped(paragraph)}\n" for paragraph in paragraphs)
    for part, sections in parts.items():
        yield f"## {part}\n"
        for section in sections:
            yield f"### {card.escaped(section.title)}\n"
            yield from (f"{card.escaped(note)}\n" for note in section.notes)
            yield card.table(section.header, ([f"{cell.text} {cell.aside}" for cell in row] for row in section.rows))
            yield from [f"Signature: `{section.signature}`\n"] * bool(section.signature)


def _html(paragraphs: list[str], parts: dict[str, list[_Section]], samples: bool) -> str:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("leaderboard.html").read_text("utf-8"))
    return template.render(paragraphs=paragraphs, parts=parts, samples=samples)
