#!/usr/bin/env bash
# Regenerates docs/leaderboard.* by rescoring the predictions in benchmarks/results/. Nothing is trained.
# Corpora that the store ($UF_DATA) lacks are downloaded.
# With --rerun, the baselines whose code has changed are first run again. The encoder's rows come from encoder.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
case "${1-}" in
"" | --rerun) ;;
*) echo "usage: $0 [--rerun]" >&2 && exit 2 ;;
esac

python - <<'PYTHON'
from pathlib import Path

import unified_factuality as uf

missing = {folder.name for folder in Path("benchmarks/results").glob("[!.]*/")} - uf.Store().configs.keys()
if missing:
    uf.convert(download=sorted(missing))
PYTHON
if [ "${1-}" = --rerun ]; then
    uf-bench suite baselines --results benchmarks/results
fi
uf-bench leaderboard --results benchmarks/results -o docs >/dev/null
