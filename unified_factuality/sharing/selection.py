"""Decides which configs of a store may be published, and says why the others may not."""

from collections.abc import Collection
from functools import cache

from unified_factuality.errors import UserError
from unified_factuality.schema.recipes import known_configs
from unified_factuality.sharing.terms import origins, terms_of
from unified_factuality.sharing.traces import PASSAGE, SENTENCE, Text, Trace, remembered
from unified_factuality.store.manifest import digest_of
from unified_factuality.store.reading import Store, verified


def held_back(store: Store, include: Collection[str]) -> dict[str, str]:
    """The configs that stay, each with its reason. Naming one that can never go is an error."""
    for config in include:
        store.info(config)

    @cache
    def restricted_text() -> list[tuple[str, Trace]]:
        names = [name for name, stored in store.configs.items() if terms_of(name, stored) == "restricted"]
        return [*((name, Text(store.documents(name)).trace) for name in names), *remembered()]

    def restricted_content(config: str) -> str | None:
        stored = store.configs[config]
        documents = [document for split in stored.shards for document in verified(store, config, split)]
        if origin := next(origins(stored, documents), None):
            return f"it was made from {origin}, whose licence is restricted"
        if config in known_configs() and known_configs()[config].configs[config].digest == digest_of(stored.shards):
            return None  # the published corpus itself: whatever it shares with others is its own to give
        # An open corpus has its makers' word for its text, so a longer stock phrase is let through.
        text, long_sentence = Text(documents), PASSAGE if terms_of(config, stored) == "open" else SENTENCE
        for name, other in restricted_text():
            if amount := text.taken_from(other, long_sentence):
                return f"it shares {amount} with {name}, whose licence is restricted"
        return None

    held = {}
    for config in store.configs:
        if reason := _by_licence(store, config, config in include) or restricted_content(config):
            if config in include:
                raise UserError(f"{config} cannot be published: {reason}", hint="Nothing was published.")
            held[config] = reason
    return held


def _by_licence(store: Store, config: str, named: bool) -> str | None:
    stored = store.configs[config]
    terms = terms_of(config, stored)
    if terms == "restricted":
        return f"its text is under a restrictive licence ({known_configs().get(config, stored.recipe).licence.text})"
    if stored.sample and not named:
        return f"an invented sample, not the corpus; it goes only with --include {config}"
    if terms == "unstated" and not named:
        why = "no licence is stated" if config in known_configs() else "your own corpus counts as having no licence"
        return f"{why}; it goes only with --include {config}"
    return None
