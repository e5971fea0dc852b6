import re
import shutil
import sys
from pathlib import Path

import pytest

from benchmarks import corpora_page, reference_pages
from tests.neural.tiny import tiny_encoder
from unified_factuality import validate

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("converters/*/README.md"))]
EXAMPLES = {
    page.name: re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    for page in PAGES
    if "converters" not in page.parts[-3:]
}


@pytest.mark.parametrize("page", [page for page, blocks in EXAMPLES.items() if blocks])
def test_examples_run(page, sample_store, tmp_path, monkeypatch):
    if page in ("annotate.md", "baselines.md"):
        pytest.importorskip("en_core_web_sm")
    monkeypatch.setenv("UF_DATA", str(shutil.copytree(sample_store, tmp_path / "unified_factuality")))
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(tmp_path)
    code = "\n".join(EXAMPLES[page])
    if page == "training.md":
        assert len(code.splitlines()) < 30
        code = code.replace("FacebookAI/roberta-base", str(tiny_encoder(tmp_path / "tiny", ["[ a word ]"])))
    exec(compile(code, page, "exec"), {})


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= {
        link for page, link in links if page == PAGES[0]
    }


def test_the_commands_in_the_docs_have_their_options(uf):
    text = (
        "\n".join(page.read_text("utf-8") for page in PAGES)
        .replace("uf-convert", "uf convert")
        .replace("uf-bench", "uf bench")
    )
    commands = re.findall(r"(?:^|`|\| )uf ((?:bench )?[a-z]+)([^`#|\n]*)", text, re.MULTILINE)
    assert len(commands) > 30
    for command, rest in commands:
        outcome = uf(*command.split(), "--help")
        assert outcome.exit_code == 0, command
        assert set(re.findall(r"--[a-z-]+", rest)) <= set(re.findall(r"--[a-z-]+", outcome.stdout)), command


def test_the_table_of_corpora_is_the_recipes():
    assert corpora_page.PAGE.read_text("utf-8") == corpora_page.page()


def test_ci_calls_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text()


def test_the_reference_is_in_step():
    """Rewrite it with: python -m benchmarks.reference_pages"""
    for path, text in reference_pages.pages().items():
        assert path.read_text("utf-8") == text
        assert "\nNone\n" not in text, "a public name has no docstring"


def test_the_example_row_is_valid(tmp_path):
    (row,) = re.findall(r"^```json\n(.*?)^```", (ROOT / "docs/schema.md").read_text("utf-8"), re.DOTALL | re.MULTILINE)
    (tmp_path / "row.jsonl").write_text(" ".join(row.split()))
    assert validate(tmp_path / "row.jsonl").faults == []
