"""uf-convert against the plain script, as whole processes, taking turns.

python -m benchmarks.convert_speed [--runs N] [dlef] [dlef_x10] [meantime=MEANTIME.zip] [e3c=FOLDER]
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import synthetic
from benchmarks.timing import Cost, cost_of, script
from unified_factuality.cli.output import print_table

PLAIN = Path(__file__).with_name("plain_convert.py")


def compare(corpus: str, source: Path, scratch: Path, runs: int) -> tuple[float, ...]:
    ours, plain = list[Cost](), list[Cost]()
    for _ in range(runs):
        shutil.rmtree(scratch / "store", ignore_errors=True)
        ours.append(cost_of([script("uf-convert"), source, "-o", scratch / "store"]))
        plain.append(cost_of([sys.executable, PLAIN, corpus, source, scratch / "plain.parquet"]))
    wall, cpu = (
        [median(getattr(c, key) for c in side) for side in (ours, plain)] for key in ("seconds", "cpu_seconds")
    )
    return *wall, wall[1] / wall[0], cpu[1] / cpu[0]


def generated_dlef(folder: Path, times: int) -> Path:
    """Chinese DLEF's 4,649 documents and about 19,000 mentions, with 15 sentences of about 45 characters each."""
    synthetic.dlef(synthetic.texts(4649 * times, 15, 30, 18962 / 4649 / 15, chinese=True), folder, chinese=True)
    return folder / "chinese.xml"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("inputs", nargs="+")
    arguments = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for given in arguments.inputs:
            name, _, path = given.partition("=")
            corpus, _, times = name.partition("_x")
            source = Path(path) if path else generated_dlef(Path(folder), int(times or 1))
            rows.append((name, *compare(corpus, source, Path(folder), arguments.runs)))
    print_table((f"median of {arguments.runs}", "uf-convert, s", "plain, s", "times as fast", "by CPU time"), rows)


if __name__ == "__main__":
    main()
