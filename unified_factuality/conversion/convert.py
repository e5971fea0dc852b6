"""`uf-convert`: read, check, split and store."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from unified_factuality import progress
from unified_factuality.conversion.download import fetch
from unified_factuality.conversion.gathering import Gatherer
from unified_factuality.conversion.recognition import Batch, recipes_called, recognise
from unified_factuality.conversion.spool import Spool
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.readers.drafts import Reading, ReadOptions
from unified_factuality.readers.files import SAMPLE_MARK, File
from unified_factuality.readers.formats import FIELDS, READERS
from unified_factuality.schema.recipes import (
    UNSTATED_LANGUAGE,
    Config,
    CorpusRecipe,
    known_configs,
    own_recipe,
    read_recipe,
)
from unified_factuality.schema.records import split_named
from unified_factuality.store import writing
from unified_factuality.store.manifest import Input, Stored, digest_of
from unified_factuality.store.reading import Folder, Store
from unified_factuality.text.languages import language_code


@dataclass(frozen=True)
class Conversion:
    """`passed_over` lists files in a corpus's format that nothing tied to a corpus."""

    store: Path
    configs: dict[str, Stored]
    passed_over: tuple[Path, ...]


@dataclass
class _Work:
    """What has been read so far."""

    scratch: Path
    stack: ExitStack
    spools: dict[str, Spool] = field(default_factory=dict)
    readings: dict[str, Reading] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)


def convert(
    paths: PathLike | Iterable[PathLike] = (),
    output: Folder = None,
    *,
    download: str | Iterable[str] = (),
    corpus: str | None = None,
    name: str | None = None,
    recipe: PathLike | None = None,
    language: str | None = None,
    split: str | None = None,
    fields: Mapping[str, str] | None = None,
    encoding: str | None = None,
    skip_faulty: bool = False,
    replace: bool = False,
) -> Conversion:
    """Converts folders, files and archives, and the corpora named in `download`, into the store.

    Nothing is written unless all of the input is good.
    """
    inputs = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    renames = {ours.strip().lower(): theirs for ours, theirs in (fields or {}).items()}
    options = ReadOptions(
        language and language_code(language), split_named(split) if split else None, renames, encoding, skip_faulty
    )
    named = _named_recipes(corpus, name, recipe, options)
    wanted = _wanted([download] if isinstance(download, str) else download, named if recipe else [])
    if not inputs and not wanted:
        raise UserError("nothing to convert", hint="Give folders, files or archives, or --download NAME.")
    if corpus in known_configs() and not options.language and len(named[0].configs) > 1 and corpus != named[0].corpus:
        options = ReadOptions(named[0].configs[corpus].language, options.split, options.fields, encoding, skip_faulty)
    store = Store(output)
    writing.check_writable(store)
    with _scratch_folder() as scratch, ExitStack() as stack:
        work, gatherer = _Work(scratch, stack), Gatherer(scratch)
        try:
            batches, passed_over = recognise({path: gatherer.files(path) for path in inputs}, named)
            for config, its_recipe in wanted.items():
                fetched, work.sources[config] = fetch(config, its_recipe)
                batches += recognise({path: gatherer.files(path) for path in fetched}, [its_recipe])[0]
            for batch in batches:
                _read(batch, options, work)
            configs = {config: _stage(config, work) for config in sorted(work.spools)}
        except UserError as error:
            if isinstance(error.file, Path):
                error.file = gatherer.shown(error.file)
            raise
        writing.commit(store.folder, configs, work.scratch, replace)
    return Conversion(store.folder, configs, tuple(file.shown for file in passed_over))


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="uf-") as folder:
        try:
            yield Path(folder)
        except OSError as error:
            error.filename = error.filename or folder  # a full disk names no file
            raise


def _named_recipes(
    corpus: str | None, name: str | None, recipe: PathLike | None, options: ReadOptions
) -> list[CorpusRecipe]:
    if sum(given is not None for given in (corpus, name, recipe)) > 1:
        raise UserError("give only one of --corpus, --name and --recipe")
    if corpus is not None:
        return recipes_called(corpus)
    if recipe is not None:
        own = [read_recipe(Path(recipe))]
    elif name is not None:
        own = [
            own_recipe(name, options.language or UNSTATED_LANGUAGE, format)
            for format in ("spans", "conll", "brat", "table")
        ]
    else:
        return []
    for config in own[0].configs:
        if (ours := known_configs().get(config.lower())) and ours != own[0]:
            raise UserError(f"{config} is the name of one of our configs", recipe, hint="Choose another.")
    return own


def _wanted(names: Iterable[str], own: Sequence[CorpusRecipe]) -> dict[str, CorpusRecipe]:
    """The configs to download: the one of that name, else all that the corpus of that name has sources for."""
    wanted: dict[str, CorpusRecipe] = {}
    for name in names:
        known = known_configs() | {config: recipe for recipe in own for config in recipe.configs}
        recipe = known.get(name) or recipes_called(name)[0]
        public = [config for config, spec in recipe.configs.items() if spec.sources]
        configs = [name] if name in known else public or [next(iter(recipe.configs))]
        wanted |= dict.fromkeys(configs, recipe)
    for config, recipe in wanted.items():
        if not recipe.configs[config].sources:
            raise UserError(f"{config} has no public source to download", hint=recipe.obtain)
    return wanted


def _read(batch: Batch, options: ReadOptions, work: _Work) -> None:
    if unknown := [name for name in options.fields if name not in FIELDS.get(batch.reader, ())]:
        hint = f"Its fields are {', '.join(FIELDS[batch.reader])}." if batch.reader in FIELDS else None
        raise UserError(f"the {batch.reader} format has no field {unknown[0]!r} to rename", hint=hint)
    reading = Reading(batch.recipe, options)
    with progress.bar(f"reading {batch.recipe.corpus}", None):
        for entry in READERS[batch.reader].read(batch.files, reading):
            config = entry.document.config
            if config not in work.spools:
                spool = work.stack.enter_context(tempfile.TemporaryFile(buffering=2**16, dir=work.scratch))  # noqa: SIM115
                work.spools[config], work.readings[config] = Spool(batch.recipe, spool), reading
            work.spools[config].add(entry)
    used = {file for files in reading.inputs.values() for file in files}
    # These two readers choose among their files; for the others, a file that gave nothing is a fault.
    for file in batch.files[: not used] if batch.reader in ("cat", "factbank") else batch.files:
        if file not in used:
            raise UserError("found no documents in it", file.path)
    for config, files in reading.inputs.items():
        if (first := work.readings.get(config, reading)) is not reading:
            first.inputs[config].update(files)
            first.left_out[config].update(reading.left_out[config])


def _stage(config: str, work: _Work) -> Stored:
    spool, reading = work.spools[config], work.readings[config]
    shards = {split: writing.stage(config, split, rows, work.scratch) for split, rows in spool.splits()}
    digest = digest_of(shards)
    found = spool.counts | reading.tallies[config]
    counts = {key: spool.counts[key] for key in list(spool.counts)[:4]} | dict(sorted(found.items()))
    files = reading.inputs[config]
    recipe = reading.recipe
    if recipe.configs[config].language == UNSTATED_LANGUAGE:
        stated = msgspec.structs.replace(recipe.configs[config], language=spool.languages.most_common(1)[0][0])
        recipe = msgspec.structs.replace(recipe, configs=recipe.configs | {config: stated})
    return Stored(
        recipe=recipe,
        digest=digest,
        shards=shards,
        counts=counts,
        left_out={reason: count for reason, count in sorted(reading.left_out[config].items()) if count},
        differences=_differences(reading.recipe.configs[config], counts, digest),
        sample=any(SAMPLE_MARK in file.head for file in files),
        inputs=tuple(sorted(map(_input, files), key=lambda found: (found.name, found.sha256))),
        source=work.sources.get(config),
    )


def _input(file: File) -> Input:
    return Input(os.fsencode(file.path.name).decode(errors="replace"), file.sha256)


def _differences(config: Config, counts: dict[str, int], digest: str) -> tuple[str, ...]:
    published = config.published.items()
    off = [f"{key}: {counts.get(key, 0):,}, not {value:,}" for key, value in published if counts.get(key, 0) != value]
    return tuple(off or ["the same counts, but other content"] * (config.digest not in (None, digest)))
