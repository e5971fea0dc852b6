"""Figure 1 of Stanovsky et al. (2017): every corpus's scores on the one scale, a panel each."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from unified_factuality.atomic import replacing
from unified_factuality.errors import UserError

FORMATS = ("png", "svg", "pdf")
STEPS = tuple(half / 2 for half in range(-6, 7))
_COLUMNS = 4
_NEGATIVE, _ZERO, _POSITIVE = "#e07b20", "#8a9099", "#2b76c2"


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    counts: Sequence[int]  # one for each of STEPS


def histogram(scores: Iterable[float]) -> list[int]:
    """How many scores are nearest to each of STEPS. A tie goes away from zero, so both signs are treated alike."""
    halves = Counter(math.copysign(math.floor(abs(score) * 2 + 0.5), score) for score in scores)
    return [halves[step * 2] for step in STEPS]


def format_of(path: Path) -> str:
    if (suffix := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise UserError(f"a plot's name must end in one of .{', .'.join(FORMATS)}", path)
    return suffix


def draw(panels: Sequence[Panel], footnotes: Sequence[str], path: Path) -> None:
    # Imported here, as the tables do not need it. A bare Figure leaves the caller's pyplot state alone.
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    rows = math.ceil(len(panels) / _COLUMNS)
    columns = math.ceil(len(panels) / rows)
    width = max(2.7 * columns, 6.5)
    footnotes = [line for note in footnotes for line in textwrap.wrap(note, int(width * 13))]
    figure = Figure(figsize=(width, 2.3 * rows + 0.5 + 0.15 * len(footnotes)), layout="constrained")
    grid = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    colours = [_NEGATIVE if step < 0 else _POSITIVE if step else _ZERO for step in STEPS]
    for axes, panel in zip(grid, panels, strict=False):
        shares = [count / sum(panel.counts) for count in panel.counts]
        bars = axes.bar(STEPS, shares, width=0.44, color=colours)
        axes.bar_label(bars, [f"{100 * s:.0f}" if s >= 0.01 else "<1" if s else "" for s in shares], fontsize=7)
        axes.set_title(panel.title, loc="left", fontsize=11, fontweight="bold", pad=15, parse_math=False)
        axes.text(0, 1.03, panel.subtitle, transform=axes.transAxes, fontsize=8, color="#555e68")
        axes.set_xticks(range(-3, 4), ["−3", "−2", "−1", "0", "+1", "+2", "+3"])
        axes.set_ylim(0, 1.07)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(labelsize=9)
        axes.spines[["top", "right"]].set_visible(False)
    for axes in grid[len(panels) :]:
        axes.remove()
    scale = "Factuality score to the nearest half: −3 certainly did not happen, +3 certainly did"
    figure.supxlabel("\n".join([scale, *footnotes]), fontsize=9, parse_math=False)
    figure.supylabel("Share of the corpus", fontsize=9)
    with replacing(path) as draft:
        figure.savefig(draft, format=format_of(path), dpi=150)
