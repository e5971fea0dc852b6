"""Ten seeded folds of whole documents, whatever the order of the files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from unified_factuality.schema.records import FOLDS
from unified_factuality.text.fingerprints import short_hash

_SEED = "unified_factuality folds 1"


class Key(NamedTuple):
    native_id: str
    text_hash: str
    label: str | None


def assign(keys: Iterable[Key], translated_ids: Sequence[str] = ()) -> dict[str, int]:
    """A fold per native id: stratified by label, with identical texts together.

    `translated_ids` lists the documents that all of a corpus's languages share. They are dealt as if all were
    there, so a document has one fold in every language, however much of each is converted.
    """
    pinned = {native_id: rank % FOLDS for rank, native_id in enumerate(sorted(translated_ids, key=_shuffled))}
    groups: defaultdict[str, list[Key]] = defaultdict(list)
    for key in sorted(keys, key=lambda key: _shuffled(key.native_id)):
        groups[key.text_hash].append(key)
    folds: dict[str, int] = {}
    sizes = [0] * FOLDS
    strata: defaultdict[str | None, list[int]] = defaultdict(lambda: [0] * FOLDS)
    for group in sorted(groups.values(), key=lambda group: (-len(group), group[0].label or "")):
        stratum = strata[group[0].label]
        emptiest = min(zip(stratum, sizes, range(FOLDS), strict=True))[2]
        fold = next((pinned[key.native_id] for key in group if key.native_id in pinned), emptiest)
        stratum[fold] += len(group)
        sizes[fold] += len(group)
        folds.update({key.native_id: fold for key in group})
    return folds


def _shuffled(native_id: str) -> str:
    return short_hash(f"{_SEED} {native_id}")
