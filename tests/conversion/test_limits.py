"""Input past a limit is refused by a process that has little memory and little time."""

import io
import resource
import subprocess
import sys
import zipfile

import pytest

from unified_factuality import limits

DOCUMENT = '<a><document id="ED1" document_level_value="CT+"><sentence>{}</sentence></document></a>'


def huge_file(folder):
    with (folder / "train.conll").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)


def endless_line(folder):
    with (folder / "train.conll").open("wb") as file:
        file.truncate(limits.LINE_CHARACTERS * 4)


def endless_sentence(folder):
    (folder / "train.conll").write_text("".join(f"{n}\ta\t_\n" for n in range(2 * limits.SENTENCE_CHARACTERS)))


def archive_bomb(folder):
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as zipped, zipped.open("a.xml", "w") as member:
        member.write(bytes(limits.ARCHIVE_FREE_BYTES + 1))


def nested_archives(folder):
    content = b""
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as zipped:
            zipped.writestr("a.zip", content)
        content = buffer.getvalue()
    (folder / "a.zip").write_bytes(content)


def deep_xml(folder):
    (folder / "a.xml").write_text(DOCUMENT.format("<b>" * 5000 + "</b>" * 5000))


def entity_bomb(folder):
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    (folder / "a.xml").write_text(f"<!DOCTYPE a [{entities}]>" + DOCUMENT.format("&e12;"))


def deep_json(folder):
    (folder / "../rp").mkdir()
    (folder / "../rp/train.jsonl").write_text('{"targets": [{"span1": ' + "[" * 100_000)


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (huge_file, "past the limit of 2 GiB"),
        (endless_line, "the line is past the limit"),
        (endless_sentence, "a sentence is past the limit"),
        (archive_bomb, "unpacks past the limit"),
        (nested_archives, "nested past the limit"),
        (deep_xml, "depth"),
        (entity_bomb, "entity"),
        (deep_json, "nested too deeply"),
    ],
)
def test_refusal(make, cause, tmp_path):
    (tmp_path / "uw").mkdir()
    make(tmp_path / "uw")
    command = [sys.executable, "-m", "unified_factuality", "convert", "."]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=cap)
    assert (done.returncode, done.stderr[:7]) == (1, "error: ")
    assert cause in done.stderr
    assert not (tmp_path / "unified_factuality").exists()
