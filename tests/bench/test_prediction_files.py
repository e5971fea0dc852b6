import json

import pytest

import unified_factuality as uf
from tests.files import edit


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", '{{"ID": "{}", "Score": "{}"}}\n\n'),
        ("\ufeffMy system\r\n\r\nId;Score;Comment\r\n", "{};{};\r\n;;\r\n"),
        ("\tid\tscore\n", "7\t {} \t{}\n"),
        ('"id","score"\r', '"{}","{}"\r'),
    ],
)
def test_files_as_people_save_them(header, row, here, gold):
    scores = {item: str(score + 0.25).replace(".", ",").replace("-", "−") for item, score in reversed(gold.items())}
    (here / "a.txt").write_bytes((header + "".join(row.format(*pair) for pair in scores.items())).encode())
    assert uf.score("uw", here / "a.txt").metrics["mae"] == 0.25


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1:], "1 missing: FIRST"),
        (lambda rows: rows + rows[:1], "1 repeated: FIRST"),
        (lambda rows: [*rows, {"id": "uw/train/0/1", "score": 1}], "1 unknown.*: uw/train/0/1"),
        (lambda rows: [rows[0] | {"score": "high"}, *rows[1:]], "line 1: the score 'high' of FIRST is not a number"),
        (lambda rows: [rows[0] | {"score": True}, *rows[1:]], "of FIRST is not a number"),
        (lambda rows: [rows[0] | {"score": "NaN"}, *rows[1:]], "of FIRST is not a number"),
        (lambda rows: [rows[0] | {"score": float("nan")}, *rows[1:]], "line 1: .*FIRST"),
        (lambda rows: [rows[0] | {"score": 1e300}, *rows[1:]], "far off the scale"),
        (lambda rows: [rows[0] | {"score": None}, *rows[1:]], "1 with no score or class: FIRST"),
        (lambda rows: [rows[0] | {"label": "yes"}, *rows[1:]], "the label 'yes' of FIRST"),
        (lambda rows: [rows[0] | {"label": "SP"}, *rows[1:]], "1 with no score or class: FIRST"),
        (lambda rows: [], "found no header"),
    ],
)
def test_faults_name_their_ids(change, message, here, gold):
    rows = change([{"id": item, "score": score / 2} for item, score in gold.items()])
    (here / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with pytest.raises(uf.UserError, match=message.replace("FIRST", next(iter(gold)))):
        uf.score("uw", here / "a.jsonl")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t-2.8\t", "\t_\t", "1 missing: uw/test/1/3"),
        ("bell\t_", "bell\t1", "unknown event: 'bell'"),
        ("Divers", "Swimmers", "not the next one of the data, uw/test/1"),
    ],
)
def test_conll_follows_the_data(old, new, message, sample, sample_store):
    path = sample("uw") / "test.conll"
    edit(path, "\t0.4\t", "\tDEFAULT\t")
    assert uf.score("uw", path, data=sample_store).metrics["mae"] == pytest.approx(2.6 / 6)
    edit(path, old, new)
    with pytest.raises(uf.UserError, match=message):
        uf.score("uw", path, data=sample_store)


def test_a_missing_score_beside_a_class_is_counted(here, gold):
    rows = [{"id": item, "score": 0.9, "label": "PS+"} for item in gold]
    rows[0]["score"] = None
    assert f"1 of {len(gold)} answers have no score" in uf.score("uw", rows).notes[-1]


def test_another_splits_files_are_no_seeds(here):
    ids = [m.id for document in uf.Store().documents("dlef_en") for m in document.mentions]
    (here / "seeds").mkdir()
    for name, score in {"dev_1": 3, "test_1": -3, "test_2": -3}.items():
        (here / f"seeds/{name}.csv").write_text("id,score\n" + "".join(f"{item},{score}\n" for item in ids))
    for split, score in {"test": -3, "validation": 3}.items():
        options = {"task": "mention", "split": split, "folds": range(10)}
        alone = uf.score("dlef_en", dict.fromkeys(ids, score), **options)
        assert uf.score("dlef_en", "seeds", **options).metrics["mae"] == pytest.approx(alone.metrics["mae"])
