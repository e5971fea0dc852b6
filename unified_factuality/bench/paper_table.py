"""`uf-bench table`: chosen systems on chosen configs, for a paper."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from unified_factuality import atomic
from unified_factuality.bench import result_files
from unified_factuality.bench.evaluation import Evaluation, corpus_of, evaluation_of
from unified_factuality.bench.paper_formats import FORMATS, SUFFIXES, Figure, Layout
from unified_factuality.bench.published import published
from unified_factuality.bench.ranking import Systems, best_first, systems_in
from unified_factuality.bench.resampling import Statistics
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.schema.records import FOLDS, split_named
from unified_factuality.store.reading import Folder, Store
from unified_factuality.tasks.metrics import HEADLINES


@dataclass(frozen=True)
class PaperTable:
    """`text` is the table in its format, and `figures` are its cells. `files` are those written."""

    text: str
    bibtex: str
    figures: list[Figure]
    files: list[Path]


def table(
    configs: str | Sequence[str],
    *,
    systems: str | Sequence[str] = (),
    metrics: Sequence[str] = (),
    format: str | None = None,
    reported: bool = False,
    split: str = "test",
    folds: Sequence[int] | None = None,
    task: str | None = None,
    end_to_end: bool = False,
    output: PathLike | None = None,
    force: bool = False,
    data: Folder = None,
    results: PathLike = result_files.DEFAULT,
) -> PaperTable:
    """Rescores results, and sets them as `latex`, `markdown` or `csv`: a row for each system, with its mean over seeds.

    In each column the best is bold, and those that are worse by a paired test with Holm's correction are marked.
    `reported` adds the figures that others report. `output` gets the table, and a .bib file beside it the BibTeX.
    """
    store = Store(data)
    names = list(dict.fromkeys([configs] if isinstance(configs, str) else configs))
    render = FORMATS[_format(format, output)]
    by_signature, skipped = systems_in(Path(results), store, split_named(split), configs=names)
    chosen = []
    for name in names:
        corpus = corpus_of(store, name)
        evaluation = evaluation_of(corpus, task, end_to_end, split, folds if corpus.has_folds else None)
        if evaluation.signature not in by_signature:
            hint = "".join(f"Not shown: {line}.\n" for line in skipped) + "--task, --split and --folds choose others."
            raise UserError(f"there is no result with the signature {evaluation.signature}", results, hint=hint)
        chosen.append(by_signature[evaluation.signature])
    rows = _system_names(systems, sorted({name for each in chosen for name in each.results}))
    figures = [figure for each in chosen for figure in _measured(each, rows, metrics)]
    if unknown := [metric for metric in metrics if not any(_is_called(figure.metric, metric) for figure in figures)]:
        raise UserError(f"these results have no metric {unknown[0]!r}", hint="`uf-bench score` lists their metrics.")
    columns = list(dict.fromkeys((figure.config, figure.metric) for figure in figures))
    figures.sort(key=lambda figure: rows.index(figure.system))
    if reported:
        figures += [figure for each in chosen for figure in _reported(each.evaluation, columns)]
    corpora = [each.evaluation.corpus for each in chosen]
    citations = {corpus.name: _bibtex_entries(corpus.stored.recipe.citation) for corpus in corpora}
    bibtex = "\n".join({key: entry for entries in citations.values() for key, entry in entries.items()}.values())
    remarks = [f"{corpus.name}: {corpus.stored.caveat}." for corpus in corpora if corpus.stored.caveat]
    if averaged := [each.evaluation.corpus.name for each in chosen if len(each.evaluation.rounds) > 1]:
        remarks.append(f"Scores on {', '.join(averaged)} are means over folds.")
    remarks += [remark for each in chosen for remark in _unreadable(each, rows)]
    keys = {config: list(entries) for config, entries in citations.items()}
    text = render(Layout(columns, figures, split_named(split), remarks, keys, bibtex))
    return PaperTable(text, bibtex, figures, [] if output is None else _written(Path(output), text, bibtex, force))


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    """Holm's correction: the chance of any false mark among all these tests stays under the level."""
    corrected, highest = {}, 0.0
    for done, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = max(highest, p_values[name] * (len(p_values) - done))
        corrected[name] = min(highest, 1.0)
    return corrected


def _format(named: str | None, output: PathLike | None) -> str:
    if named is None:
        suffix = Path(output or "").suffix.lower()
        if suffix not in (*SUFFIXES, "", ".txt", ".bib"):
            raise UserError(f"a table is written as {', '.join(SUFFIXES)}, not as {suffix}", output)
        return SUFFIXES.get(suffix, "markdown")
    if (found := SUFFIXES.get(f".{named.lower()}", named.lower())) not in FORMATS:
        raise UserError(f"unknown format {named!r}; expected {', '.join(FORMATS)}")
    return found


def _system_names(given: str | Sequence[str], known: Sequence[str]) -> list[str]:
    """Splits lists at their commas, but not within a name that has some, such as `encoder+train-on=rp,uw`."""
    names = []
    for listed in [given] if isinstance(given, str) else given:
        pieces = listed.split(",")
        while pieces:
            joined = (",".join(pieces[:count]) for count in range(len(pieces), 0, -1))
            name = next((name for name in joined if name.strip() in known), None)
            if name is None:
                raise UserError(f"no result is called {pieces[0]!r}", hint=f"Choose from: {'  '.join(known)}")
            names.append(name.strip())
            pieces = pieces[name.count(",") + 1 :]
    return list(dict.fromkeys(names or known))


def _is_called(metric: str, name: str) -> bool:
    return name.casefold() in (metric.casefold(), HEADLINES.get(metric, "").casefold())


def _measured(systems: Systems, names: Collection[str], metrics: Sequence[str]) -> Iterator[Figure]:
    statistics = {name: systems.statistics(name) for name in names if name in systems.results}
    if not statistics:
        raise UserError(f"none of these systems has a result on {systems.evaluation.corpus.name}")
    available = list(next(iter(statistics.values())).by_seed)
    wanted = [metric for name in metrics for metric in available if _is_called(metric, name)]
    for metric in dict.fromkeys(wanted if metrics else available[:2]):
        yield from _column(systems.evaluation, statistics, metric)


def _unreadable(systems: Systems, names: Sequence[str]) -> Iterator[str]:
    """A score that is partly the fallback's must not pass for the language model's own."""
    config = systems.evaluation.corpus.name
    for name in names:
        seeds = systems.results.get(name, {}).values()
        if count := sum(result.unreadable or 0 for result in seeds):
            answers = sum(result.items for result in seeds)
            yield (
                f"On {config}, {count:,} of the {answers:,} answers of {name} could not be read,"
                " and count as the training data's usual one."
            )


def _column(evaluation: Evaluation, statistics: Mapping[str, Statistics], metric: str) -> Iterator[Figure]:
    best, *others = best_first(statistics, metric)
    top = statistics[best].means()[metric]
    tested = {name: statistics[best].p_values(statistics[name])[metric] for name in others}
    corrected = holm({name: p_value for name, p_value in tested.items() if p_value is not None})
    for name, each in statistics.items():
        mean = each.means()[metric]
        yield Figure(
            config=evaluation.corpus.name,
            system=name,
            metric=metric,
            mean=mean,
            deviation=None if mean is None or each.seeds == 1 else float(each.by_seed[metric].std(ddof=1)),
            seeds=each.seeds,
            best=mean is not None and top is not None and abs(mean - top) < 1e-9,
            p_value=tested.get(name),
            corrected_p_value=corrected.get(name),
            signature=evaluation.signature,
        )


def _reported(evaluation: Evaluation, columns: Collection[tuple[str, str]]) -> Iterator[Figure]:
    config, metrics = evaluation.corpus.name, {title: metric for metric, title in HEADLINES.items()}
    if evaluation.split != "test" or len(evaluation.folds or range(FOLDS)) < FOLDS:
        raise UserError("reported figures are on whole test sets, so they cannot stand in this table")
    for source in published().values():
        for system, *figures in source.rows_for(config, evaluation.task, evaluation.end_to_end):
            for title, printed in zip(source.columns, figures, strict=True):
                if (config, metrics.get(title)) not in columns:
                    continue
                value, decimals = float(printed), len(printed.partition(".")[2])
                if source.per_cent:
                    value, decimals = value / 100, decimals + 2
                name = f"{system}, {source.source}"
                yield Figure(config, name, metrics[title], round(value, decimals), decimals=decimals, kind=source.kind)


def _bibtex_entries(citation: str) -> dict[str, str]:
    """By key."""
    entries = re.finditer(r"^@\w+\s*\{\s*([\w:./+-]+)\s*,.*?(?=^@|\Z)", citation, re.DOTALL | re.MULTILINE)
    return {entry[1]: entry[0].strip() + "\n" for entry in entries}


def _written(output: Path, text: str, bibtex: str, force: bool) -> list[Path]:
    if output.suffix.lower() == ".bib":
        raise UserError("that is the name of the BibTeX file; give the table's", output)
    files = {output: text, output.with_suffix(".bib"): bibtex} if bibtex else {output: text}
    for path, content in files.items():
        if path.exists() and not force and path.read_bytes() != content.encode():
            raise UserError("the file exists", path, hint="--force replaces it.")
    for path, content in files.items():
        atomic.write_bytes(path, content.encode())
    return list(files)
