"""`uf list` and `uf info`: what configs there are, from the recipes and the store."""

from dataclasses import dataclass

from unified_factuality.errors import UserError
from unified_factuality.schema.recipes import CorpusRecipe, how_to_get, known_configs
from unified_factuality.store.manifest import Stored
from unified_factuality.store.reading import Folder, Store


@dataclass(frozen=True)
class Listing:
    config: str
    title: str
    language: str
    splits: str
    licence: str
    text_licence: str
    terms: str
    source: str
    run_on_real: bool
    converted: bool
    documents: int | None
    mentions: int | None
    caveat: str | None


@dataclass(frozen=True)
class Info:
    """`stored` is None until the config is converted."""

    listing: Listing
    how_to_get: str
    recipe: CorpusRecipe
    stored: Stored | None


def _recipes(store: Store) -> dict[str, CorpusRecipe]:
    return known_configs() | {name: s.recipe for name, s in store.configs.items() if name not in known_configs()}


def listing(name: str, recipe: CorpusRecipe, stored: Stored | None = None) -> Listing:
    config = recipe.configs[name]
    return Listing(
        config=name,
        title=recipe.title,
        language=config.language,
        splits=config.splits if name in known_configs() else "",
        licence=recipe.licence.annotations,
        text_licence=recipe.licence.text,
        terms=recipe.licence.terms,
        source="download" if config.sources else "your copy",
        run_on_real=recipe.run_on_real and config.digest is not None,
        converted=stored is not None,
        documents=stored.counts["documents"] if stored else None,
        mentions=stored.counts["mentions"] if stored else None,
        caveat=stored.caveat if stored else None,
    )


def list_configs(data: Folder = None) -> list[Listing]:
    """Every config, ours and the user's own: its licence, its source, and whether it is converted."""
    store = Store(data)
    return [listing(name, recipe, store.configs.get(name)) for name, recipe in _recipes(store).items()]


def info(config: str, data: Folder = None) -> Info:
    """A config's origin, licences and label mapping, and its counts once it is converted."""
    store = Store(data)
    if (recipe := _recipes(store).get(config)) is None:
        raise UserError(f"no config is called {config!r}", hint=how_to_get(config))
    stored = store.configs.get(config)
    return Info(
        listing(config, recipe, stored), how_to_get(config) if config in known_configs() else "", recipe, stored
    )
