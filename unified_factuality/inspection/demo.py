"""`uf demo`: the whole path, from native files to a leaderboard, on the invented samples and offline."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import datasets

from unified_factuality.bench.leaderboard import leaderboard
from unified_factuality.bench.run import run
from unified_factuality.conversion.convert import convert
from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike, shipped

_MARK = ".uf-demo"
_RUNS = {"all-factual": ["uw", "dlef_zh"], "rule-based": ["uw"], "mention-vote": ["dlef_zh"]}


@dataclass(frozen=True)
class Demo:
    store: Path
    documents: dict[str, dict[str, int]]
    page: Path


def demo(folder: PathLike = "uf-demo") -> Demo:
    """Works in a folder of its own, and leaves the user's store and results alone."""
    home = Path(folder)
    if home.exists() and not (home / _MARK).exists() and any(home.iterdir()):
        raise UserError(
            "the demo needs a folder of its own, and this one is in use", home, hint="Name another with -o."
        )
    home.mkdir(parents=True, exist_ok=True)
    (home / _MARK).touch()
    done = convert(sorted(shipped("converters").glob("*/sample")), home / "unified_factuality")
    cache, documents = home / ".cache", {}
    bars_were_on = datasets.is_progress_bar_enabled()
    datasets.disable_progress_bars()
    try:
        for config in done.configs:
            loaded = datasets.load_dataset(
                str(done.store.absolute()), config, cache_dir=str(cache), keep_in_memory=True
            )
            documents[config] = {str(split): len(rows) for split, rows in loaded.items()}
    finally:
        shutil.rmtree(cache, ignore_errors=True)
        if bars_were_on:
            datasets.enable_progress_bars()
    for model, configs in _RUNS.items():
        run(model, configs, data=done.store, results=home / "results")
    return Demo(done.store, documents, leaderboard(home / "results", home, data=done.store, samples=True).html)
