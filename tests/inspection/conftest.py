import json
import shutil

import pytest

from unified_factuality import convert


@pytest.fixture
def store(sample_store, tmp_path):
    return shutil.copytree(sample_store, tmp_path / "store")


@pytest.fixture
def jsonl(tmp_path):
    def write(name, rows):
        path = tmp_path / f"{name}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture
def corpus(jsonl, tmp_path):
    """Converts rows of (text, trigger, score, split, document), of which the last two may be left out."""

    def build(name, rows):
        fields = ("text", "trigger", "score", "split", "document")
        table = jsonl(name, [dict(zip(fields, row, strict=False)) for row in rows])
        return convert(table, tmp_path / "own", name=name).store

    return build
