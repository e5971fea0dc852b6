"""`uf-convert`: read, check, split and store."""

import dataclasses
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from unified_factuality.conversion.recognition import recipes_called
from unified_factuality.conversion.staging import Staged, stage
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.readers.drafts import FaultyItem, ReadOptions
from unified_factuality.schema.recipes import UNSTATED_LANGUAGE, CorpusRecipe, known_configs, own_recipe, read_recipe
from unified_factuality.schema.records import split_named
from unified_factuality.store import writing
from unified_factuality.store.manifest import Stored
from unified_factuality.store.reading import Folder, Store
from unified_factuality.text.languages import language_code


@dataclass(frozen=True)
class Conversion:
    """`passed_over` lists the files that were not read, and `faulty` the items that were repaired or left out."""

    store: Path
    configs: dict[str, Stored]
    passed_over: tuple[Path, ...]
    faulty: tuple[FaultyItem, ...] = ()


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

    `paths` are stored together or not at all. Each download is stored on its own, whatever becomes of the others.
    `corpus` says which of ours the files are; `name` or `recipe` makes them a corpus of your own. `fields` maps our
    name for a field to yours. `skip_faulty` goes on past faulty items, and `replace` lets a config lose documents.
    """
    inputs = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    options = ReadOptions(
        language=language_code(language) if language else None,
        split=split_named(split) if split else None,
        fields={ours.strip().lower(): theirs for ours, theirs in (fields or {}).items()},
        encoding=encoding,
        skip_faulty=skip_faulty,
    )
    named = _named_recipes(corpus, name, recipe, options.language or UNSTATED_LANGUAGE)
    wanted = _wanted([download] if isinstance(download, str) else download, named if recipe else [])
    if not inputs and not wanted:
        raise UserError("nothing to convert", hint="Give folders, files or archives, or --download NAME.")
    if corpus in known_configs() and not options.language and len(named[0].configs) > 1 and corpus != named[0].corpus:
        options = dataclasses.replace(options, language=named[0].configs[corpus].language)
    store = Store(output)
    writing.check_writable(store)
    parts: list[Staged] = []
    if inputs:
        with _scratch_folder() as scratch:
            parts.append(stage(inputs, named, options, scratch))
            writing.commit(store.folder, parts[0].configs, scratch, replace)
    failures = []
    for config, its_recipe in wanted.items():
        try:
            with _scratch_folder() as scratch:
                staged = _stage_download(config, its_recipe, options, scratch)
                writing.commit(store.folder, staged.configs, scratch, replace)
            parts.append(staged)
        except UserError as error:
            failures.append(str(error))
    configs = {config: stored for part in parts for config, stored in part.configs.items()}
    if failures:
        hint = f"The others are stored in {store.folder}: {', '.join(configs)}." if configs else None
        raise UserError("\n".join(failures), hint=hint)
    passed_over = tuple(parts[0].passed_over) if inputs else ()
    return Conversion(store.folder, configs, passed_over, tuple(fault for part in parts for fault in part.faulty))


def _stage_download(config: str, recipe: CorpusRecipe, options: ReadOptions, scratch: Path) -> Staged:
    """From the first source that can be fetched and read. One that is in the cache goes first."""
    from unified_factuality.conversion import download

    options = dataclasses.replace(options, language=None, split=None, skip_faulty=True)
    failures = ""
    for source in sorted(recipe.configs[config].sources, key=download.is_cached, reverse=True):
        try:
            return stage(download.fetch(source), [recipe], options, scratch, source.url)
        except UserError as error:
            failures += f"\n  {error}"
    hint = "With the files from elsewhere, run `uf-convert PATH`. UF_MIRROR names another host."
    raise UserError(f"cannot download {config}:{failures}", hint=hint)


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="uf-") as folder:
        try:
            yield Path(folder)
        except OSError as error:
            error.filename = error.filename or folder  # a full disk names no file
            raise


def _named_recipes(corpus: str | None, name: str | None, recipe: PathLike | None, language: str) -> list[CorpusRecipe]:
    if sum(given is not None for given in (corpus, name, recipe)) > 1:
        raise UserError("give only one of --corpus, --name and --recipe")
    if corpus is not None:
        return recipes_called(corpus)
    if recipe is not None:
        own = [read_recipe(Path(recipe), language)]
    elif name is not None:
        own = [own_recipe(name, language, format) for format in ("spans", "conll", "brat", "xmi", "table")]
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
