#!/usr/bin/env bash
# Regenerates the whole board. Results that are in benchmarks/results/ already are rescored, not trained again;
# delete a folder there to rerun it. The encoder's rows come from encoder.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
results=(--results benchmarks/results)

python - <<'PYTHON'
import unified_factuality as uf

missing = {"uw", "meantime", "meantime_2017", "uds_ih2", "commitmentbank", "megaveridicality", "rp"} - uf.Store().configs.keys()
if missing:
    uf.convert(download=sorted(missing))
PYTHON
uf-bench suite baselines "${results[@]}"
uf-bench leaderboard "${results[@]}" -o docs >/dev/null
