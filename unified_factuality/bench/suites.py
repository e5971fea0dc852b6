"""`uf-bench suite`: the runs behind one table, as one pool of jobs.

A suite is a TOML file:

    title = "..."
    published = "zhang_table4"   # a table of benchmarks/published, to show beside the results

    [[runs]]                     # as many as needed
    model = "sdin"
    configs = ["dlef_en", "dlef_zh"]
    settings = { without = "EH" }   # optional, like task, end_to_end, train_on and name
"""

import dataclasses
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from unified_factuality.bench import result_files
from unified_factuality.bench.planning import Planned, Request, plan
from unified_factuality.bench.published import Published, published
from unified_factuality.bench.run import Run, carry_out
from unified_factuality.errors import UserError
from unified_factuality.models import registry
from unified_factuality.paths import PathLike, shipped
from unified_factuality.store.reading import Folder, Store
from unified_factuality.textfiles import lines


class _Line(msgspec.Struct, forbid_unknown_fields=True):
    model: str
    configs: list[str]
    settings: dict[str, Any] = {}
    task: str | None = None
    end_to_end: bool = False
    train_on: list[str] = []
    name: str | None = None


class _Suite(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    runs: list[_Line]
    published: str | None = None


@dataclasses.dataclass(frozen=True)
class SuiteResult:
    title: str
    runs: list[Run]
    published: Published | None


def suite(
    name: PathLike,
    *,
    configs: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    seeds: Sequence[int] = (0,),
    folds: Sequence[int] | None = None,
    split: str = "test",
    data: Folder = None,
    results: PathLike = result_files.DEFAULT,
    jobs: int = 1,
    scheduler: str | None = None,
) -> SuiteResult:
    """Runs one of our suites by name, or a file. `configs` keeps only some; `settings` go to models that have them."""
    ours = {path.stem: path for path in sorted(shipped("benchmarks/suites").glob("*.toml"))}
    if not (path := ours.get(str(name), Path(name))).is_file():
        raise UserError(f"no suite is called {name}", hint=f"Choose from {', '.join(ours)}, or give a file.")
    try:
        found = msgspec.convert(tomllib.loads("".join(line for _, line in lines(path))), _Suite)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise UserError(f"not a valid suite: {error}", path) from error
    store, planned, unused = Store(data), list[Planned](), set(settings or ())
    for line in found.runs:
        own = {key: value for key, value in (settings or {}).items() if key in registry.defaults_of(line.model)}
        unused -= own.keys()
        line.settings |= own
        line.configs = [config for config in line.configs if not configs or config in configs]
        request = Request(**msgspec.structs.asdict(line), seeds=seeds, folds=folds, split=split)
        planned += plan(request, store, Path(results))
    if unused or not planned:
        lacks = f"a model with the setting {min(unused)}" if unused else f"a run on {', '.join(configs)}"
        raise UserError(f"the suite does not have {lacks}", path)
    return SuiteResult(found.title, carry_out(planned, jobs, scheduler), published().get(found.published or ""))
