import json

import pytest

from unified_factuality.bench.suites import suite


@pytest.mark.parametrize(
    ("name", "config", "runs"),
    [("table4", "dlef_zh", 5), ("table5", "dlef_en", 3), ("table6", "dlef_v2_zh", 5), ("table7", "dlef_en", 7)],
)
def test_each_table_runs_beside_its_published_figures(name, config, runs, sample_store, encoder, asked, tmp_path):
    settings = {"encoder": encoder, "epochs": 1}
    found = suite(name, configs=[config], settings=settings, folds=[0], data=sample_store, results=tmp_path)
    assert f"Table {name[-1]}" in found.published.title
    assert len(found.runs) == len(list(tmp_path.glob(f"{config}/*/seed-0.jsonl"))) == runs
    for path in tmp_path.glob(f"{config}/sdin*/seed-0.jsonl"):
        first = json.loads(path.read_text().splitlines()[0])
        assert name == "table5" or sum(weight["weight"] for weight in first["weights"]) == pytest.approx(1, abs=1e-3)
