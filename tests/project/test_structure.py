import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import unified_factuality
from unified_factuality.paths import shipped

PACKAGE = Path(unified_factuality.__file__).parent
STAGES = ["", "text", "schema", "readers", "writers", "store", "conversion", "views", "tasks", "models", "bench"]
STAGES += ["annotation", "inspection", "sharing", "cli", "__main__"]
HEAVY = {"torch", "transformers", "datasets", "pandas", "numpy", "pyarrow", "lxml", "spacy", "sklearn", "matplotlib"}


def stage(parts):
    if parts[0] not in STAGES and not (PACKAGE / f"{parts[0]}.py").exists():
        raise AssertionError(f"{parts[0]} has no place in STAGES")
    return STAGES.index(parts[0]) if parts[0] in STAGES else 0


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            base = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (f"{base}{alias.name}".split(".") for alias in node.names)
            yield from (parts[1:] for parts in names if parts[0] == "unified_factuality" and parts[1:])


def test_nothing_imports_from_a_later_stage():
    edges = [
        (path.relative_to(PACKAGE).with_suffix("").parts, to) for path in PACKAGE.rglob("*.py") for to in imports(path)
    ]
    assert len(edges) > 100
    assert [(source, target) for source, target in edges if stage(target) > stage(source)] == []


def test_every_public_name_resolves():
    assert [name for name in unified_factuality.__all__ if not callable(getattr(unified_factuality, name))] == []


def imported(script, *arguments, cwd):
    command = [sys.executable, "-v", Path(sys.executable).with_name(script), *arguments]
    log = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True).stderr
    return set(re.findall(r"^import '(\w+)", log, re.MULTILINE))


@pytest.mark.parametrize("script", ["uf", "uf-convert", "uf-bench"])
def test_help_imports_nothing_heavy(script, tmp_path):
    assert imported(script, "--help", cwd=tmp_path) & {"unified_factuality", *HEAVY} == {"unified_factuality"}


def test_converting_imports_little_and_its_store_shadows_nothing(tmp_path):
    assert imported("uf-convert", shipped("converters/dlef/sample"), cwd=tmp_path) & HEAVY == {
        "lxml",
        "numpy",
        "pyarrow",
    }
    code = "import unified_factuality as uf; print(*uf.Store().configs)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).split() == [b"dlef_en", b"dlef_zh"]
