"""The store as Hugging Face datasets."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import datasets
import msgspec
import pyarrow as pa

from unified_factuality import progress
from unified_factuality.errors import UserError
from unified_factuality.schema.arrow import features, name_classes
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import FOLDS, SPLITS, Document, split_of
from unified_factuality.store import parquet
from unified_factuality.store.reading import Folder, Store
from unified_factuality.views.flat import mention_view, token_view
from unified_factuality.views.overlap import Keys, all_keys, without

View = Literal["documents", "mentions", "tokens"]
_FLAT_VIEWS = {"mentions": mention_view, "tokens": token_view}


def load_dataset(
    path: str = "unified_factuality",
    name: str | None = None,
    *args: Any,
    data: Folder = None,
    view: View = "documents",
    fold: int | None = None,
    **kwargs: Any,
) -> Any:
    """`datasets.load_dataset`, which for "unified_factuality" honours `UF_DATA` and fetches a config on first use.

    `view` chooses what a row is. `fold` gives the round of cross-validation that tests on that fold.
    """
    _check_view(view)
    if path == "unified_factuality":
        store = _store_with(name, data)
        for split in store.info(str(name)).shards:
            store.path(str(name), split)  # checks the file
        path = str(store.folder.absolute())
    if view == "documents" and fold is None:
        return datasets.load_dataset(path, name, *args, **kwargs)

    wanted, streaming = kwargs.pop("split", None), kwargs.pop("streaming", False)
    splits = datasets.load_dataset(path, name, *args, **kwargs)
    if fold is not None:
        splits = _round(splits, fold, str(name))
    if view != "documents":
        splits = {split: _FLAT_VIEWS[view](_documents_in(rows)) for split, rows in splits.items()}
    if wanted is None:
        loaded = {split: _selection(splits, split, streaming) for split in splits}
        return datasets.IterableDatasetDict(loaded) if streaming else datasets.DatasetDict(loaded)
    if isinstance(wanted, list | tuple):
        return [_selection(splits, each, streaming) for each in wanted]
    return _selection(splits, wanted, streaming)


def combine(configs: Iterable[str], data: Folder = None, *, view: View = "documents") -> datasets.DatasetDict:
    """Pools configs split by split, and drops from `train` what occurs in any of their other splits."""
    _check_view(view)
    names = list(dict.fromkeys([configs] if isinstance(configs, str) else configs))
    if not names:
        raise UserError("name at least one config to combine")
    stores = {name: _store_with(name, data) for name in names}

    def pooled(split: Any) -> Iterator[Document]:
        for name, store in stores.items():
            if split in store.info(name).shards:
                yield from store.stream(name, split)

    held_out = all_keys(Keys.of(document) for split in ("validation", "test") for document in pooled(split))
    train = filter(None, (without(document, Keys.of(document), held_out) for document in pooled("train")))
    combined = datasets.DatasetDict()
    for split, documents in {"train": train, "validation": pooled("validation"), "test": pooled("test")}.items():
        if rows := _FLAT_VIEWS.get(view, _document_view)(documents):
            combined[split] = _named(rows, split)
    return combined


def _check_view(view: str) -> None:
    if view != "documents" and view not in _FLAT_VIEWS:
        raise UserError(f"there is no view {view!r}", hint=f"Choose from documents, {', '.join(_FLAT_VIEWS)}.")


def _store_with(config: str | None, data: Folder) -> Store:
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


def _round(stored: datasets.DatasetDict, fold: int, config: str) -> dict[str, datasets.Dataset]:
    """The splits of one round, with the documents in the order in which the benchmark has them."""
    if isinstance(fold, bool) or fold not in range(FOLDS):
        raise UserError(f"folds run from 0 to {FOLDS - 1}, and {fold!r} is none of them")
    whole = datasets.concatenate_datasets([stored[split] for split in SPLITS if split in stored])
    folds = whole.data["fold"].to_pylist()
    if None in folds:
        raise UserError(f"{config} has an official split, and no folds", hint="Leave out `fold`.")
    rows = {split: [at for at, own in enumerate(folds) if split_of(own, fold) == split] for split in SPLITS}
    return {split: whole.select(indices, keep_in_memory=True) for split, indices in rows.items() if indices}


def _selection(splits: dict[str, datasets.Dataset], wanted: Any, streaming: bool) -> Any:
    """What the `split` argument of `datasets` asks for: `test`, `train[:10%]`, `train+validation` or `all`."""
    spec = "+".join(splits) if str(wanted) == "all" else str(wanted)
    ranges = datasets.ReadInstruction.from_spec(spec).to_absolute({split: len(rows) for split, rows in splits.items()})
    parts = [splits[part.splitname].select(range(part.from_, part.to), keep_in_memory=True) for part in ranges]
    rows = datasets.concatenate_datasets(parts, split=datasets.NamedSplit(spec) if spec in splits else None)
    return rows.to_iterable_dataset() if streaming else rows


def _named(rows: datasets.Dataset, split: str) -> datasets.Dataset:
    return datasets.Dataset(rows.data, rows.info, datasets.NamedSplit(split))


def _documents_in(rows: datasets.Dataset) -> Iterator[Document]:
    for batch in rows.with_format("arrow").iter(batch_size=200):
        yield from msgspec.convert([name_classes(row) for row in batch.to_pylist()], list[Document])


def _document_view(documents: Iterable[Document]) -> datasets.Dataset:
    card = datasets.info.DatasetInfosDict.from_dataset_card_data({"dataset_info": [{"features": features()}]})
    info = datasets.DatasetInfo(features=next(iter(card.values())).features)
    schema = info.features.arrow_schema
    tables = [table.cast(schema) for table in parquet.tables(documents)]
    return datasets.Dataset(pa.concat_tables([schema.empty_table(), *tables]), info)
