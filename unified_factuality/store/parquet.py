"""Documents to Parquet and back."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import pyarrow.json
import pyarrow.parquet

from unified_factuality.schema.arrow import arrow_schema, name_classes, number_classes
from unified_factuality.schema.records import Document

_GROUP_BYTES = 2 * 2**20
_encode = msgspec.json.Encoder().encode


def _opened(path: Path, mode: str) -> pyarrow.NativeFile:
    """Arrow refuses a str path that is not UTF-8, and its threads can abort the exit if given a Python file."""
    return pyarrow.OSFile(os.fsencode(path), mode)


def write(documents: Iterable[Document], path: Path) -> None:
    layout = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
    with _opened(path, "wb") as file, pyarrow.parquet.ParquetWriter(file, arrow_schema(), **layout) as writer:
        for table in tables(documents):
            writer.write_table(table)


def tables(documents: Iterable[Document]) -> Iterator[pyarrow.Table]:
    """The documents as Arrow tables of a few megabytes each."""
    lines, size = [], 0
    for document in documents:
        lines.append(_encode(number_classes(document)))
        size += len(lines[-1])
        if size >= _GROUP_BYTES:
            yield _table(b"\n".join(lines))
            lines, size = [], 0
    if lines:
        yield _table(b"\n".join(lines))


def _table(json_lines: bytes) -> pyarrow.Table:
    """Arrow's JSON reader is the quicker way, but it refuses a line of a megabyte."""
    try:
        whole = pyarrow.json.ReadOptions(block_size=len(json_lines) + 1, use_threads=False)
        parsing = pyarrow.json.ParseOptions(arrow_schema())
        return pyarrow.json.read_json(pyarrow.BufferReader(json_lines), whole, parsing)
    except pyarrow.ArrowInvalid:
        return pyarrow.Table.from_pylist(msgspec.json.Decoder().decode_lines(json_lines), arrow_schema())


def read(path: Path) -> Iterator[Document]:
    """A file of an older format lacks the newer fields, which then get their defaults."""
    with _opened(path, "rb") as stream, pyarrow.parquet.ParquetFile(stream) as file:
        for group in range(file.num_row_groups):
            rows = file.read_row_group(group, use_threads=False).to_pylist()
            yield from msgspec.convert([name_classes(row) for row in rows], list[Document])
