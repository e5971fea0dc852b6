"""A paper's table as LaTeX, Markdown and CSV."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from itertools import groupby

from unified_factuality.bench.leaderboard_layout import figure as printed
from unified_factuality.bench.leaderboard_layout import metric_title
from unified_factuality.bench.resampling import SIGNIFICANCE
from unified_factuality.store import card
from unified_factuality.tasks.metrics import LOWER_IS_BETTER
from unified_factuality.writers.table import as_text

MEASURED = "measured"
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*-`!?"},  # no argument of \\, and no ligature
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}\allowbreak{}",
        "†": r"$\dagger$",
        "±": r"$\pm$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "−": "$-$",
    }
)


@dataclass(frozen=True)
class Figure:
    """A cell. `deviation` is the standard deviation over seeds. The p-values are against the best of its column."""

    config: str
    system: str
    metric: str
    mean: float | None
    deviation: float | None = None
    seeds: int | None = None
    best: bool = False
    p_value: float | None = None
    corrected_p_value: float | None = None
    kind: str = MEASURED
    decimals: int = 3
    signature: str | None = None

    @property
    def is_worse(self) -> bool:
        return self.corrected_p_value is not None and self.corrected_p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Layout:
    """A column is a config and a metric. `citations` holds the BibTeX keys of each config."""

    columns: Sequence[tuple[str, str]]
    figures: Sequence[Figure]
    split: str
    remarks: Sequence[str]
    citations: Mapping[str, Sequence[str]]
    bibtex: str

    def rows(self, measured: bool) -> list[tuple[str, list[Figure | None]]]:
        """Each row's name and cells: of our own results, or of the figures that others report."""
        rows: dict[str, dict[tuple[str, str], Figure]] = {}
        for figure in self.figures:
            if (figure.kind == MEASURED) == measured:
                name = figure.system if measured else f"{figure.system} ({figure.kind})"
                rows.setdefault(name, {})[figure.config, figure.metric] = figure
        return [(name, [cells.get(column) for column in self.columns]) for name, cells in rows.items()]

    @property
    def caption(self) -> str:
        seeds: dict[str, set[int]] = {}
        for figure in self.figures:
            if figure.seeds is not None and figure.seeds > 1:
                seeds.setdefault(figure.system, set()).add(figure.seeds)
        sentences = [f"Scores on {self.split} data.", *self.remarks]
        if seeds:
            counts = "; ".join(f"{name}: {' or '.join(map(str, sorted(each)))}" for name, each in seeds.items())
            sentences.append(f"Mean ± standard deviation over seeds ({counts}).")
        if any(figure.seeds == 1 for figure in self.figures):
            sentences.append("A score without ± is from one seed.")
        sentences.append(
            f"Bold: the best of a column. †: worse than it at the {SIGNIFICANCE:.0%} level, by a paired test over "
            "documents and seeds, with Holm's correction within the column."
        )
        if any(figure.kind != MEASURED for figure in self.figures):
            sentences.append("Reported, second-hand and estimated figures were neither rerun nor tested.")
        return " ".join(sentences)

    @property
    def signatures(self) -> list[str]:
        by_config = {figure.config: figure.signature for figure in self.figures if figure.signature}
        return list(dict.fromkeys(by_config[config] for config, _ in self.columns))


def _heading(metric: str) -> str:
    return f"{metric_title(metric)} {'↓' if metric in LOWER_IS_BETTER else '↑'}"


def _mean(figure: Figure) -> str:
    if figure.kind == MEASURED:
        return printed(figure.mean).replace("-", "−")
    return f"{figure.mean:.{figure.decimals}f}"


def _escaped(text: str) -> str:
    """Text that stays text in LaTeX. A single hyphen needs no braces, and may then end a line."""
    plain = " ".join(text.split()).translate(_LATEX).replace("{-}{-}", "-{}-{}")
    return plain.replace("{-}", "-").replace("–", "--")


def _latex_cell(figure: Figure | None) -> str:
    if figure is None:
        return ""
    cell = _escaped(_mean(figure))
    if figure.best:
        cell = rf"\textbf{{{cell}}}"
    if figure.is_worse:
        cell += r"$^\dagger$"
    if figure.deviation is not None:
        cell += rf"\,{{\scriptsize$\pm${printed(figure.deviation)}}}"
    return cell


def _latex(layout: Layout) -> str:
    groups, rules, first = [""], [], 2
    for config, columns in groupby(layout.columns, key=lambda column: column[0]):
        width = len(list(columns))
        groups.append(rf"\multicolumn{{{width}}}{{c}}{{{_escaped(config)}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + width - 1}}}")
        first += width
    headings = ["System", *(_escaped(_heading(metric)) for _, metric in layout.columns)]
    body = [r"\toprule", " & ".join(groups) + r" \\", " ".join(rules), " & ".join(headings) + r" \\"]
    for rows in (layout.rows(measured=True), layout.rows(measured=False)):
        if rows:
            body.append(r"\midrule")
        body += [" & ".join([_escaped(name), *map(_latex_cell, cells)]) + r" \\" for name, cells in rows]
    caption = _escaped(layout.caption)
    if cited := [rf"{_escaped(config)}~\cite{{{','.join(keys)}}}" for config, keys in layout.citations.items() if keys]:
        caption += f" Data: {', '.join(cited)}."
    signatures = "; ".join(rf"\texttt{{{_escaped(signature)}}}" for signature in layout.signatures)
    environment = "table*" if len(layout.columns) > 2 else "table"
    lines = [
        r"% Needs \usepackage{booktabs}.",
        rf"\begin{{{environment}}}[t]",
        r"\centering\small",
        rf"\begin{{tabular}}{{l{'l' * len(layout.columns)}}}",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\sloppy",
        rf"\caption{{{caption} Signature: {{\scriptsize {signatures}}}.}}",
        rf"\end{{{environment}}}",
        *(f"% {line}".rstrip() for line in layout.bibtex.splitlines()),
    ]
    return "\n".join(lines) + "\n"


def _markdown_cell(figure: Figure | None) -> str:
    if figure is None:
        return ""
    cell = f"**{_mean(figure)}**" if figure.best else _mean(figure)
    if figure.is_worse:
        cell += "†"
    return cell if figure.deviation is None else f"{cell} ± {printed(figure.deviation)}"


def _markdown(layout: Layout) -> str:
    text = card.table(["system", *(f"{config} {_heading(metric)}" for config, metric in layout.columns)], [])
    for name, cells in layout.rows(measured=True) + layout.rows(measured=False):
        text += f"| {' | '.join([card.escaped(name), *map(_markdown_cell, cells)])} |\n"
    signatures = "; ".join(f"`{signature}`" for signature in layout.signatures)
    text += f"\n{card.escaped(layout.caption)} Signature: {signatures}.\n"
    return f"{text}\n```bibtex\n{layout.bibtex}```\n" if layout.bibtex else text


def _csv(layout: Layout) -> str:
    """A row for each figure, unrounded."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(Figure))
    for figure in layout.figures:
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in astuple(figure))
    return text.getvalue()


FORMATS: dict[str, Callable[[Layout], str]] = {"latex": _latex, "markdown": _markdown, "csv": _csv}
SUFFIXES = {".tex": "latex", ".md": "markdown", ".csv": "csv"}
