"""The configs and splits that a user named, or all of them."""

from collections.abc import Iterable

from unified_factuality.errors import UserError
from unified_factuality.readers.files import split_named
from unified_factuality.schema.records import Document, Split
from unified_factuality.store.reading import Store


def chosen_configs(store: Store, names: str | Iterable[str] = ()) -> list[str]:
    configs = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    for config in configs:
        store.info(config)
    if not store.configs:
        hint = "Convert a corpus first (uf-convert --download meantime), or name the store with --data."
        raise UserError("there is no store here", store.folder, hint=hint)
    return configs or list(store.configs)


def chosen_splits(store: Store, config: str, split: str | None = None) -> dict[Split, list[Document]]:
    if split is None:
        return store.splits(config)
    name = split_named(split)
    return {name: list(store.stream(config, name))}
