import json
import re
import shutil
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unified_factuality as uf
from tests.files import edit
from unified_factuality.bench.ranking import ranks

HOSTILE = "<img src=x onerror=alert(1)> | *b*"


@pytest.fixture
def board(here, gold):
    for name, shifts in {"near": [0.6, 0.7], "nearly": [0.71, 0.6], HOSTILE: [1.2, 1.2]}.items():
        scores = {item: score + shifts[int(item.split("/")[2]) % 2] for item, score in gold.items()}
        uf.score("uw", scores, name=name, trained_on=["uw"], note=HOSTILE if name == HOSTILE else None)
    uf.run("all-factual", "uw")
    return uf.leaderboard()


def change_record(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_ranks_and_ties(board):
    (table,) = board.tables
    assert [(row.rank, row.places, row.name) for row in table.rows] == [
        (1, (1, 2), "near"),
        (1, (1, 2), "nearly"),
        (3, (3, 3), HOSTILE),
        (4, (4, 4), "all-factual"),
    ]
    assert [row.p_value for row in table.rows[1:]] == [uf.compare("near", r.name, "uw").p_value for r in table.rows[1:]]
    measured, reported = board.markdown.read_text("utf-8").split("## Reported by papers, not rerun")
    assert r"| 3 | \<img src=x onerror=alert(1)\> \| \*b\* \[note 1\] (submitted; not checked for shared" in measured
    assert "| all-factual | " in measured
    assert table.signature in measured
    assert "differs from the published corpus" in measured
    assert "91.92" in reported


def test_published_scores_stand_beside_their_table(board):
    measured, reported = board.markdown.read_text("utf-8").split("## Reported by papers, not rerun")
    assert "| Supervised | .42 | .66 |" in measured
    assert all(f"#### {kind}, not ranked" in measured for kind in ("Reported", "Second-hand", "Estimated"))
    assert "| uw |" not in reported
    assert "| meantime_2017 | Supervised | .34 | .47 |" in reported


@given(st.integers(1, 7), st.randoms())
def test_systems_that_cannot_be_told_apart_share_a_rank(count, rng):
    pairs = list(combinations(range(count), 2))
    differ = {pair for pair in pairs if rng.random() < 0.8}
    found = ranks(count, differ)
    assert all(found[above] == found[below] for above, below in set(pairs) - differ)
    assert ranks(count, pairs) == list(range(1, count + 1))


def test_a_tie_is_not_only_one_with_the_leader():
    assert ranks(4, {(0, 2), (0, 3), (1, 3), (2, 3)}) == [1, 1, 1, 4]


def test_training_time_and_unreadable_answers(board, here, gold):
    record = here / "results/uw/all-factual/seed-0.json"
    change_record(record, train_seconds=3, earlier_seconds=414, unreadable=5)
    assert f"| 5 of {len(gold)} | uw | 1 | 7 min |" in uf.leaderboard().markdown.read_text("utf-8")
    setup = json.loads(record.read_text())["setup"] | {"stamps": {"setting encoder": "0"}}
    change_record(record, earlier_seconds=None, setup=setup)
    assert r"| \> 3 s |" in uf.leaderboard().markdown.read_text("utf-8")


def test_gold_on_the_board_is_marked(here, gold):
    uf.score("uw", gold, name="oracle")
    assert "Note 1. Every score or every class equals the gold" in uf.leaderboard().markdown.read_text("utf-8")


def test_across_corpora(here, gold):
    uf.score("uw", dict.fromkeys(gold, 1), name="mine+train-on=uds_ih2", trained_on="uds_ih2")
    uf.score("uw", dict.fromkeys(gold, 2), name="local", trained_on="uw")
    before, across = uf.leaderboard().markdown.read_text("utf-8").split("### Across corpora")
    assert "| mine (submitted" in across
    assert "local" not in across
    assert ("has happened" in before, "has happened" in across) == (False, True)


def test_a_pilot_is_marked_and_never_ranked(here, gold):
    scores = uf.score("uw", dict.fromkeys(gold, 1), sample=12, name="pilot")
    assert (scores.items, "pilot:12" in scores.signature, "never ranked" in scores.notes[0]) == (12, True, True)
    board = uf.leaderboard()
    assert (board.tables, board.skipped) == ([], ["uw: pilot is a pilot"])
    uf.score("uw", dict.fromkeys(gold, 1), name="whole")
    with pytest.raises(uf.UserError, match="only equal signatures"):
        uf.compare("pilot", "whole", "uw")
    assert uf.compare("pilot", "whole", "uw", sample=12).metrics["mae"].b == scores.metrics["mae"]


def test_a_taken_name_gains_no_other_system_as_a_seed(board, here, gold, write):
    for name in ("near", "all-factual"):
        with pytest.raises(uf.UserError, match="name is taken"):
            uf.score("uw", dict.fromkeys(gold, 1), name=name, trained_on=["uw"], seed=1)
    with pytest.raises(uf.UserError, match="this name has a result with"):
        uf.score("uw", "results/uw/all-factual", name="all-factual")
    assert uf.leaderboard().tables == board.tables


def test_a_folder_of_seeds(here, gold, write, capsys):
    (here / "seeds").mkdir()
    (here / "seeds/train.log").touch()
    for seed, shift in {13: 1, 7: 2}.items():
        write(f"seeds/bert2-seed{seed}.csv", {item: score + shift for item, score in gold.items()})
    uf.score("uw", "seeds/bert2-seed7.csv", name="mine", seed=7)
    assert uf.score("uw", "seeds", name="mine").metrics["mae"] == pytest.approx(1.5)
    assert "train.log" in capsys.readouterr().err
    assert {path.name for path in here.glob("results/uw/mine/*.json")} == {"seed-7.json", "seed-13.json"}
    assert uf.score("uw", "results/uw/mine") == uf.score("uw", "seeds") == uf.leaderboard().tables[0].rows[0].scores
    assert uf.compare("seeds", "mine", "uw").seeds == (2, 2)


def test_trained_on_takes_known_names(here, gold):
    with pytest.raises(uf.UserError, match="'UWW' is none"):
        uf.score("uw", dict.fromkeys(gold, 1), name="mine", trained_on=["UWW"])
    uf.score("uw", dict.fromkeys(gold, 1), name="mine", trained_on=["UW", "other", "rp"])
    assert uf.leaderboard().tables[0].rows[0].trained_on == ("other", "rp", "uw")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": "dlef_en"}, "config is uw, not dlef_en"),
        ({"task": "detection"}, "task is mention, not detection"),
        ({"split": "dev"}, "split is test, not validation"),
        ({"end_to_end": True}, "setting is gold, not end-to-end"),
        ({"folds": [1]}, "no folds"),
    ],
)
def test_compare_obeys_its_options_or_refuses(options, message, board):
    with pytest.raises(uf.UserError, match=message):
        uf.compare("results/uw/near/seed-0.jsonl", "results/uw/nearly/seed-0.json", **options)


def test_folds_do_not_let_compare_mix_settings(here):
    labels = {document.id: "CT+" for document in uf.Store().documents("dlef_en")}
    uf.score("dlef_en", labels, name="given")
    uf.score("dlef_en", labels, name="found", end_to_end=True)
    with pytest.raises(uf.UserError, match="only equal signatures"):
        uf.compare("given", "found", "dlef_en", folds=[0])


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
        page.locator("table").first.get_by_role("link", name="uw").click()
        table = page.locator("section:target table").first

        def sorted_by(title, column):
            table.get_by_role("button", name=re.compile(rf"^{title}\W*$")).press("Enter")
            return [text.split("\n")[0] for text in table.locator(f"td:nth-child({column})").all_inner_texts()]

        best_first = ["near", "nearly", f"{HOSTILE} note\xa01", "all-factual"]
        assert sorted_by("MAE", 2) == sorted_by("MAE", 2)[::-1] == best_first
        *defined, undefined = sorted_by("r", 5)
        assert (defined, undefined) == (sorted(defined, reverse=True), "–")
        assert sorted_by("r", 5) == [*sorted(defined), "–"]

        page.set_viewport_size({"width": 375, "height": 667})
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        table.locator("th").last.scroll_into_view_if_needed()
        assert table.locator("td").first.bounding_box()["x"] < -100
        name = table.locator("td.name").first.bounding_box()
        assert 0 <= name["x"] < name["x"] + name["width"] < 375 / 2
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
    assert {"uw", "dlef_zh"} <= done["documents"].keys()
    assert [path.name for path in tmp_path.iterdir()] == ["uf-demo"]
    assert all(words in Path(done["page"]).read_text("utf-8") for words in ("are not results", "rule-based"))
    assert "folder of its own" in uf("demo", "-o", tmp_path).stderr
