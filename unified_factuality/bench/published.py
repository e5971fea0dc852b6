"""Scores that papers report. They were not rerun, and are never ranked with ours."""

import tomllib

import msgspec

from unified_factuality.paths import shipped


class Published(msgspec.Struct, frozen=True):
    """A row is a config, a system, and its figures as the paper prints them."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""


def published() -> dict[str, Published]:
    files = sorted(shipped("benchmarks/published").glob("*.toml"))
    tables = {name: table for path in files for name, table in tomllib.loads(path.read_text("utf-8")).items()}
    return msgspec.convert(tables, dict[str, Published])
