"""A recipe: the one place for a corpus's configs, licences, sources, label mapping and published counts."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from unified_factuality.errors import UserError
from unified_factuality.paths import shipped
from unified_factuality.schema.labels import LABEL_SCORES, Label, Score
from unified_factuality.textfiles import lines

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$(?!\n)", max_length=64)]
Format = Literal["brat", "cat", "conll", "dlef", "dlef_v2", "factbank", "spans", "table"]
UNSTATED_LANGUAGE = "und"  # BCP 47's "undetermined": conversion takes the language from the documents


class TomlTable(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of a recipe. A key that we do not know is a typing error."""


class Licence(TomlTable, frozen=True):
    """`terms` decides publishing: `open` goes by default, `unstated` when named, `restricted` never."""

    annotations: str = "none stated"
    text: str = "none stated"
    terms: Literal["open", "unstated", "restricted"] = "unstated"


class Mapping(TomlTable, frozen=True):
    """Native values to scores.

    With `facets`, a native value is one word from each, and the keys of `scores` are shell patterns, first match first.
    With `numbers`, a number is its own score. Without `classes`, `label` is null. `scored` restricts the classes that
    F1 is averaged over.
    """

    scores: dict[str, Score] = {}
    facets: tuple[tuple[str, ...], ...] = ()
    numbers: bool = False
    classes: bool = True
    scored: tuple[Label, ...] = ()


class Source(TomlTable, frozen=True):
    """Files under one address, each with `sha256:HEX` or `git-blob:HEX`."""

    url: str
    files: dict[str, Annotated[str, Meta(pattern=r"^(sha256:[0-9a-f]{64}|git-blob:[0-9a-f]{40})$")]]


class Config(TomlTable, frozen=True):
    """`sources` are tried in order. `digest` is that of the whole, unedited corpus, where it is known."""

    language: str = "en"
    splits: Literal["released", "folds"] = "folds"
    variant: str | None = None
    description: str = ""
    sources: tuple[Source, ...] = ()
    published: dict[str, int] = {}
    digest: str | None = None


class Brat(TomlTable, frozen=True):
    """An event's native value is the values of its `attributes`, in this order; a flag's value is its name.

    With `types`, only annotations of these types are events.
    """

    attributes: Annotated[tuple[str, ...], Meta(min_length=1)] = ("Factuality",)
    types: tuple[str, ...] = ()


_FACTBANK_SCORES = {"PR+": 2.0, "PR-": -2.0, "CTu": 0.0, "PRu": 0.0, "PSu": 0.0}
OWN_LABELS = Mapping(scores={str(k): score for k, score in LABEL_SCORES.items()} | _FACTBANK_SCORES, numbers=True)


class CorpusRecipe(TomlTable, frozen=True):
    """A corpus in one file format. docs/adding-a-corpus.md explains each field."""

    corpus: Name
    format: Format
    configs: Annotated[dict[Name, Config], Meta(min_length=1)]
    title: str = ""
    credit: str = ""
    citation: str = ""
    obtain: str = ""
    note: str = ""
    licence: Licence = Licence()
    labels: Mapping = OWN_LABELS
    brat: Brat = Brat()
    folders: tuple[str, ...] = ()
    exhaustive: bool = False
    run_on_real: bool = False
    known_faults: dict[str, str] = {}
    translated_ids: tuple[str, ...] = ()


def read_recipe(path: Path) -> CorpusRecipe:
    try:
        return msgspec.convert(tomllib.loads("".join(line for _, line in lines(path))), CorpusRecipe)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise UserError(f"not a valid recipe: {error}", path) from error


@cache
def recipes() -> dict[str, CorpusRecipe]:
    """The recipes that ship with the package, by folder."""
    return {path.parent.name: read_recipe(path) for path in sorted(shipped("converters").glob("*/recipe.toml"))}


@cache
def known_configs() -> dict[str, CorpusRecipe]:
    return {config: recipe for recipe in recipes().values() for config in recipe.configs}


def own_recipe(name: str, language: str = "en", format: Format = "table", corpus: str | None = None) -> CorpusRecipe:
    """For a user's corpus that has only a name."""
    try:
        msgspec.convert((name, corpus or name), tuple[Name, Name])
    except msgspec.ValidationError as error:
        raise UserError(f"{name!r} cannot name a config: use up to 64 ASCII letters, digits, _ and -") from error
    return CorpusRecipe(corpus=corpus or name, format=format, configs={name: Config(language)}, title=name)


def how_to_get(config: str) -> str:
    """The next step for someone who lacks a config."""
    if (recipe := known_configs().get(config)) is None:
        return f"The known configs are {', '.join(known_configs())}; `uf list` also shows your own."
    return f"Run: uf-convert --download {config}" if recipe.configs[config].sources else recipe.obtain
