"""Documents to Parquet and back."""

import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec
import pyarrow.json
import pyarrow.parquet

from unified_factuality.schema.arrow import CLASSES, arrow_schema, name_classes
from unified_factuality.schema.records import Document

_GROUP_BYTES = 2 * 2**20


def _opened(path: Path, mode: str) -> pyarrow.NativeFile:
    """Arrow refuses a str path that is not UTF-8, and its threads can abort the exit if given a Python file."""
    return pyarrow.OSFile(os.fsencode(path), mode)


def write(lines: Iterable[bytes], path: Path) -> None:
    """Writes documents given as JSON lines."""

    def write_block(block: bytes) -> None:
        writer.write_table(_table(block))

    layout = {"compression": "zstd", "use_dictionary": False, "write_statistics": False}
    with (
        _opened(path, "wb") as file,
        pyarrow.parquet.ParquetWriter(file, arrow_schema(), **layout) as writer,
        ThreadPoolExecutor(1) as thread,  # Arrow writes one block while Python prepares the next
    ):
        previous: Future[Any] = thread.submit(int)
        for block in _blocks(lines):
            for field, names in CLASSES.items():
                block = _numbered(block, field, names)
            previous.result()
            previous = thread.submit(write_block, block)
        previous.result()


def _table(block: bytes) -> pyarrow.Table:
    """Arrow's JSON reader is the quicker way, and frees the interpreter, but it refuses a line of a megabyte."""
    try:
        whole = pyarrow.json.ReadOptions(block_size=len(block) + 1, use_threads=False)
        return pyarrow.json.read_json(pyarrow.BufferReader(block), whole, pyarrow.json.ParseOptions(arrow_schema()))
    except pyarrow.ArrowInvalid:
        return pyarrow.Table.from_pylist(msgspec.json.Decoder().decode_lines(block), arrow_schema())


def _numbered(block: bytes, field: str, names: tuple[str, ...]) -> bytes:
    """With class numbers for names. No text can match, since quotes inside a string are escaped."""
    numbers = {name.encode(): b'"%s":%d' % (field.encode(), number) for number, name in enumerate(names)}
    pieces = re.split(b'"%s":"([^"]+)"' % field.encode(), block)
    pieces[1::2] = map(numbers.__getitem__, pieces[1::2])
    return b"".join(pieces)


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
    with _opened(path, "rb") as stream, pyarrow.parquet.ParquetFile(stream) as file:
        for batch in file.iter_batches(batch_size=1000, use_threads=False):
            yield from msgspec.convert([name_classes(row) for row in batch.to_pylist()], list[Document])
