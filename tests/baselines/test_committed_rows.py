"""The board's rows are what today's code gives. After a change to a baseline, run benchmarks/leaderboard.sh --rerun."""

import json
from pathlib import Path

import pytest

import unified_factuality as uf

RESULTS = Path(__file__).parents[2] / "benchmarks" / "results"


@pytest.mark.parametrize(("model", "config"), [("rule-based", "uw"), ("supervised", "meantime_2017")])
def test_a_baseline_run_again_has_its_committed_score(model, config, real_store, tmp_path):
    uf.run(model, config, data=real_store, results=tmp_path)
    fresh, committed = (json.loads((top / config / model / "seed-0.json").read_text()) for top in (tmp_path, RESULTS))
    assert fresh["signature"] == committed["signature"]
    for metric in ("mae", "pearson"):
        assert fresh["metrics"][metric] == pytest.approx(committed["metrics"][metric], abs=0.001)
