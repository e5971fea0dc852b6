"""Reads files into checked configs, and writes their Parquet files to a scratch folder, ready to commit."""

import dataclasses
import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from unified_factuality import progress
from unified_factuality.conversion.gathering import Gatherer
from unified_factuality.conversion.recognition import Batch, recognise
from unified_factuality.conversion.spool import Spool
from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import FaultyItem, Reading, ReadOptions
from unified_factuality.readers.files import SAMPLE_MARK, File
from unified_factuality.readers.formats import FIELDS, READERS
from unified_factuality.schema.recipes import UNSTATED_LANGUAGE, Config, CorpusRecipe, Licence, Terms, known_configs
from unified_factuality.store import writing
from unified_factuality.store.manifest import Input, Stored, digest_of


@dataclass(frozen=True)
class Staged:
    """Configs whose Parquet files lie in the scratch folder."""

    configs: dict[str, Stored]
    passed_over: list[Path]
    faulty: list[FaultyItem]


def stage(
    paths: Sequence[Path], named: Sequence[CorpusRecipe], options: ReadOptions, scratch: Path, source: str | None = None
) -> Staged:
    """`named` holds the recipes that the user chose, if any. `source` is the address of a download."""
    gatherer = Gatherer(scratch)
    readings: dict[tuple[str, ...], Reading] = {}
    spools: dict[str, Spool] = {}

    def configs_of(reading: Reading) -> list[str]:
        return [config for config, spool in spools.items() if spool.reading is reading and spool.counts["documents"]]

    try:
        with ExitStack() as stack:
            batches, passed_over = recognise({path: gatherer.files(path) for path in paths}, named)
            for batch in batches:
                _check_fields(batch, options)
                reading = readings.setdefault(tuple(batch.recipe.configs), Reading(batch.recipe, options))
                with progress.bar(f"reading {batch.recipe.corpus}", None):
                    for read in READERS[batch.reader].read(batch.files, reading):
                        if (config := read.document.config) not in spools:
                            spool_file = stack.enter_context(tempfile.TemporaryFile(buffering=2**16, dir=scratch))
                            spools[config] = Spool(reading, spool_file)
                        spools[config].add(read)
                _check_files_used(batch, reading, configs_of(reading))
            faulty = [_with_config(item, r, configs_of(r)) for r in readings.values() for item in r.faulty_items]
            filled = sorted(config for reading in readings.values() for config in configs_of(reading))
            configs = {config: _stored(config, spools[config], faulty, scratch, source) for config in filled}
    except UserError as error:
        if isinstance(error.file, Path):
            error.file = gatherer.shown(error.file)
        raise
    passed_over += [file for reading in readings.values() for file in reading.passed_over]
    used = {file for reading in readings.values() for files in reading.inputs.values() for file in files}
    return Staged(configs, [file.shown for file in passed_over if file not in used], faulty)


def _check_fields(batch: Batch, options: ReadOptions) -> None:
    if unknown := [name for name in options.fields if name not in FIELDS.get(batch.reader, ())]:
        hint = f"Its fields are {', '.join(FIELDS[batch.reader])}." if batch.reader in FIELDS else None
        raise UserError(f"the {batch.reader} format has no field {unknown[0]!r} to rename", hint=hint)


def _check_files_used(batch: Batch, reading: Reading, configs: list[str]) -> None:
    if not configs and reading.faulty_items:
        first = reading.faulty_items[0]
        raise UserError(f"nothing is left without the faulty items; the first: {first.cause}", first.file, first.line)
    if not configs:
        raise UserError(f"found no documents of {batch.recipe.corpus} in it", batch.files[0].path)
    accounted = reading.redundant.union(reading.passed_over, *reading.inputs.values())
    faulty_files = {item.file for item in reading.faulty_items}
    for file in batch.files:
        if file not in accounted and file.shown not in faulty_files:
            raise UserError("found no documents in it", file.path)


def _with_config(item: FaultyItem, reading: Reading, configs: list[str]) -> FaultyItem:
    """An item of no known config counts for the one that its file, or else its folder, gave documents to."""
    if item.config in configs:
        return item
    files = [(config, file.shown) for config in configs for file in reading.inputs[config]]
    same_file = [config for config, path in files if path == item.file]
    same_folder = [config for config, path in files if path.parent == item.file.parent]
    return dataclasses.replace(item, config=[*same_file, *same_folder, *configs][0])


def _stored(config: str, spool: Spool, faulty: list[FaultyItem], scratch: Path, source: str | None) -> Stored:
    reading, files = spool.reading, spool.reading.inputs[config]
    left_out, tallies = reading.left_out[config], reading.tallies[config]
    for fault in faulty:
        if fault.config == config:
            left_out["faulty"] += fault.mentions
            tallies["faulty items"] += 1
    if not spool.counts["mentions"] and not any(key.startswith("documents ") for key in spool.counts):
        reasons = "".join(f"; {count:,} left out: {reason}" for reason, count in (+left_out).items())
        raise UserError(f"nothing in {config} has a label{reasons}", next(iter(files)).path)
    shards = {split: writing.stage(config, split, rows, scratch) for split, rows in spool.splits()}
    counts = {key: spool.counts[key] for key in ("documents", "sentences", "tokens", "mentions")}
    counts |= dict(sorted((spool.counts + tallies).items()))
    digest = digest_of(shards)
    return Stored(
        recipe=_completed_recipe(config, spool),
        digest=digest,
        shards=shards,
        counts=counts,
        left_out=dict(sorted((+left_out).items())),
        differences=_differences(reading.recipe.configs[config], counts, digest),
        sample=any(origin.sample for origin in reading.origins[config]) or any(SAMPLE_MARK in f.head for f in files),
        inputs=tuple(sorted(map(_input, files), key=lambda found: (found.name, found.sha256))),
        source=source,
    )


def _completed_recipe(config: str, spool: Spool) -> CorpusRecipe:
    """With the language of the documents where it names none, and the strictest licence that they came with."""
    recipe = spool.reading.recipe
    if recipe.configs[config].language == UNSTATED_LANGUAGE:
        recipe = replace(
            recipe, configs=recipe.configs | {config: replace(recipe.configs[config], language=spool.language)}
        )
    licences = {recipe.licence, *(origin.licence for origin in spool.reading.origins[config])} - {Licence()}
    if config in known_configs():
        licences.add(recipe.licence)
    by_strictness = sorted(licences, key=lambda licence: (get_args(Terms).index(licence.terms), repr(licence)))
    return replace(recipe, licence=by_strictness[-1]) if licences else recipe


def _input(file: File) -> Input:
    return Input(os.fsencode(file.path.name).decode(errors="replace"), file.sha256)


def _differences(config: Config, counts: dict[str, int], digest: str) -> tuple[str, ...]:
    published = config.published.items()
    off = [f"{key}: {counts.get(key, 0):,}, not {value:,}" for key, value in published if counts.get(key, 0) != value]
    if not off and config.digest not in (None, digest):
        return ("the same counts, but other content",)
    return tuple(off)
