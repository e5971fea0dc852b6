"""Adding a field takes a line in the records and a line in the versions. This does so in a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

import unified_factuality as uf
from unified_factuality.paths import shipped
from unified_factuality.schema import records
from unified_factuality.schema.versions import FORMAT_VERSION, digest_line, fields_in

LATER_RELEASE = """
import sys
import msgspec
import unified_factuality as uf
from unified_factuality.schema.versions import digest_line

assert uf.validate("store").faults == []
assert [table.config for table in uf.leaderboard("results", data="store", samples=True).tables] == ["uw"]
before = uf.Store("store").info("uw")
mention = uf.Store("store").documents("uw")[0].mentions[0]
assert mention.genre is None

after = uf.convert(sys.argv[1], "store").configs["uw"]
assert (after.digest, after.format_version) == (before.digest, before.format_version + 1)
assert "genre" in uf.load_dataset("unified_factuality", "uw", data="store")["test"][0]["mentions"][0]

document = uf.Store("store").documents("uw")[0]
filled = msgspec.structs.replace(document, mentions=(msgspec.structs.replace(mention, genre="news"),))
assert digest_line(filled) != digest_line(msgspec.structs.replace(document, mentions=(mention,)))
"""


def test_a_new_field_leaves_stores_digests_and_results_as_they_are(tmp_path):
    uf.convert(shipped("converters/uw/sample"), tmp_path / "store")
    uf.run("all-factual", "uw", data=tmp_path / "store", results=tmp_path / "results")
    package = tmp_path / "later/unified_factuality"
    shutil.copytree(Path(uf.__file__).parent, package, ignore=shutil.ignore_patterns("*.safetensors", "data"))
    for folder in ("converters", "schemas", "benchmarks"):
        (package.parent / folder).symlink_to(shipped(folder))
    edits = {
        "records.py": ("\n\n\nclass Document(", "\n    genre: str | None = None"),
        "versions.py": ("}\nFORMAT_VERSION", f'    {FORMAT_VERSION + 1}: {{"Mention": ("genre",)}},\n'),
    }
    for name, (before, line) in edits.items():
        path = package / "schema" / name
        path.write_text(path.read_text().replace(before, line + before))
    command = [sys.executable, "-c", LATER_RELEASE, shipped("converters/uw/sample")]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": package.parent}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("record", records.Record.__subclasses__())
def test_every_field_belongs_to_a_version(record):
    assert set(fields_in(FORMAT_VERSION, record.__name__)) == set(record.__struct_fields__)


def test_a_row_that_gained_nothing_is_hashed_as_in_format_1():
    line = (
        b'{"id":"a/d","native_id":"d","corpus":"a","language":"en","sentences":[{"id":"0","text":"snow","tokens":[],'
        b'"lemmas":[],"pos":[],"heads":[],"relations":[],"exhaustive":false}],"mentions":[{"id":"a/d/m","sentence":0,'
        b'"spans":[{"start":0,"end":4}],"tokens":[],"text":"snow","score":3.0,"label":"CT+","native_label":null,'
        b'"inference_label":null,"attributes":[]}],"event":null,"score":null,"label":null,"native_label":null,'
        b'"fold":0}\n'
    )
    document = msgspec.json.decode(line, type=uf.Document)
    assert digest_line(document) == line
    assert digest_line(replace(document, evidence=(records.Evidence(0, 0, 4),))) != line
