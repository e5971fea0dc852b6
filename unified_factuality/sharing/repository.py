"""The files of a published repository, and which files of an earlier one are ours to replace."""

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.schema.recipes import how_to_get, known_configs
from unified_factuality.store import card, manifest
from unified_factuality.store.card import files_named_by
from unified_factuality.store.reading import Store

Files = dict[str, bytes]

# A store's card lacks this line, so that no store is ever taken for a publication and emptied.
_MARK = "<!-- Published with uf publish -->\n"
_WHY_NOT = {
    "non-commercial": "non-commercial licence",
    "restricted": "restrictive licence",
    "unstated": "no stated licence",
    "open": "not in this copy",
}


def contents(store: Store, names: Iterable[str], repository: str) -> Files:
    """Nothing is found by listing a folder: only the files that the manifest names for these configs are read."""
    configs = {name: store.info(name) for name in names}
    configs = {name: replace(s, recipe=known_configs().get(name, s.recipe)) for name, s in configs.items()}
    files = {}
    for shard in (shard for stored in configs.values() for shard in stored.shards.values()):
        files[shard.path] = (store.folder / shard.path).read_bytes()
        if hashlib.sha256(files[shard.path]).hexdigest() != shard.sha256:
            raise UserError("the file changed while it was being published", store.folder / shard.path)
    files[manifest.CARD] = card.render(configs, repository, _elsewhere(configs) + _MARK).encode()
    return files | {manifest.MANIFEST: manifest.encode(configs)}


def _elsewhere(published: Collection[str]) -> str:
    rows = [
        (config, _WHY_NOT[recipe.licence.terms], how_to_get(config))
        for config, recipe in known_configs().items()
        if config not in published
    ]
    introduction = "The Python package `unified_factuality` converts these to the same schema on your own machine."
    return f"## Corpora that are not here\n\n{introduction}\n\n{card.table(('config', 'why', 'to get it'), rows)}\n"


def stale(files: Files, present: Collection[str], old_card: str | None, place: str | Path) -> list[str]:
    """The files of the last publication that this one drops. Refuses to replace a file that is not ours."""
    if old_card is None:
        if manifest.MANIFEST in present:
            raise UserError(f"its {manifest.MANIFEST} is not from `uf publish`", place, hint="Publish elsewhere.")
        return []
    if not (card.manifest_named_by(old_card) and _MARK in old_card):
        hint = "Nothing was changed. Move that file away, or publish elsewhere."
        raise UserError(f"its {manifest.CARD} is not as `uf publish` wrote it", place, hint=hint)
    return sorted(path for path in files_named_by(old_card) - files.keys() if path in present)
