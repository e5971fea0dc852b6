"""The options of a run. `uf.run`, `uf.suite` and the entries of a suite file all take them from here."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from unified_factuality.bench import result_files
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike


class Experiment(Struct, frozen=True, forbid_unknown_fields=True):
    """What is trained and scored. An entry of a suite file has these fields."""

    model: str
    configs: str | Sequence[str]
    settings: Mapping[str, Any] | None = None
    task: str | None = None
    end_to_end: bool = False
    train_on: str | Sequence[str] = ()
    name: str | None = None
    seeds: Sequence[int] = (0,)
    folds: Sequence[int] | None = None
    split: str = "test"
    sample: int | None = None

    @property
    def targets(self) -> list[str]:
        return _each_once(self.configs)

    @property
    def sources(self) -> list[str]:
        return sorted(_each_once(self.train_on))


class Options(Experiment, frozen=True, kw_only=True):
    """An experiment, and where and how it runs."""

    by: str | None = None
    save: PathLike | None = None
    data: PathLike | None = None
    results: PathLike = result_files.DEFAULT
    jobs: int = 1
    scheduler: str | None = None
    force: bool = False

    def __post_init__(self) -> None:
        if not self.seeds or any(seed not in range(2**32) for seed in self.seeds):
            raise UserError(f"seeds run from 0 to {2**32 - 1}")
        if self.jobs < 1 or (self.jobs > 1 and self.scheduler):
            raise UserError("--jobs takes 1 or more, and does not go with --scheduler")


def _each_once(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))
