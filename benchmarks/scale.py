"""Time and peak memory of every command and public function, as whole processes.

    python -m benchmarks.scale SMALL_CORPUS [WORD...]

SMALL_CORPUS is the folder of the smallest real corpus, meantime_2017. The generated inputs hold 10 and 100 times the
words and mentions of MEANTIME, in several shapes. WORDs keep only the shapes or commands that contain them.
encoder_speed.py times `annotate`.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import synthetic
from benchmarks.timing import Cost, cost_of, script
from unified_factuality.readers.files import SAMPLE_MARK
from unified_factuality.store.card import table

WORDS, EVENTS_A_WORD = 40_000, 0.05
# Shape: its format, and (sentences a document, words a sentence). None stands for all the sentences.
SHAPES: dict[str, tuple[str, int | None, int]] = {
    "ordinary": ("conll", 1, 25),
    "one huge document": ("cat", None, 25),
    "many small files": ("brat", 4, 25),
    "long sentences": ("spans", 1, 2_000),
}


def commands(config: str) -> dict[str, list[str]]:
    uf, answers = script("uf"), f"results/{config}/all-factual/seed-0.jsonl"

    def python(code: str) -> list[str]:
        return [sys.executable, "-c", f"import unified_factuality as uf; config = {config!r}; {code}"]

    load = "uf.load_dataset('unified_factuality', config, cache_dir='cache')"
    return {
        "list": [uf, "list"],
        "info": [uf, "info", config],
        "stats": [uf, "stats"],
        "view": [uf, "view", config],
        "audit": [uf, "audit"],
        "validate": [uf, "validate"],
        "export": [uf, "export", config, "-o", "out.jsonl"],
        "export, CSV": [uf, "export", config, "-o", "out.csv"],
        "publish --to": [uf, "publish", "owner/name", "--to", "repository", "--include", config],
        "bench run": [uf, "bench", "run", "all-factual", config],
        "bench score": [uf, "bench", "score", config, answers],
        "bench score --by": [uf, "bench", "score", config, answers, "--by", "class"],
        "bench compare": [uf, "bench", "compare", answers, answers],
        "bench leaderboard": [uf, "bench", "leaderboard"],
        "bench table": [uf, "bench", "table", config],
        "bench sentences": [uf, "bench", "sentences", config],
        "load_dataset()": python(load),
        'view="mentions"': python(load.replace("config,", "config, view='mentions',")),
        'view="tokens"': python(load.replace("config,", "config, view='tokens',")),
        "mentions()": python(f"uf.mentions({load})"),
        "documents()": python(f"uf.documents({load})"),
        "combine()": python("uf.combine([config])"),
    }


def measured(source: Path, config: str, options: Sequence[str], wanted: Sequence[str]) -> Iterator[tuple[str, Cost]]:
    with tempfile.TemporaryDirectory() as folder:
        yield "convert", cost_of([script("uf-convert"), source, *options], Path(folder))
        for name, command in commands(config).items():
            if not wanted or any(word in name for word in wanted):
                yield name, cost_of(command, Path(folder))


def generated(shape: str, times: int, folder: Path) -> None:
    format, sentences, words = SHAPES[shape]
    total = WORDS * times // words
    sentences = sentences or total
    synthetic.FORMATS[format][0](synthetic.texts(total // sentences, sentences, words, words * EVENTS_A_WORD), folder)
    for path in folder.rglob("*.*"):  # unmarked, or the leaderboard would skip its work; no score leaves this folder
        path.write_bytes(path.read_bytes().replace(SAMPLE_MARK, b""))
    config = '[configs.made]\nsplits = "folds"\n' if format == "cat" else '[configs.made]\nsplits = "released"\n'
    labels = _LABELS if format == "cat" else ""
    (folder / "recipe.toml").write_text(f'corpus = "made"\nformat = "{format}"\n{config}{labels}')


_LABELS = '[labels]\nfacets = [["POS", "NEG"], ["CERTAIN", "POSSIBLE", "UNDERSPECIFIED"], ["FUTURE", "NON_FUTURE"]]\n'
_LABELS += 'scores = { "POS CERTAIN *" = 3, "NEG *" = -3, "*" = 1 }\n'


def main(small: Path, words: Sequence[str]) -> None:
    shapes = [shape for shape in SHAPES if any(word in shape for word in words)]
    wanted = [word for word in words if not any(word in shape for shape in SHAPES)]
    columns = {"smallest real": dict(measured(small.absolute(), "meantime_2017", [], wanted))}
    for shape in shapes or SHAPES:
        for times in (10, 100):
            with tempfile.TemporaryDirectory() as folder:
                generated(shape, times, Path(folder))
                costs = measured(Path(folder), "made", ["--recipe", f"{folder}/recipe.toml"], wanted)
                columns[f"{shape} ×{times}"] = dict(costs)
            seconds = {name: round(cost.cpu_seconds, 1) for name, cost in columns[f"{shape} ×{times}"].items()}
            print(f"{shape} ×{times}: {seconds}", file=sys.stderr)
    rows = (
        [name, *(f"{costs[name].cpu_seconds:.1f} / {costs[name].megabytes:.0f}" for costs in columns.values())]
        for name in columns["smallest real"]
    )
    print(table(["CPU seconds / peak MB", *columns], rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
