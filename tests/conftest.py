import io
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

import unified_factuality
from unified_factuality.cli.main import main
from unified_factuality.paths import shipped

# Set before the libraries read them: no test may reach the Hub, and workers share the cores.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _private_caches(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        cache = tmp_path_factory.mktemp("cache")
        patch.delenv("UF_DATA", raising=False)
        patch.setenv("UF_CACHE", str(cache / "uf"))
        patch.setenv("HF_DATASETS_CACHE", str(cache / "datasets"))
        patch.setenv("UF_MIRROR", "no-mirror://")  # a download that no test set up fails without a connection
        if "datasets" in sys.modules:
            patch.setattr(sys.modules["datasets"].config, "HF_DATASETS_CACHE", cache / "datasets")
        yield


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("UF_TEST_DATA")):
        pytest.skip("set UF_TEST_DATA to the folder of real corpora (docs/development.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_store(real_data, tmp_path_factory):
    inputs = [real_data / name for name in ("meantime", "glue_data", "meantime_nl", "e3c", "umr")]
    return unified_factuality.convert(inputs, tmp_path_factory.mktemp("real") / "store").store


@pytest.fixture(scope="session")
def sample_store(tmp_path_factory):
    inputs = sorted(shipped("converters").glob("*/sample"))
    return unified_factuality.convert(inputs, tmp_path_factory.mktemp("samples") / "store").store


@dataclass
class Outcome:
    exit_code: int
    stdout: str
    stderr: str


@pytest.fixture
def uf(capsys, monkeypatch):
    """Runs the command line in this process. A traceback fails the test."""

    def run(*arguments, stdin=None):
        if stdin is not None:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8"))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        code = stop.value.code
        return Outcome(1, out, f"{err}{code}\n") if isinstance(code, str) else Outcome(code or 0, out, err)

    return run


@pytest.fixture
def sample(tmp_path):
    """A copy of a converter's sample, to edit."""

    def copy(name, to=None):
        return Path(shutil.copytree(shipped(f"converters/{name}/sample"), tmp_path / (to or name)))

    return copy


@pytest.fixture
def converted(tmp_path_factory):
    """Converts into a new store, and gives the documents of one config by native id."""

    def convert(paths, config, **options):
        done = unified_factuality.convert(paths, tmp_path_factory.mktemp("store"), **options)
        return {d.native_id: d for d in unified_factuality.Store(done.store).documents(config)}

    return convert
