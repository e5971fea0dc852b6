"""Several annotators' ratings become judgements, in whatever layout they come."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unified_factuality as uf
from tests.readers.test_own_corpus import workbook
from unified_factuality.readers import table
from unified_factuality.readers.drafts import Reading, ReadOptions
from unified_factuality.readers.files import File
from unified_factuality.schema.recipes import own_recipe
from unified_factuality.writers.table import csv_pieces

MENTIONS = ["The firm may cut jobs.,cut", "He did not go.,go"]
RATINGS = {"ann1": [1, -3], "ann2": [2, -3], "ann3": [1, -2]}
EXPECTED = [
    ("cut", pytest.approx(4 / 3), [("ann1", 1), ("ann2", 2), ("ann3", 1)]),
    ("go", pytest.approx(-8 / 3), [("ann1", -3), ("ann2", -3), ("ann3", -2)]),
]
WIDE = f"text,trigger,ann1,ann2,ann3\n{MENTIONS[0]},1,2,1\n{MENTIONS[1]},-3,-3,-2\n"
LONG = "text,trigger,annotator,score\n" + "".join(
    f"{mention},{name},{score}\n" for name in RATINGS for mention, score in zip(MENTIONS, RATINGS[name], strict=True)
)


def read(path, text=None, **fields):
    if text is not None:
        path.write_text(text, "utf-8")
    reading = Reading(own_recipe("mine"), ReadOptions(fields=fields))
    files = [File(each, each) for each in (sorted(path.rglob("*.csv")) if path.is_dir() else [path])]
    return [mention for found in table.read(files, reading) for mention in found.document.mentions], reading


def ratings(mentions):
    return [(m.text, m.score, [(j.annotator, j.score) for j in m.judgements]) for m in mentions]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (LONG, {}),
        (LONG.replace("annotator", "WorkerId"), {}),
        (LONG.replace("annotator", "who"), {"annotator": "Who"}),
        (WIDE, {}),
        (WIDE, {"score": "ann3, ANN1,ann2"}),
    ],
)
def test_long_and_wide_tables(tmp_path, text, fields):
    mentions, reading = read(tmp_path / "n.csv", text, **fields)
    assert (ratings(mentions), dict(reading.left_out["mine"])) == (EXPECTED, {})


@pytest.mark.parametrize("place", ["file", "folder", "sheet"])
def test_a_file_folder_or_sheet_for_each_annotator(tmp_path, place):
    sheets = {
        name: [["text", "trigger", "score"], *([*m.split(","), str(s)] for m, s in zip(MENTIONS, scores, strict=True))]
        for name, scores in RATINGS.items()
    }
    for name, rows in sheets.items():
        path = tmp_path / (f"{name}/n.csv" if place == "folder" else f"{name}.csv")
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(map(",".join, rows)))
    source = workbook(tmp_path / "n.xlsx", sheets) if place == "sheet" else tmp_path
    assert ratings(read(source, annotator=place)[0]) == EXPECTED
    with pytest.raises(uf.UserError, match=r"(?s)another value.*--field annotator="):
        read(source)


@given(st.permutations(LONG.splitlines()[1:]))
def test_the_order_of_rows_changes_no_value(tmp_path_factory, rows):
    mentions, _ = read(tmp_path_factory.mktemp("rows") / "n.csv", "\n".join([LONG.splitlines()[0], *rows]))
    assert sorted(ratings(mentions)) == EXPECTED


def test_missing_and_repeated_ratings(tmp_path):
    assert ratings(read(tmp_path / "n.csv", WIDE.replace("1,2,1", ",2,n/a"))[0])[0] == ("cut", 2, [("ann2", 2)])
    mentions, reading = read(tmp_path / "n.csv", f"{LONG}{MENTIONS[0]},ann1,1\n{MENTIONS[0]},ann4,\n")
    assert ratings(mentions) == EXPECTED
    assert (reading.left_out["mine"], reading.tallies["mine"]) == ({"a repeated row": 1}, {"rows without a value": 1})


@pytest.mark.parametrize(
    ("text", "fields", "message"),
    [
        (f"{LONG}{MENTIONS[0]},ann1,3\n", {}, "line 8: line 2 gives the same mention another value from ann1"),
        (f"{LONG}{MENTIONS[0]},,3\n", {}, "line 8: the row has no annotator"),
        (WIDE.replace("1,2,1", ",,"), {}, "line 2: the row has neither a score nor a label"),
        (WIDE.replace("1,2,1", "1,5,1"), {}, "line 2: the score 5 is outside"),
        (WIDE, {"score": "ann1,ann9"}, "ann1,ann2,ann3"),
        (WIDE.replace("ann", "label_").replace("-", ""), {}, "may be scores from -3 to 3 or class indices"),
        (LONG, {"annotator": "who"}, "lacks the column 'who'"),
    ],
)
def test_faults(tmp_path, text, fields, message):
    with pytest.raises(uf.UserError, match=message):
        read(tmp_path / "n.csv", text, **fields)


def test_the_commonest_class_wins_and_ties_are_reported(tmp_path, capsys):
    text = "text,trigger,a,b,c\nWe ran.,ran,CT+,CT-,CT+\nWe sat.,sat,CT+,PS+,\nWe ate.,ate,PR+,PS+,CT-\n"
    mentions, reading = read(tmp_path / "n.csv", text, label="a,b,c")
    found = [(m.score, m.label, [(a.name, a.value) for a in m.attributes]) for m in mentions]
    assert found == [(3, "CT+", []), (2, "PS+", [("tie", "CT+ PS+")]), (1.5, "PS+", [])]
    assert reading.tallies["mine"] == {"ties between classes": 1}
    assert "tie on 1 of the mentions, first in line 3 of n.csv" in capsys.readouterr().err


def test_an_adjudicated_value_stands_beside_the_ratings(tmp_path):
    mentions, _ = read(tmp_path / "n.csv", "text,trigger,score,al,bo\nWe ran.,ran,3,1,2\n", ratings="al,bo")
    assert ratings(mentions) == [("ran", 3, [("al", 1), ("bo", 2)])]


def test_each_annotator_keeps_their_own_remarks(tmp_path):
    text = "text,trigger,annotator,score,genre,note\nWe ran.,ran,al,3,news,sure\nWe ran.,ran,bo,3,news,\n"
    (mention,), _ = read(tmp_path / "n.csv", text)
    assert [(a.name, a.value) for a in mention.attributes] == [("genre", "news"), ("al.note", "sure")]


@pytest.mark.parametrize("classes", ["true", "false"])
def test_a_csv_export_comes_back_with_judgements_language_classes_and_terms(tmp_path, classes):
    (tmp_path / "n.csv").write_text(LONG)
    (tmp_path / "r.toml").write_text(
        f'corpus="a"\nformat="table"\nlabels={{numbers=true, classes={classes}}}\nconfigs.a.language="pt-BR"\n'
    )
    before = uf.Store(uf.convert(tmp_path / "n.csv", tmp_path / "store", recipe=tmp_path / "r.toml").store)
    rows = [(split, document) for split, documents in before.splits("a").items() for document in documents]
    (tmp_path / "out.csv").write_bytes(b"".join(csv_pieces(rows, terms="restricted", sample=True)))
    after = uf.Store(uf.convert(tmp_path / "out.csv", tmp_path / "store", name="b").store)

    def content(config):
        return [(d.language, m.score, m.label, m.judgements) for d in after.documents(config) for m in d.mentions]

    stored = after.info("b")
    assert content("b") == content("a")
    assert (stored.sample, stored.recipe.licence.terms) == (True, "restricted")
    assert (stored.recipe.labels.classes, stored.recipe.configs["b"].language) == (classes == "true", "pt-BR")
