"""uf-convert against the plain script, as whole processes, taking turns.

python -m benchmarks.convert_speed MEANTIME.zip
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import synthetic
from benchmarks.timing import Cost, cost_of, script
from unified_factuality.cli.output import print_table

RUNS = 7
PLAIN = Path(__file__).with_name("plain_convert.py")


def compare(corpus: str, source: Path, scratch: Path) -> tuple[float, ...]:
    ours, plain = list[Cost](), list[Cost]()
    for _ in range(RUNS):
        shutil.rmtree(scratch / "store", ignore_errors=True)
        ours.append(cost_of([script("uf-convert"), source, "-o", scratch / "store"]))
        plain.append(cost_of([sys.executable, PLAIN, corpus, source, scratch / "plain.parquet"]))
    wall, cpu = (
        [median(getattr(c, key) for c in side) for side in (ours, plain)] for key in ("seconds", "cpu_seconds")
    )
    return *wall, wall[1] / wall[0], cpu[1] / cpu[0]


def main(meantime: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # Chinese DLEF's 4,649 documents and about 19,000 mentions, with 15 sentences of about 45 characters each
        synthetic.dlef(synthetic.texts(4649, 15, 30, 18962 / 4649 / 15, chinese=True), scratch, chinese=True)
        inputs = {"meantime": meantime, "dlef": scratch / "chinese.xml"}
        rows = [(corpus, *compare(corpus, source, scratch)) for corpus, source in inputs.items()]
    print_table((f"median of {RUNS}", "uf-convert, s", "plain, s", "times as fast", "by CPU time"), rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
