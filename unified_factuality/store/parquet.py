"""Documents to Parquet and back."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import pyarrow.json
import pyarrow.parquet

from unified_factuality.schema.arrow import CLASSES, arrow_schema, name_classes
from unified_factuality.schema.records import Document

_GROUP_BYTES = 4 * 2**20


def write(lines: Iterable[bytes], path: Path) -> None:
    """Writes documents given as JSON lines. Arrow parses these several times faster than it walks Python objects."""
    options = pyarrow.json.ParseOptions(explicit_schema=arrow_schema(), unexpected_field_behavior="error")
    with pyarrow.parquet.ParquetWriter(path, arrow_schema(), compression="zstd") as writer:
        for block in _blocks(lines):
            for field, names in CLASSES.items():
                if f'"{field}":"'.encode() in block:
                    for number, name in enumerate(names):  # no text can match: inside a string, quotes are escaped
                        block = block.replace(f'"{field}":"{name}"'.encode(), f'"{field}":{number}'.encode())
            whole = pyarrow.json.ReadOptions(block_size=len(block) + 1, use_threads=False)
            writer.write_table(pyarrow.json.read_json(io.BytesIO(block), whole, options))


def _blocks(lines: Iterable[bytes]) -> Iterator[bytes]:
    block, size = [], 0
    for line in lines:
        block.append(line)
        if (size := size + len(line)) >= _GROUP_BYTES:
            yield b"".join(block)
            block, size = [], 0
    if block:
        yield b"".join(block)


def read(path: Path) -> Iterator[Document]:
    with pyarrow.parquet.ParquetFile(path) as file:
        for batch in file.iter_batches(batch_size=1000, use_threads=False):
            yield from msgspec.convert([name_classes(row) for row in batch.to_pylist()], list[Document])
