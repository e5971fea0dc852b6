"""uf-convert on a user's table against the plain pandas script, as whole processes, taking turns.

python -m benchmarks.table_speed
"""

import random
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.timing import Cost, cost_of, script
from unified_factuality.cli.output import print_table

RUNS = 3
PLAIN = Path(__file__).with_name("plain_table.py")
TABLES = (("csv", 2_000), ("csv", 200_000), ("xlsx", 2_000), ("xlsx", 50_000))
_FILLERS = ["the", "council", "said", "that", "it", "would", "not", "harbour", "on", "Monday", "and", "a", "report"]
_TRIGGERS = ["opened", "closed", "sold", "hired", "resigned", "merged"]


def invented_table(rows: int) -> pd.DataFrame:
    """Documents of ten sentences, each with 20 words and two events."""
    generator = random.Random(0)
    table = []
    for sentence in range(rows // 2):
        triggers = generator.sample(_TRIGGERS, 2)
        words = [*generator.choices(_FILLERS, k=18), *triggers]
        generator.shuffle(words)
        text = " ".join(words) + "."
        table += [(f"d{sentence // 10}", text, trigger, generator.randint(-15, 15) / 5) for trigger in triggers]
    return pd.DataFrame(table, columns=["document", "text", "trigger", "score"])


def compare(source: Path, scratch: Path) -> list[float]:
    ours, plain = list[Cost](), list[Cost]()
    for _ in range(RUNS):
        shutil.rmtree(scratch / "store", ignore_errors=True)
        ours.append(cost_of([script("uf-convert"), source, "--name", "mine", "-o", scratch / "store"]))
        plain.append(cost_of([sys.executable, PLAIN, source, scratch / "plain.parquet"]))
    seconds = [median(cost.cpu_seconds for cost in side) for side in (ours, plain)]
    return [*seconds, seconds[1] / seconds[0]]


def main() -> None:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for suffix, rows in TABLES:
            source = Path(folder, f"notes.{suffix}")
            if suffix == "csv":
                invented_table(rows).to_csv(source, index=False)
            else:
                invented_table(rows).to_excel(source, index=False)
            results.append((suffix, rows, *compare(source, Path(folder))))
    print_table((f"CPU time, median of {RUNS}", "rows", "uf-convert, s", "pandas, s", "times as fast"), results)


if __name__ == "__main__":
    main()
