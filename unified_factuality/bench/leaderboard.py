"""`uf-bench leaderboard`: the rankings as Markdown and as one self-contained page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from unified_factuality import atomic
from unified_factuality.bench import result_files
from unified_factuality.bench.leaderboard_layout import Cell, Column, Grid, Part, layout
from unified_factuality.bench.ranking import Table, systems_in, table_of
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.store import card
from unified_factuality.store.reading import Folder, Store
from unified_factuality.tasks import TASKS

_MARK = "<!-- Written by uf-bench leaderboard -->"
_INVENTED = "These tables are made from invented samples. They show the page's layout, and are not results."
_ARROWS: Mapping[str | None, str] = {"lower": " ↓", "higher": " ↑", None: ""}


@dataclass(frozen=True)
class Leaderboard:
    """`skipped` says which results are not shown, and why."""

    tables: list[Table]
    skipped: list[str]
    markdown: Path
    html: Path


def leaderboard(
    results: PathLike = result_files.DEFAULT,
    output: PathLike | None = None,
    *,
    data: Folder = None,
    samples: bool = False,
) -> Leaderboard:
    """Rescores all test results, and writes leaderboard.md and leaderboard.html into `output` or the results folder.

    `samples` lets results on invented data in, under a banner, for `uf demo`.
    """
    markdown, html = (Path(output or results) / f"leaderboard.{suffix}" for suffix in ("md", "html"))
    for path in (markdown, html):
        if path.exists() and _MARK.encode() not in path.read_bytes():
            raise UserError("we did not write this file, so it stays", path, hint="Choose another folder with -o.")
    by_signature, skipped = systems_in(Path(results), Store(data), samples=samples)
    tables = [table_of(systems) for systems in by_signature.values()]
    tables.sort(key=lambda table: (list(TASKS).index(table.task), table.config, table.signature))
    parts, banner = layout(tables, skipped), _INVENTED if samples else None
    for path, text in {markdown: "\n".join(_markdown(parts, banner)), html: _html(parts, banner)}.items():
        atomic.write_bytes(path, f"{text}\n{_MARK}\n".encode())
    return Leaderboard(tables, skipped, markdown, html)


def _markdown(parts: Sequence[Part], banner: str | None) -> Iterator[str]:
    yield "# Leaderboard\n"
    if banner:
        yield f"**{banner}**\n"
    for part in parts:
        yield f"## {part.title}\n"
        for paragraph in part.paragraphs:
            yield card.escaped(f"{paragraph.label} {paragraph.text}") + "\n"
        for grid in part.grids:
            yield from _markdown_grid(grid, "###")


def _markdown_grid(grid: Grid, heading: str) -> Iterator[str]:
    if grid.title:
        yield f"{heading} {card.escaped(grid.title)}\n"
    if grid.introduction:
        yield f"{card.escaped(grid.introduction)}\n"
    yield card.table(map(_heading, grid.columns), (map(_plain, row) for row in grid.rows))
    for note in grid.notes:
        yield f"{card.escaped(note)}\n"
    if grid.signature:
        yield f"Signature: `{grid.signature}`\n"
    for beside in grid.published:
        yield from _markdown_grid(beside, f"{heading}#")


def _heading(column: Column) -> str:
    return column.title + _ARROWS[column.better]


def _plain(cell: Cell) -> str:
    aside = cell.aside if not cell.aside or cell.aside.startswith("[") else f"({cell.aside})"
    return " ".join([cell.text, *(f"[note {number}]" for number in cell.notes), aside])


def _html(parts: Sequence[Part], banner: str | None) -> str:
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("leaderboard.html").read_text("utf-8"))
    notes = {paragraph.anchor: paragraph.text for part in parts for paragraph in part.paragraphs}
    return template.render(parts=parts, banner=banner, notes=notes)
