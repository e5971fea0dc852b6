import json
import shutil
from pathlib import Path

import pytest

import unified_factuality as uf
from tests.files import edit

HOSTILE = "<img src=x onerror=alert(1)> | *b*"


@pytest.fixture
def board(here, gold, write):
    for name, shifts in {"near": [0.1, 0.2], "nearly": [0.21, 0.1], HOSTILE: [1, 1]}.items():
        scores = {item: score + shifts[int(item.split("/")[2]) % 2] for item, score in gold.items()}
        uf.score("uw", write("a.csv", scores), name=name, trained_on=["uw"])
    uf.run("all-factual", "uw")
    return uf.leaderboard()


def test_ranks_and_ties(board):
    (table,) = board.tables
    assert [(row.rank, row.name) for row in table.rows] == [
        (1, "near"),
        (1, "nearly"),
        (3, HOSTILE),
        (4, "all-factual"),
    ]
    measured, reported = board.markdown.read_text("utf-8").split("## Reported by papers, not rerun")
    assert r"| 3 | \<img src=x onerror=alert(1)\> \| \*b\* | 1.000 " in measured
    assert table.signature in measured
    assert "differs from the published corpus" in measured
    assert "91.92" in reported


def test_figures_come_from_the_predictions(board, here):
    edit(here / "results/uw/all-factual/seed-0.json", '"mae": ', '"mae": 0.0, "was": ')
    assert uf.leaderboard().tables == board.tables
    edit(here / "results/uw/all-factual/seed-0.jsonl", "uw/test", "uw/best")
    with pytest.raises(uf.UserError, match="1 missing"):
        uf.leaderboard()


def test_only_equal_signatures_are_ranked_together(here):
    uf.run("all-factual", "dlef_en")
    uf.run("majority", "dlef_en", folds=[0])
    uf.run("majority", "uw", split="validation")
    assert [[row.name for row in table.rows] for table in uf.leaderboard().tables] == [["all-factual"], ["majority"]]
    with pytest.raises(uf.UserError, match="only equal signatures"):
        uf.compare("all-factual", "majority", "dlef_en")


def test_samples_and_other_data_never_appear(here, sample_store):
    uf.run("all-factual", "uw", data=sample_store)
    uf.run("majority", "uw")
    board = uf.leaderboard(data=sample_store)
    assert (board.tables, len(board.skipped)) == ([], 2)


def test_nothing_of_the_users_is_overwritten(board, here, gold, write):
    with pytest.raises(uf.UserError, match="other predictions"):
        uf.score("uw", write("a.csv", gold), name="near", trained_on=["uw"])
    (here / "leaderboard.md").write_text("Mine")
    with pytest.raises(uf.UserError, match="did not write"):
        uf.leaderboard(output=here)


def test_the_page_in_a_browser(board):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=chromium).new_page(), []
        for kind in ("request", "dialog", "pageerror"):
            page.on(kind, lambda event: events.append(event))
        page.goto(board.html.absolute().as_uri())
        table, orders = page.locator("table").first, []
        for column in (2, 2, 3, 3):  # MAE, then r
            table.locator("th button").nth(column).click()
            orders.append(table.locator("td:nth-child(2)").all_inner_texts())
    assert orders[0] == orders[1][::-1] == ["near", "nearly", HOSTILE, "all-factual"]
    assert orders[2][-1] == orders[3][-1] == "all-factual"
    assert len(events) == 1


def test_the_committed_board_is_that_of_the_committed_predictions(real_store, tmp_path):
    root = Path(__file__).parents[2]
    board = uf.leaderboard(root / "benchmarks/results", tmp_path, data=real_store)
    assert ({table.config for table in board.tables}, board.skipped) == (uf.Store(real_store).configs.keys(), [])
    assert board.markdown.read_bytes() == (root / "docs/leaderboard.md").read_bytes()


def test_demo(uf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UF_DATA", str(tmp_path / "mine"))
    done = json.loads(uf("demo", "--json").stdout)
    assert (len(done["documents"]), [path.name for path in tmp_path.iterdir()]) == (17, ["uf-demo"])
    assert all(words in Path(done["page"]).read_text("utf-8") for words in ("are not results", "rule-based"))
    assert "folder of its own" in uf("demo", "-o", tmp_path).stderr
