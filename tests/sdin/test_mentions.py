import csv
import random

import pytest

from tests.sdin.bioscope import reliable_cues
from tests.sdin.documents import WORDS, document
from unified_factuality.errors import UserError
from unified_factuality.models.document.cues import LISTS, CueLabeller, read_cues, shipped_labeller
from unified_factuality.models.document.mentions import LabelledMention, MentionFinder, event_of, rouge_1, select
from unified_factuality.models.document.sdin.examples import hypotheses


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("en", "The town closed its library.", "CT+"),
        ("en", "The town didn’t close it.", "CT-"),
        ("en", "The town did n't close it .", "CT-"),
        ("en", "The town MAY close it.", "PS+"),
        ("en", "The town might not close it.", "PS-"),
        ("en", "It is unlikely to close.", "PS-"),
        ("en", "If it does not close, it may grow.", "Uu"),
        ("en", "Not only did the notary close it on May 12.", "CT+"),
        ("zh", "市政府关闭了图书馆。", "CT+"),
        ("zh", "市政府没有关闭图书馆。", "CT-"),
        ("zh-CN", "图书馆可能关闭。", "PS+"),
        ("zh", "图书馆可能不会关闭。", "PS-"),
        ("zh", "图书馆不可能关闭。", "CT-"),
        ("zh", "如果图书馆关闭，读者会减少。", "Uu"),
        ("zh", "未来读者不断增加，主要是学生。", "CT+"),
    ],
)
def test_cue_labels(language, text, label):
    assert shipped_labeller(language).label(text) == label


def test_the_bioscope_rows_are_what_bioscope_gives(real_data):
    with (LISTS / "en.tsv").open(encoding="utf-8") as file:
        rows = {
            (row["cue"], row["kind"]) for row in csv.DictReader(file, delimiter="\t") if row["source"] == "BioScope"
        }
    assert rows == reliable_cues(real_data / "lexical" / "bioscope")


def test_own_cues_replace_ours(tmp_path):
    (path := tmp_path / "cues.csv").write_text("\ufeffKind;Cue\r\nNegation;niet \r\n\r\nspeculation;misschien\r\n")
    assert [CueLabeller(read_cues(path)).label(t) for t in ("Niet waar", "misschien niet", "not")] == [
        "CT-",
        "PS-",
        "CT+",
    ]
    assert MentionFinder(True, read_cues(path))(document(["niet waar"], language="nl")) == [LabelledMention(0, "CT-")]
    with pytest.raises(UserError, match="none for the language 'nl'"):
        MentionFinder(True)(document(["niet waar"], language="nl"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no such cue file"),
        ("not\nnever\n", "no header"),
        ("cue,kind\n", "lists no cues"),
        ("cue,kind\nnot,negation\nmay,hedge\n", "line 3: the cue 'may' has the kind 'hedge'"),
        ("cue,kind\n,negation\n", "line 2: the row needs a cue"),
    ],
)
def test_bad_cue_files(tmp_path, content, message):
    if content:
        (tmp_path / "cues.csv").write_text(content)
    with pytest.raises(UserError, match=message):
        read_cues(tmp_path / "cues.csv")


def test_rouge_clips_repeats_and_counts_chinese_characters():
    assert list(rouge_1("The town votes.", ["the the the town , again", "else", ""])) == [2 * 2 / (3 + 5), 0, 0]
    assert list(rouge_1("关闭图书馆", ["图书涨价。"])) == [2 * 2 / (5 + 4)]


@pytest.mark.parametrize("seed", range(10))
def test_selects_the_five_nearest(seed):
    rng = random.Random(seed)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(1, 9))) for _ in range(rng.randint(1, 60))]
    scores = list(rouge_1(event := "the town will close its library", texts))
    assert select(document(texts, event=event)) == sorted(sorted(range(len(texts)), key=lambda i: -scores[i])[:5])


def test_the_headline_stands_in_for_the_event():
    texts = ["2019-05-12 10:30", "Daily Post", "Town will close its library", "It opened long ago in spring"]
    assert event_of(document(texts)) == texts[2]
    assert event_of(document(texts[:2])) == texts[0]
    assert event_of(document(texts, event="It opens")) == "It opens"


def test_a_headline_that_stands_in_does_not_select_itself():
    texts = ["Town will close its library", "It opened long ago", "The library may close"]
    assert select(document(texts)) == [1, 2]
    assert select(document(texts[:1])) == [0]
    assert select(document(texts, event=texts[0])) == [0, 1, 2]


def test_end_to_end_ignores_annotated_mentions():
    annotated = document(["It may close", "...", "It closed"], ["CT-"], event="It closes")
    assert MentionFinder(False)(annotated) == [LabelledMention(0, "CT-", "c/d/0")]
    assert MentionFinder(True)(annotated) == [LabelledMention(0, "PS+"), LabelledMention(2, "CT+")]


def test_sampling():
    rng = random.Random(0)
    assert {tuple(hypotheses(["PS+"] * 3, "CT+", rng)) for _ in range(50)} == {(0,), (1,), (2,)}
    assert hypotheses(["CT-", "CT+", "PS-", "CT-", "Uu"], "CT-", rng) == [1, 2, 4]
    assert hypotheses(["Uu", "CT+"], "Uu", rng) == [0, 1]
