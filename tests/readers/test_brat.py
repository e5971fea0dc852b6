"""A user's own brat folders."""

import re
from collections import Counter
from pathlib import Path

import pytest

import unified_factuality as uf

HIRED = "The firm hired cooks but not drivers.\n"
EVENTS = "T1\tHire 9 14\thired\nT2\tStaff 15 20\tcooks\nT3\tStaff 29 36\tdrivers\n"
EVENTS += "E1\tHire:T1 Theme:T2\nE2\tHire:T1 Theme:T3\n"
FLAGS = """corpus = "mine"
format = "brat"
configs.mine = {}
labels.scores = { unmarked = 3, Negation = -3, Speculation = 1, "Negation Speculation" = -1 }
brat.attributes = ["Negation", "Speculation"]
"""


@pytest.fixture
def brat(tmp_path_factory):
    def convert(text, annotations, recipe=None, **options):
        folder = tmp_path_factory.mktemp("brat")
        files = annotations if isinstance(annotations, dict) else {"a.ann": annotations}
        for name, content in (files | {"a.txt": text, "recipe.toml": recipe or ""}).items():
            (folder / name).write_bytes(content.encode())
        options |= {"recipe": folder / "recipe.toml"} if recipe else {"name": "mine"}
        done = uf.convert(folder, tmp_path_factory.mktemp("store"), **options)
        assert done.passed_over == ()
        (document,) = uf.Store(done.store).documents("mine")
        return document, done.configs["mine"].left_out

    return convert


def scores(document):
    return [(mention.text, mention.score) for mention in document.mentions]


@pytest.mark.parametrize("second", [3, -3])
def test_events_that_share_a_trigger_are_two_mentions(brat, second):
    document, left_out = brat(HIRED, f"{EVENTS}A1\tFactuality E1 3\nA2\tFactuality E2 {second}\n")
    assert (scores(document), left_out) == ([("hired", 3), ("hired", second)], {})
    assert [(m.id, m.attributes[1].value) for m in document.mentions] == [
        ("mine/a/E1", "cooks"),
        ("mine/a/E2", "drivers"),
    ]


def test_an_event_without_a_value_is_counted(brat):
    document, left_out = brat(HIRED, f"{EVENTS}A1\tFactuality E1 3\nR1\tAnd Arg1:T2 Arg2:T3\nA2\tWeak R1\n")
    assert (scores(document), left_out) == ([("hired", 3)], {"no Factuality attribute": 1})


def test_any_attribute_can_hold_the_value(brat):
    annotations = f"{EVENTS}A1\tBelief E1 CT+\nA2\tBelief E2 pr-\n"
    with pytest.raises(uf.UserError, match=r"attribute Factuality; the attributes found are Belief \(2\)"):
        brat(HIRED, annotations)
    assert scores(brat(HIRED, annotations, fields={"label": "belief"})[0]) == [("hired", 3), ("hired", -2)]


def test_flags_in_the_files_of_bionlp(brat):
    lines = EVENTS.splitlines(keepends=True)
    files = {
        "a.a1": "".join(lines[1:3]),
        "a.a2": "".join([lines[0], *lines[3:], "M1\tSpeculation E2\nM2\tNegation E2\n"]),
    }
    document, left_out = brat(HIRED, files, FLAGS)
    assert (scores(document), left_out) == ([("hired", 3), ("hired", -1)], {})
    with pytest.raises(uf.UserError, match=r"no annotation has the attribute Negated.*Negation \(1\)"):
        brat(HIRED, files, FLAGS.replace('["Negation"', '["Negated"'))


def test_flags_on_text_need_the_types_that_are_events(brat):
    annotations = "T1\tAct 3 6\tran\nT2\tAct 19 22\tsit\nT3\tPerson 0 2\tWe\nA1\tNegation T2\n"
    with pytest.raises(uf.UserError, match=r'types = \["Act"\]'):
        brat("We ran but did not sit.", annotations, FLAGS)
    document, _ = brat("We ran but did not sit.", annotations, FLAGS + 'brat.types = ["Act"]')
    assert scores(document) == [("ran", 3), ("sit", -3)]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("\ufeffWe did not leave.", "12 17"),
        ("\ufeffWe did not leave.", "11 16"),
        ("No.\r\nNo.\r\nWe leave now.", "13 18"),
        ("\ufeff😀\r\nWe leave now.", "8 13"),
        ("We leave now.", "2 9"),
    ],
)
def test_ways_of_counting(brat, text, span):
    assert scores(brat(text, f"T1\tEvent {span}\tleave\nA1\tFactuality T1 -3\n")[0]) == [("leave", -3)]


def test_running_text_is_split_into_sentences_but_no_event_is(brat):
    text, annotations = (
        "It fell. We set. It off. Dr. Lee left.\n",
        "T1\tEvent 12 15;20 23\tset off\nA1\tFactuality T1 3\n",
    )
    document, _ = brat(text, annotations)
    assert [sentence.text for sentence in document.sentences] == ["It fell.", "We set. It off.", "Dr. Lee left."]
    document, _ = brat(text, {"a.ann": annotations, "tools.conf": "[options]\nSentences\tsplitter:newline\n"})
    assert [sentence.text for sentence in document.sentences] == [text.strip()]


def test_an_empty_span_is_left_out(brat):
    document, left_out = brat("We leave.", "T2\tGap 3 3\t\nT1\tEvent 3 8\tleave\nA1\tFactuality T1 -3\n")
    assert (scores(document), left_out) == ([("leave", -3)], {"an empty span": 1})


def test_a_wrong_span_is_refused_or_skipped_but_never_moved(brat):
    annotations = "T1\tEvent 3 6\tran\nT2\tEvent 12 15\tsat\nA1\tFactuality T1 3\nA2\tFactuality T2 3\n"
    with pytest.raises(uf.UserError, match=r"line 2: the span holds 'at\.', not its word 'sat'"):
        brat("We ran and sat.", annotations)
    document, left_out = brat("We ran and sat.", annotations, skip_faulty=True)
    assert (scores(document), sum(left_out.values())) == ([("ran", 3)], 1)


def test_the_real_bionlp_corpus_converts_with_the_recipe_in_the_docs(real_data, tmp_path):
    page = Path(__file__).parents[2] / "docs/adding-a-corpus.md"
    (recipe,) = re.findall(r'```toml\n(corpus = "cancer_genetics".*?)```', page.read_text("utf-8"), re.DOTALL)
    (tmp_path / "recipe.toml").write_text(recipe, "utf-8")
    done = uf.convert(real_data / "bionlp", tmp_path / "store", recipe=tmp_path / "recipe.toml")
    assert (done.configs["cancer_genetics"].differences, done.configs["cancer_genetics"].left_out) == ((), {})
    splits = uf.Store(done.store).splits("cancer_genetics")
    assert {split: Counter(m.score for d in found for m in d.mentions) for split, found in splits.items()} == {
        "train": {3: 8134, -3: 360, 1: 308, -1: 1},
        "validation": {3: 2702, -3: 110, 1: 102, -1: 1},
    }
