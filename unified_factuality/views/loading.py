"""The store as Hugging Face datasets."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import datasets

from unified_factuality import progress
from unified_factuality.errors import UserError
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import SPLITS, Document, Split
from unified_factuality.store.reading import Folder, Store
from unified_factuality.views.overlap import Keys, all_keys, without


def _holding(config: str | None, data: Folder) -> Store:
    """The store, with the config downloaded and converted if this is its first use."""
    store = Store(data)
    if config is None:
        raise UserError("name a config", hint=f"Choose from {', '.join(store.configs | known_configs())}.")
    if config not in store.configs and config in known_configs():
        from unified_factuality.conversion.convert import convert

        store = Store(convert(output=store.folder, download=config).store)
    if caveat := store.info(config).caveat:
        progress.say(f"{config}: {caveat}")
    return store


def load_dataset(
    path: str = "unified_factuality", name: str | None = None, *args: Any, data: Folder = None, **kwargs: Any
) -> Any:
    """`datasets.load_dataset`, which for "unified_factuality" honours `UF_DATA` and fetches a config on first use."""
    if path == "unified_factuality":
        store = _holding(name, data)
        for split in store.info(str(name)).shards:
            store.path(str(name), split)
        path = str(store.folder.absolute())
    return datasets.load_dataset(path, name, *args, **kwargs)


def combine(configs: Iterable[str], data: Folder = None) -> datasets.DatasetDict:
    """Pools configs split by split, and drops from `train` what occurs in any of their other splits."""
    import pyarrow.parquet

    from unified_factuality.store import parquet

    names = list(dict.fromkeys([configs] if isinstance(configs, str) else configs))
    if not names:
        raise UserError("name at least one config to combine")
    loaded = [_holding(name, data).splits(name) for name in names]
    pooled: dict[Split, list[Document]] = {s: [d for splits in loaded for d in splits.get(s, [])] for s in SPLITS}
    held_out = all_keys(map(Keys.of, pooled["validation"] + pooled["test"]))
    pooled["train"] = [kept for d in pooled["train"] if (kept := without(d, Keys.of(d), held_out))]
    features = load_features(Store(data), names[0])
    result = datasets.DatasetDict()
    with tempfile.TemporaryDirectory() as scratch:
        for split, documents in pooled.items():
            if documents:
                parquet.write(documents, path := Path(scratch, split))
                table = pyarrow.parquet.read_table(path).cast(features.arrow_schema)
                result[split] = datasets.Dataset(table, datasets.DatasetInfo(features=features), split)
    return result


def load_features(store: Store, config: str) -> datasets.Features:
    return datasets.load_dataset_builder(str(store.folder.absolute()), config).info.features
