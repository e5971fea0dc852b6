"""Scores that others report. They were not rerun, and are never ranked with ours."""

import tomllib
from typing import Literal

import msgspec

from unified_factuality.paths import shipped
from unified_factuality.schema.predictions import TaskName


class Published(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A row is a config, a system, and its figures as the source prints them."""

    title: str
    source: str
    task: TaskName
    columns: list[str]
    rows: list[list[str]]
    kind: Literal["reported", "second-hand", "estimated"] = "reported"
    end_to_end: bool = False
    per_cent: bool = False
    note: str = ""

    def rows_for(self, config: str, task: TaskName, end_to_end: bool) -> list[list[str]]:
        """Each system and its figures, if they belong beside our table of that evaluation."""
        if (task, end_to_end) != (self.task, self.end_to_end):
            return []
        return [row[1:] for row in self.rows if row[0] == config]


def published() -> dict[str, Published]:
    files = sorted(shipped("benchmarks/published").glob("*.toml"))
    tables = {name: table for path in files for name, table in tomllib.loads(path.read_text("utf-8")).items()}
    return msgspec.convert(tables, dict[str, Published])
