"""`uf-bench suite`: the runs behind one table, as one pool of jobs. docs/benchmark.md describes the file."""

import dataclasses
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import msgspec

from unified_factuality import progress
from unified_factuality.bench.options import Experiment, Options
from unified_factuality.bench.planning import plan
from unified_factuality.bench.published import Published, published
from unified_factuality.bench.run import Run, carry_out
from unified_factuality.errors import UserError
from unified_factuality.models import registry
from unified_factuality.paths import PathLike, shipped
from unified_factuality.store.reading import Store
from unified_factuality.textfiles import lines


class _Suite(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    runs: Annotated[list[Experiment], msgspec.Meta(min_length=1)]
    published: str | None = None  # a table of benchmarks/published, to show beside the results


@dataclasses.dataclass(frozen=True)
class SuiteResult:
    title: str
    runs: list[Run]
    published: Published | None


def suite(
    name: PathLike, *, configs: Sequence[str] = (), settings: Mapping[str, Any] | None = None, **options: Any
) -> SuiteResult:
    """Runs one of our suites by name, or a file. `configs` keeps only some; `settings` go to models that have them.

    Other options of `run`, such as `seeds`, `folds`, `split`, `data`, `results` and `jobs`, apply to every run.
    """
    ours = {path.stem: path for path in sorted(shipped("benchmarks/suites").glob("*.toml"))}
    if not (path := ours.get(str(name), Path(name))).is_file():
        raise UserError(f"no suite is called {name}", hint=f"Choose from {', '.join(ours)}, or give a file.")
    try:
        found = msgspec.convert(tomllib.loads("".join(line for _, line in lines(path))), _Suite)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UserError(f"not a valid suite: {error}", path) from error
    settings = settings or {}
    if "save" in options:
        raise UserError("a suite has many models, so it takes no `save`")
    if unused := settings.keys() - {key for entry in found.runs for key in registry.defaults_of(entry.model)}:
        raise UserError(f"the suite does not have a model with the setting {min(unused)}", path)
    named = list(dict.fromkeys(config for entry in found.runs for config in entry.targets))
    if unknown := set(configs) - set(named):
        raise UserError(f"the suite does not have a run on {min(unknown)}", path)
    stored = Store(options.get("data")).configs
    if not configs:
        configs = [config for config in named if config in stored] or named
        if absent := [config for config in named if config not in configs]:
            progress.say(f"The store lacks {', '.join(absent)}, so the runs on that are left out.")
    runs = []
    for entry in found.runs:
        own = {key: value for key, value in settings.items() if key in registry.defaults_of(entry.model)}
        kept = [config for config in entry.targets if config in configs]
        changes: dict[str, Any] = {"configs": kept, "settings": {**(entry.settings or {}), **own}}
        runs.append(Options(**(msgspec.structs.asdict(entry) | options | changes)))
    planned = [each for run in runs for each in plan(run)]
    return SuiteResult(found.title, carry_out(planned, runs[0]), published().get(found.published or ""))
