"""Times a whole process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts from its parent's, so a small process in between starts it and reports.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=file)
sys.exit(bool(status))
"""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def script(name: str) -> str:
    """A console script of the environment that runs the benchmark."""
    return str(Path(sys.executable).with_name(name))


def cost_of(command: Sequence[str | os.PathLike[str]], cwd: Path | None = None) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report:
        measured = [sys.executable, "-S", "-c", _MEASURE, report.name, *command]
        done = subprocess.run(measured, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr}")
        return Cost(*map(float, report.read().split()))
