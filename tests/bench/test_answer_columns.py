"""Predictions that were written into a frame of the gold data, and predictions in memory."""

import json

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import unified_factuality as uf
from unified_factuality.schema.labels import LABELS

SAVED = {
    "frame": lambda frame, path: frame,
    "csv": lambda frame, path: frame.to_csv(path) or path,
    "rounded csv": lambda frame, path: frame.to_csv(path, float_format="%.2f", sep=";", decimal=",") or path,
    "json lines": lambda frame, path: frame.to_json(path, orient="records", lines=True) or path,
    "parquet": lambda frame, path: frame.to_parquet("a.parquet") or "a.parquet",
    "json array": lambda frame, path: frame.to_json(path, orient="records") or path,
}


@pytest.fixture(scope="module")
def gold_frame(plain_store):
    return uf.mentions(uf.load_dataset("unified_factuality", "uw", data=plain_store, split="test"))


@pytest.fixture
def frame(gold_frame, here):
    return gold_frame.drop(columns="attributes")


def class_numbers(frame):
    return frame.assign(label=[LABELS.index(label) for label in frame.label])


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda f: f, "gold in score and label; the other columns are .*native_label"),
        (lambda f: f.assign(score=0.0), "gold in label, but not in score"),
        (lambda f: f[["id", "score", "label"]].assign(score=0.0), "gold in label, but not in score"),
        (lambda f: f.assign(label="Uu"), "gold in score, but not in label"),
        (lambda f: f.assign(prediction=0.0), "other columns are .*prediction"),
        (lambda f: f[["id", "score"]].assign(roberta=0.0), "gold in score; the other columns are roberta"),
        (lambda f: f[["id", "label"]].assign(mine="Uu"), "gold in label; the other columns are mine"),
        (lambda f: f[["id", "score"]].astype({"score": "float32"}).assign(mine=0.0), "gold in score"),
        (lambda f: class_numbers(f).assign(score=0.0), "gold in label, but not in score"),
        (lambda f: f[["id"]].assign(label=f.score, mine=0.0), "gold in label; the other columns are mine"),
        (lambda f: f[["id"]].assign(score=f.score / 3, y_pred=0.0), "could be score or y_pred"),
        (lambda f: f[["id"]].assign(score=f.score.round() + 0.1, predicted_label="Uu"), "score or predicted_label"),
        (lambda f: f[["id", "score"]].merge(f[["id"]].assign(score=0.0), on="id"), "columns are score_x, score_y"),
        (lambda f: f.assign(Score=0.0), "column 'score' twice"),
    ],
)
def test_gold_is_never_scored_as_an_answer(change, named, saved, frame, here):
    with pytest.raises(uf.UserError, match=named):
        uf.score("uw", SAVED[saved](change(frame), here / "a.txt"), name="mine")
    assert not (here / "results").exists()


@pytest.mark.parametrize("saved", SAVED)
def test_a_named_column_alone_is_scored(saved, frame, gold, here):
    expected = uf.score("uw", dict.fromkeys(gold, 0.0))
    assert expected.metrics["mae"] == pytest.approx(np.mean(np.abs(list(gold.values()))))
    for changed, fields in [
        (frame.assign(prediction=0.0), {"score": "prediction"}),
        (frame.assign(score=0.0), {"score": "score"}),
        (frame.assign(**{"My Class": "Uu"}).rename(columns={"id": "key"}), {"Label": "my class", "id": "key"}),
    ]:
        assert uf.score("uw", SAVED[saved](changed, here / "a.txt"), fields=fields) == expected


def test_a_system_may_give_a_score_and_a_class_of_its_own(frame):
    zero, negative = (uf.score("uw", frame[["id"]].assign(**answer)) for answer in ({"score": 0}, {"label": "CT-"}))
    both = uf.score("uw", frame.assign(score=0.0, label="CT-", gold_score=frame.score, confidence=0.9, output="No."))
    assert (both.metrics["mae"], both.confusion) == (zero.metrics["mae"], negative.confusion)


def test_right_classes_that_follow_from_the_scores_are_in_no_doubt(frame):
    scores = uf.score("uw", frame.assign(score=frame.score * 1.01)[["id", "score", "label"]].pipe(with_own_classes))
    assert scores.metrics["macro_f1"] == 1
    assert 0 < scores.metrics["mae"] < 0.03


def with_own_classes(frame):
    return frame.assign(label=frame.score.map(uf.label_of))


def test_the_frame_of_documents(here):
    frame = uf.documents(uf.load_dataset("unified_factuality", "dlef_en"))
    with pytest.raises(uf.UserError, match="gold in label, but not in score"):
        uf.score("dlef_en", frame.assign(score=3.0))
    expected = uf.score("dlef_en", dict.fromkeys(frame.id, "CT+"))
    assert uf.score("dlef_en", frame.assign(mine="CT+"), fields={"label": "mine"}) == expected


def test_a_dataset_with_class_labels(frame, gold, here):
    dataset = datasets.Dataset.from_dict(class_numbers(frame)[["id", "score", "label"]].to_dict("list"))
    dataset = dataset.cast_column("label", datasets.ClassLabel(names=list(LABELS))).add_column("mine", [0] * len(frame))
    dataset.to_json(here / "a.jsonl")
    for source in (dataset, here / "a.jsonl"):
        with pytest.raises(uf.UserError, match="gold in score and label"):
            uf.score("uw", source)
        with pytest.raises(uf.UserError, match="Turn class numbers into names"):
            uf.score("uw", source, fields={"label": "mine"})
    named = dataset.cast_column("mine", datasets.ClassLabel(names=["Uu", "CT+"])).with_format("numpy")
    assert uf.score("uw", named, fields={"label": "mine"}) == uf.score("uw", dict.fromkeys(gold, "Uu"))


def test_a_column_appended_to_the_gold_conll(sample, sample_store):
    path = sample("uw") / "test.conll"
    lines = path.read_text().splitlines()
    path.write_text("".join(f"{line}\t0\n" if "\t" in line else f"{line}\n" for line in lines))
    with pytest.raises(uf.UserError, match="gold in score; the other columns are column_8"):
        uf.score("uw", path, data=sample_store)
    gold = [m.score for document in uf.Store(sample_store).splits("uw")["test"] for m in document.mentions]
    scores = uf.score("uw", path, fields={"score": "column_8"}, data=sample_store)
    assert scores.metrics["mae"] == pytest.approx(np.mean(np.abs(gold)))


def test_the_command_line(uf, frame, here):
    frame.assign(prediction=frame.score + 2.5).to_csv("a.csv")
    assert "--field score=prediction" in uf("bench", "score", "uw", "a.csv").stderr
    done = uf("bench", "score", "uw", "a.csv", "--field", "score=prediction", "--json")
    assert json.loads(done.stdout)["metrics"]["mae"] == pytest.approx(2.5)


@pytest.mark.parametrize(
    "form",
    [
        lambda ids, scores: [uf.Prediction(*pair) for pair in zip(ids, scores, strict=True)],
        lambda ids, scores: ({"id": item, "score": score} for item, score in zip(ids, scores, strict=True)),
        lambda ids, scores: dict(zip(ids, scores[:, None], strict=True)),
        lambda ids, scores: {"id": ids, "score": scores[:, None]},
        lambda ids, scores: pd.Series(scores, ids),
        lambda ids, scores: pd.DataFrame({"score": scores, "label": None}, ids),
        lambda ids, scores: pd.DataFrame({"ID": ids, "Score": scores}).convert_dtypes(),
        lambda ids, scores: pa.table({"id": ids, "score": scores}),
        lambda ids, scores: datasets.Dataset.from_dict({"id": ids, "score": scores}).shuffle(0),
    ],
)
def test_predictions_in_memory_score_as_their_file_does(form, gold, write):
    scores = np.random.default_rng(0).uniform(-3, 3, len(gold)).astype("float32")
    expected = uf.score("uw", write("a.csv", dict(zip(gold, scores.tolist(), strict=True))))
    assert uf.score("uw", form(list(gold), scores)) == expected


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (lambda ids: np.zeros(len(ids)), "Give each answer its id"),
        (lambda ids: {"id": ids, "score": [0.0]}, "differ in length"),
        (lambda ids: dict.fromkeys(ids, float("nan")), "is not a number"),
        (lambda ids: {item: at % 5 for at, item in enumerate(ids)}, "as class numbers are"),
        (lambda ids: {"id": ids, "score": np.zeros((len(ids), 5))}, "is not a number"),
        (lambda ids: datasets.DatasetDict(test=datasets.Dataset.from_dict({"id": ids})), "give one split"),
        (lambda ids: [], "no predictions"),
        (lambda ids: None, "not NoneType"),
    ],
)
def test_faults_in_memory(form, message, gold, here):
    with pytest.raises(uf.UserError, match=message):
        uf.score("uw", form(list(gold)))


@pytest.mark.parametrize("saved", [None, "to_json", "to_csv"])
def test_the_flat_view(saved, gold, here):
    def scored(rows, **options):
        if saved:
            getattr(rows, saved)(here / "a.txt")
        return uf.score("uw", here / "a.txt" if saved else rows, **options)

    rows, zeros = uf.load_dataset("unified_factuality", "uw", split="test", view="mentions"), [0.0] * len(gold)
    added, overwritten = rows.add_column("mine", zeros), rows.remove_columns("score").add_column("score", zeros)
    for doubtful in (rows, added, added.remove_columns("label"), added.remove_columns("score"), overwritten):
        with pytest.raises(uf.UserError, match="in doubt"):
            scored(doubtful)
    expected = uf.score("uw", dict.fromkeys(gold, 0.0))
    assert scored(added, fields={"score": "mine"}) == scored(overwritten.remove_columns("label")) == expected
    with pytest.raises(uf.UserError, match="no score, label or spans"):
        uf.score("uw", uf.load_dataset("unified_factuality", "uw", split="test", view="tokens"))


def test_gold_that_was_rounded_to_one_decimal_is_gold(here):
    rows = [f"It rained {day} times.,rained,{score},test\n" for day, score in enumerate((2.25, -1.33, 0.67))]
    (here / "thirds.csv").write_text("text,trigger,score,split\n" + "".join(rows))
    store = uf.convert("thirds.csv", "own", name="thirds").store
    rounded = uf.mentions(uf.Store(store).documents("thirds")).assign(roberta=0.0).round(1)
    with pytest.raises(uf.UserError, match=r"gold in score and label; the other columns are .*roberta"):
        uf.score("thirds", rounded, data=store)
