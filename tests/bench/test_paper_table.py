import csv
import io
import shutil
import subprocess

import numpy as np
import pytest

import unified_factuality as uf
from unified_factuality.bench.paper_table import holm

ODD = "[=my_model] 50% & $x$ #1 {a}~^<b>|c,d--e"


@pytest.fixture
def results(here, gold, write):
    (here / "seeds").mkdir()
    for seed, shift in enumerate((0.19, 0.2, 0.21)):
        write(f"seeds/{seed}.csv", {item: score + shift for item, score in gold.items()})
    uf.score("uw", "seeds", name="best")
    uf.score("uw", {item: score + 0.201 for item, score in gold.items()}, name="close")
    uf.score("uw", dict.fromkeys(gold, 0), name=ODD)
    uf.score("dlef_en", {document.id: "CT+" for document in uf.Store().documents("dlef_en")}, name="best")


def test_the_figures(results):
    made = uf.table("uw", systems=f"close,{ODD},best", metrics=["MAE"])
    close, odd, best = made.figures
    assert (best.mean, best.deviation, best.seeds) == pytest.approx((0.2, 0.01, 3))
    assert [(f.best, f.is_worse) for f in made.figures] == [(False, False), (False, True), (True, False)]
    assert odd.corrected_p_value == 2 * uf.compare("best", ODD, "uw").p_value
    assert "| close | 0.201 |\n" in made.text
    assert "| best | **0.200** ± 0.010 |\n" in made.text
    assert f"{odd.mean:.3f}† |" in made.text
    assert close.signature in made.text
    assert "@inproceedings{lee2015event" in made.bibtex


def test_holm():
    assert holm({"a": 0.04, "b": 0.01, "c": 0.03, "d": 0.9}) == pytest.approx(
        {"b": 0.04, "c": 0.09, "a": 0.09, "d": 0.9}
    )


def test_reported_rows_are_marked_and_never_best(results):
    made = uf.table(["uw", "dlef_en"], systems="best", reported=True)
    assert "(second-hand) | 0.346 | 0.863 |  |  |" in made.text
    assert "(estimated) |  | 0.96 |  |  |" in made.text
    assert "| SDIN, Zhang et al. (2023) (reported) |  |  | 0.9209 | 0.9489 |" in made.text
    assert {figure.system for figure in made.figures if figure.best} == {"best"}


def test_csv_keeps_names_as_text_and_figures_whole(results, gold):
    uf.score("uw", dict.fromkeys(gold, 1), name="=1+1")
    rows = {
        row["system"]: row for row in csv.DictReader(io.StringIO(uf.table("uw", metrics=["mae"], format="csv").text))
    }
    assert rows.keys() == {"'=1+1", ODD, "best", "close"}
    assert float(rows[ODD]["mean"]) == pytest.approx(np.abs(list(gold.values())).mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": "best,bset"}, "no result is called 'bset'"),
        ({"metrics": ["mae", "rmse"]}, "no metric 'rmse'"),
        ({"format": "docx"}, "unknown format"),
        ({"split": "validation"}, "no result with the signature"),
        ({"output": "seeds/0.csv"}, "the file exists"),
    ],
)
def test_refusals(options, message, results):
    with pytest.raises(uf.UserError, match=message):
        uf.table("uw", **options)


def test_latex_compiles_and_names_stay_text(uf, results, here):
    assert uf("bench", "table", "uw", "dlef_en", "--reported", "-o", "table.tex").exit_code == 0
    assert r"\textbf{0.200}" in (here / "table.tex").read_text("utf-8")
    if not all(map(shutil.which, ("pdflatex", "bibtex", "pdftotext"))):
        pytest.skip("needs pdflatex, bibtex and pdftotext on PATH")
    (here / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[margin=1cm]{geometry}\usepackage{booktabs}"
        r"\begin{document}\input{table}\bibliographystyle{plain}\bibliography{table}\end{document}"
    )
    latex = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper"]
    for command in (latex, ["bibtex", "paper"], latex, ["pdftotext", "paper.pdf"]):
        subprocess.run(command, check=True, capture_output=True)
    text = (here / "paper.txt").read_text("utf-8")
    assert all(words in text for words in ("[=my", "50% & $x$ #1 {a}", "<b>|c,d--e", "Kenton Lee"))


def test_a_file_is_not_written_under_another_formats_suffix(results, here):
    with pytest.raises(uf.UserError, match=r"not as \.xlsx"):
        uf.table("uw", output="table.xlsx")
    assert not (here / "table.xlsx").exists()


def test_the_interval_of_a_gap_in_f1_stays_within_one(here, gold, write):
    for name, shifts in {"steady": (0, 0.1), "wild": (0, -6)}.items():
        (here / name).mkdir()
        for seed, shift in enumerate(shifts):
            write(f"{name}/{seed}.csv", dict.fromkeys(gold, 2.5 + shift))
    assert uf.compare("steady", "wild", "uw").metrics["micro_f1"].interval == (-1, 1)
