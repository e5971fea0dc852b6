"""`uf audit`: what could make a score on this data mean less than it seems to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from unified_factuality.inspection.conflicts import Conflicts, conflicts
from unified_factuality.inspection.overlaps import HashedSplit, Overlap, overlaps
from unified_factuality.schema.recipes import Config, known_configs
from unified_factuality.store.manifest import Stored
from unified_factuality.store.reading import Folder, Store, chosen_configs


@dataclass(frozen=True)
class Difference:
    """`what` is a count, or `digest` where the counts agree and the content does not."""

    config: str
    what: str
    here: int | str
    published: int | str


@dataclass(frozen=True)
class Audit:
    """`unchecked` are the configs with nothing published to compare with, and `samples` those of invented text."""

    configs: list[str]
    overlaps: list[Overlap]
    conflicts: list[Conflicts]
    differences: list[Difference]
    unchecked: list[str]
    samples: list[str]


def audit(configs: str | Iterable[str] = (), data: Folder = None) -> Audit:
    """Shared text, conflicting labels and counts that are not the published ones, in and between these configs."""
    store = Store(data)
    chosen = {config: store.info(config) for config in chosen_configs(store, configs)}
    parts = [HashedSplit(config, split, found) for config in chosen for split, found in store.splits(config).items()]
    specs = {config: known_configs().get(config, stored.recipe).configs[config] for config, stored in chosen.items()}
    return Audit(
        list(chosen),
        sorted(overlaps(parts), key=lambda found: (found.part, found.other)),
        conflicts(parts, [config for config, stored in chosen.items() if stored.recipe.labels.classes]),
        [difference for config, spec in specs.items() for difference in _differences(config, chosen[config], spec)],
        [config for config, spec in specs.items() if not spec.published and not spec.digest],
        [config for config, stored in chosen.items() if stored.sample],
    )


def _differences(config: str, stored: Stored, spec: Config) -> Iterator[Difference]:
    counts = [Difference(config, key, stored.counts.get(key, 0), value) for key, value in spec.published.items()]
    if off := [count for count in counts if count.here != count.published]:
        yield from off
    elif spec.digest and spec.digest != stored.digest:
        yield Difference(config, "digest", stored.digest, spec.digest)
