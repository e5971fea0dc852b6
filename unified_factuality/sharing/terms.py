"""Which licence terms a config has, and whether another config is a restricted one under a new name."""

from collections.abc import Iterable, Iterator

from unified_factuality.schema.recipes import CorpusRecipe, known_configs
from unified_factuality.schema.records import Document
from unified_factuality.store.manifest import Stored

_FORMATS_OF_ONE_CORPUS = ("factbank",)


def restricted_configs() -> dict[str, CorpusRecipe]:
    return {config: recipe for config, recipe in known_configs().items() if recipe.licence.terms == "restricted"}


def terms_of(config: str, stored: Stored) -> str:
    """A manifest can be edited, so it can only make the terms stricter. A user's own corpus is never open."""
    if stored.recipe.licence.terms == "restricted":
        return "restricted"
    return known_configs()[config].licence.terms if config in known_configs() else "unstated"


def origins(stored: Stored, documents: Iterable[Document]) -> Iterator[str]:
    """The restricted configs that this one came from, by its format, its input files and the names in its rows."""
    restricted = restricted_configs()
    inputs = {f"sha256:{found.sha256}" for found in stored.inputs}
    names = {name.casefold() for document in documents for name in _names(document)}
    for config, recipe in restricted.items():
        pinned = {check for source in recipe.configs[config].sources for check in source.files.values()}
        its_format = recipe.format == stored.recipe.format and recipe.format in _FORMATS_OF_ONE_CORPUS
        if its_format or pinned & inputs or config in names:
            yield config


def _names(document: Document) -> Iterator[str]:
    yield document.corpus
    yield document.config
    # An exported CSV keeps its ids, which begin with their config.
    exported = (a.value for mention in document.mentions for a in mention.attributes or () if a.name == "mention_id")
    yield from (name.partition("/")[0] for name in (document.native_id, *exported) if "/" in name)
