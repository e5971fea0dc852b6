"""A recipe: the one place for a corpus's configs, licences, sources, label mapping and published counts."""

import hashlib
import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from unified_factuality.errors import UserError
from unified_factuality.paths import shipped
from unified_factuality.schema.labels import LABEL_SCORES, Label, Score
from unified_factuality.schema.records import Document, Split
from unified_factuality.textfiles import lines

Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$(?!\n)", max_length=64)]
Format = Literal["brat", "cat", "conll", "dlef", "dlef_v2", "factbank", "maven", "spans", "table", "umr", "xmi"]
Terms = Literal["open", "non-commercial", "unstated", "restricted"]  # from the freest to the strictest
UNSTATED_LANGUAGE = "und"  # BCP 47's "undetermined": conversion takes the language from the documents


class TomlTable(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of a recipe. A key that we do not know is a typing error."""


class Licence(TomlTable, frozen=True):
    """`open` is published by default, `non-commercial` and `unstated` when named, `restricted` never.

    `hub_id` is the Hugging Face Hub's name for the licence, where it has one.
    """

    annotations: str = "none stated"
    text: str = "none stated"
    terms: Terms = "unstated"
    hub_id: str | None = None


class Origin(TomlTable, frozen=True):
    """What exported documents carry with them, where the name of their config does not tell it."""

    licence: Licence = Licence()
    sample: bool = False


class ExportedDocument(Document, frozen=True):
    """A line of a JSON Lines export."""

    origin: Origin | None = None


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


def checksum(path: Path, kind: str) -> str:
    """A file's checksum as a `Source` gives it. `kind` is `sha256` or `git-blob`."""
    start = hashlib.sha256() if kind == "sha256" else hashlib.sha1(b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return f"{kind}:{hashlib.file_digest(file, lambda: start).hexdigest()}"


class Config(TomlTable, frozen=True):
    """`sources` are tried in order. `digest` is that of the whole, unedited corpus, where it is known.

    `split_ids` lists the documents of each split, for a release whose files and folders do not tell.
    """

    language: str = "en"
    splits: Literal["released", "folds"] = "folds"
    variant: str | None = None
    description: str = ""
    sources: tuple[Source, ...] = ()
    split_ids: dict[Split, tuple[str, ...]] = {}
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
    genre: str = ""
    score_meaning: str = ""
    traps: tuple[str, ...] = ()
    licence: Licence = Licence()
    labels: Mapping = OWN_LABELS
    brat: Brat = Brat()
    fields: dict[str, str] = {}
    folders: tuple[str, ...] = ()
    exhaustive: bool = False
    skip_faulty: bool = False
    run_on_real: bool = False
    known_faults: dict[str, str] = {}
    translated_ids: tuple[str, ...] = ()


def read_recipe(path: Path, language: str = UNSTATED_LANGUAGE) -> CorpusRecipe:
    """A user's recipe, with its languages as codes. A config that names none gets `language`."""
    from unified_factuality.text.languages import language_code

    try:
        table = _toml(path)
        recipe = msgspec.convert(table, CorpusRecipe)
        for name, config in recipe.configs.items():
            code = language_code(config.language) if "language" in table["configs"][name] else language
            recipe.configs[name] = msgspec.structs.replace(config, language=code)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise UserError(f"not a valid recipe: {error}", path) from error
    except UserError as error:
        raise UserError(error.cause, path, error.line, error.hint) from error
    return recipe


def _toml(path: Path) -> dict[str, Any]:
    return tomllib.loads("".join(line for _, line in lines(path)))


@cache
def recipes() -> dict[str, CorpusRecipe]:
    """The recipes that ship with the package, by folder."""
    paths = sorted(shipped("converters").glob("*/recipe.toml"))
    return {path.parent.name: msgspec.convert(_toml(path), CorpusRecipe) for path in paths}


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
