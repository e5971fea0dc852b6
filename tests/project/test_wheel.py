import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import datasets

import unified_factuality as uf
from unified_factuality.schema.recipes import known_configs

ROOT = Path(__file__).parents[2]
# The libraries of the extras are installed here, so they are made unimportable
DEMO = """
from importlib.machinery import PathFinder
extras = {"torch", "transformers", "spacy", "sklearn", "scipy", "accelerate", "peft", "openai"}
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in extras else find(name, *rest)
import unified_factuality as uf
from unified_factuality.models.registry import MODELS
print(uf.__file__, len(uf.demo().documents))
for model in MODELS.keys() - {"base", "large", "multilingual"}:  # each runs, or says what to install
    config = "dlef_v2_en" if model in ("sdin", "doc-encoder", "mention-vote", "nli") else "uw"
    settings = {"url": "http://127.0.0.1:9/v1", "model": "none"} if model == "llm" else {}
    try:
        uf.run(model, config, settings=settings, data="uf-demo/unified_factuality")
    except uf.UserError as error:
        assert "[bench]" in str(error), error
"""


def test_a_checkout_with_a_store_in_its_package(tmp_path, monkeypatch):
    """The stock call works in its root. Its wheel holds no store, and runs the demo without the extras."""
    litter = shutil.ignore_patterns(".*", "__pycache__", "results", "tests", "docs", "uf-demo", "dist")
    checkout = Path(shutil.copytree(ROOT, tmp_path / "checkout", ignore=litter))
    shutil.rmtree(checkout / "unified_factuality/data", ignore_errors=True)
    (checkout / "unified_factuality/README.md").unlink(missing_ok=True)
    monkeypatch.chdir(checkout)
    uf.convert("converters/dlef/sample")
    assert sum(datasets.load_dataset("unified_factuality", "dlef_zh").num_rows.values()) == 12

    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], check=True)
    with zipfile.ZipFile(next(checkout.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name.removeprefix("unified_factuality/") for name in wheel.namelist() if ".dist-info" not in name}
    own = {path.relative_to(checkout / "unified_factuality") for path in checkout.glob("unified_factuality/**/*.*")}
    assert {name for name in packed if not name.startswith("shipped/")} == {
        path.as_posix() for path in own if path.parts[0] not in ("data", "README.md")
    }
    assert "shipped/benchmarks/suites/table4.toml" in packed
    assert {name.split("/")[2] for name in packed if name.endswith(".safetensors")} == {"base", "large", "multilingual"}
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output([sys.executable, "-c", DEMO], cwd=tmp_path, env=environment, text=True)
    assert printed.split() == [str(tmp_path / "site/unified_factuality/__init__.py"), str(len(known_configs()))]
