import csv
import io
import json
import sys

import openpyxl
import pandas as pd
import pytest

from unified_factuality import annotate
from unified_factuality.errors import UserError

NOTES = 'ID,Note\n007,"He left.\n\nShe did not leave."\n8,\n9,Oh!\n'
ANNOTATED = [
    ["ID", "Note", "trigger", "start", "end", "score", "label"],
    ["007", "He left.\n\nShe did not leave.", "left", "3", "7", "3.0", "CT+"],
    ["007", "He left.\n\nShe did not leave.", "leave", "22", "27", "-3.0", "CT-"],
    ["8", "", "", "", "", "", ""],
    ["9", "Oh!", "", "", "", "", ""],
]


@pytest.fixture
def annotated(uf, tmp_path):
    def run(content, *options, name="rows.csv", delimiter=","):
        (tmp_path / name).write_text(content)
        outcome = uf("annotate", tmp_path / name, *options)
        return (
            outcome.stderr if outcome.exit_code else list(csv.reader(io.StringIO(outcome.stdout), delimiter=delimiter))
        )

    return run


def test_a_row_for_each_event_and_one_for_a_text_without(annotated):
    assert annotated(NOTES, "--field", "text=note") == ANNOTATED
    assert annotated("My notes\n" + NOTES.replace(",", ";"), "--field", "text=Note") == ANNOTATED


def test_rows_with_a_trigger_are_the_same_rows_scored(annotated):
    assert annotated("sentence,trigger\nIt did not rain.,rain\nHe left.,\n") == [
        ["sentence", "trigger", "start", "end", "score", "label"],
        ["It did not rain.", "rain", "11", "15", "-3.0", "CT-"],
        ["He left.", "", "", "", "", ""],
    ]
    assert annotated("text\tstart\tend\nIt did not rain.\t11\t15\n", name="rows.txt", delimiter="\t")[1][3:] == [
        "rain",
        "-3.0",
        "CT-",
    ]


def test_the_users_own_score_is_kept_apart(annotated):
    assert annotated("text,trigger,start,end,Score\nHe left.,left,3,7,-1\n") == [
        ["text", "trigger", "start", "end", "Score", "predicted_score", "predicted_label"],
        ["He left.", "left", "3", "7", "-1", "3.0", "CT+"],
    ]


def test_text_stays_text_and_its_offsets_hold(annotated, tmp_path):
    [_, [text, _, start, end, *_]] = annotated("text\n=1 left\n")
    assert (text, text[int(start) : int(end)]) == ("'=1 left", "left")
    annotated("text\n=1 left\n", "-o", tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert ([cell.value for cell in row], row[0].data_type) == (["=1 left", "left", 3, 7, 3, "CT+"], "s")


def test_json_and_workbooks_keep_their_types(uf, tmp_path, monkeypatch):
    row = {"id": 7, "tags": ["a"], "text": "He left."}
    found = row | {"trigger": "left", "start": 3, "end": 7, "score": 3, "label": "CT+"}
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(json.dumps(row).encode()))))
    assert json.loads(uf("annotate").stdout) == found
    pd.DataFrame([row]).to_excel(tmp_path / "rows.xlsx", index=False)
    assert json.loads(uf("annotate", tmp_path / "rows.xlsx", "--json").stdout) == [found | {"tags": "['a']"}]


def test_a_frame_keeps_its_index_and_types(tmp_path):
    frame = pd.DataFrame({"n": [1, 2, 3], "Note": ["He left. We go.", None, "Oh!"]}, index=["a", "b", "c"])
    found = annotate(frame, fields={"text": "Note"})
    assert list(found.columns) == ["n", "Note", "trigger", "start", "end", "score", "label"]
    assert (list(found.index), list(found.n), found.n.dtype) == (["a", "a", "b", "c"], [1, 1, 2, 3], frame.n.dtype)
    assert (list(found.start[:2]), list(found.score.isna())) == ([3, 12], [False, False, True, True])
    assert list(frame.columns) == ["n", "Note"] and len(annotate(frame[:0], fields={"text": "Note"})) == 0
    (path := tmp_path / "rows.csv").write_text(NOTES)
    assert list(annotate(path, fields={"text": "Note"}).ID) == ["007", "007", "8", "9"]
    with pytest.raises(UserError, match="the index c, the trigger 'x'"):
        annotate(frame.assign(trigger=["left", None, "x"]), fields={"text": "Note"})


def test_a_verdict_for_each_row(annotated, saved):
    options = ("--model", saved("Judge", "document"), "--field", "event=claim")
    assert annotated("text,claim\nOne. Two. Three.,It closes\n", *options)[1][2:] == ["-3.0", "CT-", "Three."]


def test_plain_text_as_a_table(uf):
    shown = uf("annotate", "--format", "tsv", stdin="Oh! He left.").stdout
    assert shown.splitlines()[1].split("\t") == ["text-1", "4", "He left.", "left", "3", "7", "3.0", "CT+"]


def test_prose_is_no_table(uf):
    assert uf("annotate", stdin="Title, text, and notes were left.\n").stdout.startswith("Title, text")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (NOTES, [], "--field text=NAME"),
        ('{"Note": "x"}', [], "The columns are 'Note'"),
        (NOTES, ["--field", "text=Note", "--field", "trigger=Verb"], "no column 'Verb'"),
        (NOTES, ["--field", "text=Note", "--field", "score=ID"], "no field 'score'"),
        ("text,trigger\nIt rained.,rained\nIt left and left.,left\n", [], "line 3: the trigger 'left' occurs 2 times"),
        ('{"text": ["a"]}', [], "line 1: the text is of the type list"),
        (NOTES, ["--format", "conll"], "does not go with a table"),
        (NOTES, [__file__], "annotated alone"),
    ],
)
def test_a_bad_table_gets_one_message(annotated, content, options, message):
    assert message in annotated(content, *options)


def test_the_input_is_never_overwritten(annotated, tmp_path):
    assert "would overwrite" in annotated("text\nHe left.\n", "-o", tmp_path / "rows.csv")
