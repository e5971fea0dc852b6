"""`uf demo`: the whole path, from native files to a leaderboard, on the invented samples and offline."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import datasets

from unified_factuality.bench.leaderboard import leaderboard
from unified_factuality.bench.run import run
from unified_factuality.conversion.convert import convert
from unified_factuality.errors import UserError
from unified_factuality.inspection.view import view
from unified_factuality.paths import PathLike, shipped
from unified_factuality.schema.labels import LABELS, Label
from unified_factuality.store.reading import Store

_MARK = ".uf-demo"
_RUNS = {"all-factual": ["uw", "dlef_zh"], "rule-based": ["uw"], "mention-vote": ["dlef_zh"]}
_EXAMPLES_FROM = {"CT+": "uw", "PS+": "meantime", "CT-": "dlef_zh", "PS-": "factbank", "Uu": "factbank"}


@dataclass(frozen=True)
class Example:
    config: str
    sentence: str
    trigger: str
    score: float | None
    label: Label


@dataclass(frozen=True)
class Demo:
    """`documents` counts each config's splits. `page` is a leaderboard, and `viewer` a corpus's page."""

    store: Path
    documents: dict[str, dict[str, int]]
    page: Path
    viewer: Path
    examples: list[Example]


def demo(folder: PathLike = "uf-demo") -> Demo:
    """Converts, loads, shows and scores the invented samples, in a folder of its own."""
    home = Path(folder)
    if home.exists() and not (home / _MARK).exists() and any(home.iterdir()):
        raise UserError(
            "the demo needs a folder of its own, and this one is in use", home, hint="Name another with -o."
        )
    home.mkdir(parents=True, exist_ok=True)
    (home / _MARK).touch()
    samples = sorted(shipped("converters").glob("*/sample"))
    store = Store(convert(samples, home / "unified_factuality", replace=True).store)
    for model, configs in _RUNS.items():
        run(model, configs, data=store.folder, results=home / "results")
    board = leaderboard(home / "results", home, data=store.folder, samples=True)
    viewer = view("dlef_en", home, data=store.folder)
    return Demo(store.folder, _loaded(store), board.html, viewer.path, [_example(store, label) for label in LABELS])


def _loaded(store: Store) -> dict[str, dict[str, int]]:
    """The size of each split, as stock `datasets` finds it."""
    sizes = {}
    bars_were_on = datasets.is_progress_bar_enabled()
    datasets.disable_progress_bars()
    try:
        with tempfile.TemporaryDirectory() as cache:
            for config in store.configs:
                loaded = datasets.load_dataset(
                    str(store.folder.absolute()), config, cache_dir=cache, keep_in_memory=True
                )
                sizes[config] = {str(split): len(rows) for split, rows in loaded.items()}
    finally:
        if bars_were_on:
            datasets.enable_progress_bars()
    return sizes


def _example(store: Store, label: Label) -> Example:
    config = _EXAMPLES_FROM[label]
    examples = [
        Example(config, document.sentences[mention.sentence].text, mention.text, mention.score, label)
        for document in store.documents(config)
        for mention in document.mentions
        if mention.label == label
    ]
    return min(examples, key=lambda example: len(example.sentence))
