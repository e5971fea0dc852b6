import io
import json
import sys

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.annotation import models
from tests.baselines.building import needs_spacy
from tests.neural.tiny import tiny_encoder
from unified_factuality import annotate
from unified_factuality.annotation.annotate import Annotator
from unified_factuality.errors import UserError
from unified_factuality.models.mention import parsing
from unified_factuality.schema.checks import faults
from unified_factuality.schema.records import Document, Evidence, Span

RULES = ("--model", "rule-based")
TEXT = "John refused to go.\r\nShe may\r\nleave.\r\n\r\nOh!\r\n"


def events_of(document):
    return [(mention.text, mention.score) for mention in document.mentions]


@needs_spacy
def test_the_view(uf):
    shown = uf("annotate", *RULES, stdin="John refused to go.\n").stdout
    assert shown == "John refused to go.\n  refused  CT+  +3.00  5-12\n  go       CT-  -3.00  16-18\n\n"


def test_a_terminal_gets_our_colours_and_not_the_texts(uf, saved, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    shown = uf("annotate", "--model", saved("FirstWord"), stdin="Go \x1b[2J home").stdout
    assert "\x1b[32m" in shown and "\x1b[2J" not in shown
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in uf("annotate", "--model", saved("FirstWord"), stdin="Go").stdout


@needs_spacy
def test_jsonl_is_in_our_schema_and_the_same_as_from_python(uf, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(TEXT.encode("utf-8-sig"))
    lines = uf("annotate", *RULES, path, path, "--format", "jsonl").stdout.splitlines()
    documents = [msgspec.json.decode(line, type=Document) for line in lines]
    assert documents == list(annotate([path, path], "rule-based", paragraphs=True))
    assert [d.id for d in documents] == [f"text/a.txt-{number}" for number in (1, 2, 3, 4)]
    assert [(m.sentence, m.text, m.label) for m in documents[0].mentions] == [
        (0, "refused", "CT+"),
        (0, "go", "CT-"),
        (1, "leave", "PS+"),
    ]
    assert not [fault for document in documents for fault in faults(document)]
    assert json.loads(uf("annotate", *RULES, path, path, "--json").stdout) == list(map(json.loads, lines))


@needs_spacy
def test_conll(uf):
    rows = [line.split("\t") for line in uf("annotate", *RULES, "--format", "conll", stdin=TEXT).stdout.splitlines()]
    assert rows[3] == ["3", "go", "-3.0", "VB", "1", "xcomp", "go"]


def test_empty_input(uf):
    assert (uf("annotate", stdin=" \n").stdout, uf("annotate", "--json", stdin="").stdout) == ("", "[]\n")


@pytest.mark.parametrize("unit", ["It rained. ", "rain ", "x", "It rained.\n\n"])
def test_the_first_answer_comes_before_the_input_is_read(saved, unit):
    stream = io.StringIO(unit * (2_000_000 // len(unit)))
    first = next(annotate(stream, saved("FirstWord")))
    assert (first.mentions[0].score, first.mentions[0].label) == (3, "CT+")
    assert stream.tell() < 200_000


def test_a_typed_line_is_answered_at_once(saved):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    stream = Terminal("One line\nAnother\n")
    assert next(annotate(stream, saved("FirstWord"))).sentences[0].text == "One line"
    assert stream.read() == "Another\n"


@needs_spacy
def test_a_mention_model_scores_the_events_that_the_rules_find(saved):
    [document] = annotate("John refused to go.", saved("Doubter"))
    assert [(m.text, m.score, m.label) for m in document.mentions] == [("refused", -1, "PS-"), ("go", -1, "PS-")]
    with pytest.raises(UserError, match="no score or class"):
        list(annotate("John refused to go.", saved("Silent")))


def test_a_model_on_another_scale_is_refused(saved):
    with pytest.raises(UserError, match="UW's scale"):
        annotate("It may rain.", saved("Doubter", trained_on=("uw", "uds_ih2")))


def test_a_verdict_with_its_sentences(uf, saved):
    text, model = "工厂将关闭。天气很好！\n\n工厂不会关闭。", saved("Judge", "document")
    [document] = annotate(text, model, event="工厂关闭")
    assert (document.label, document.language, list(faults(document))) == ("CT-", "zh", [])
    shown = uf("annotate", "--model", model, "--event", "工厂关闭", stdin=text).stdout
    assert (
        shown
        == "text: CT-  工厂关闭\n  0.70  CT-  sentence 2: 工厂不会关闭。\n  0.30  CT+  sentence 0: 工厂将关闭。\n\n"
    )
    assert [(m.label, m.inference_label, m.attributes[0].value) for m in document.mentions] == [
        ("CT-", "SP", "0.7000"),
        ("CT+", "RF", "0.3000"),
    ]
    assert document.evidence == (Evidence(2, 0, 7), Evidence(0, 0, 6))
    assert [d.label for d in annotate(["", text], model, event=["x", "y"])] == ["Uu", "CT-"]
    assert "--event" in uf("annotate", "--model", model, stdin=text).stderr


@needs_spacy
@pytest.mark.parametrize(
    ("model", "config", "event"), [("supervised", "uw", None), ("mention-vote", "dlef_en", "The plant closed.")]
)
def test_a_model_that_the_harness_saved(uf, sample_store, tmp_path, model, config, event):
    options = ("--data", sample_store, "--results", tmp_path / "results", "--save", tmp_path / "model")
    assert uf("bench", "run", model, config, *options, *(["--folds", "0"] if event else [])).exit_code == 0
    [document] = annotate("The plant did not close.", tmp_path / "model", event=event)
    assert not list(faults(document))
    assert document.label == "CT-" if event else [mention.text for mention in document.mentions] == ["close"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("café".encode("latin-1"), [], "not UTF-8"),
        ("It rained.".encode("utf-16-le"), [], "not UTF-8"),
        ("他没有去。".encode(), RULES, "is in zh"),
        (b"Il n'est pas parti.", ["--model", "large"], "is in fr"),
        (b"x", ["--model", "sdin"], "Train it first"),
        (b"x", ["--model", "bse"], "Choose from base"),
        (b"x", ["--model", "nli"], "Name it: --event"),
        (b"x", ["--encoding", "klingon"], "no encoding is called"),
        (b"x", ["-o", "out.pdf"], "tells no format"),
        (b"x", ["missing.txt"], "missing.txt: No such file"),
        (b"x", ["--event", " "], "is empty"),
        (b"x", ["--event", "x", "--format", "conll"], "does not go with"),
        (b"x", ["--model", "."], "not a saved model"),
    ],
)
def test_bad_input_gets_one_message(uf, tmp_path, content, options, message):
    (tmp_path / "a.txt").write_bytes(content)
    outcome = uf("annotate", tmp_path / "a.txt", *options)
    assert (outcome.exit_code, outcome.stdout) == (1, "") and message in outcome.stderr


@pytest.mark.parametrize(
    ("model", "config", "text", "event"),
    [("encoder", "uw", TEXT, None), ("sdin", "dlef_zh", "工厂将关闭。工厂不会关闭。", "工厂关闭")],
)
def test_a_neural_model_needs_no_parser(uf, sample_store, tmp_path, monkeypatch, model, config, text, event):
    monkeypatch.setattr(parsing, "_pipeline", lambda: pytest.fail("the parser ran"))
    options = ["--encoder", tiny_encoder(tmp_path / "tiny", [text]), "--epochs", 1, "--save", tmp_path / "model"]
    options += ["--data", sample_store, "--results", tmp_path / "results", *(["--folds", "0"] if event else [])]
    assert uf("bench", "run", model, config, *options).exit_code == 0
    document = next(annotate(text, tmp_path / "model", event=event))
    assert document.sentences and not list(faults(document))
    if event:
        assert sum(float(m.attributes[0].value) for m in document.mentions) == pytest.approx(1, abs=0.01)


def test_each_language_gets_its_packaged_model():
    texts = ["She did not leave.", "他没有离开。", "Il n'est pas parti.", "He left. They say that he left. Он не ушёл."]
    documents = list(annotate(texts))
    assert [document.language for document in documents] == ["en", "zh", "fr", "en"]
    assert [[word for word, _ in events_of(d)] for d in documents] == [
        ["leave"],
        ["他没有离开。"],
        ["Il"],
        ["left", "left", "Он"],
    ]
    assert events_of(next(annotate("She did not leave.", language="German"))) == [("She", 3)]


def test_a_missing_extra_names_the_rules(uf, monkeypatch):
    monkeypatch.setitem(sys.modules, models.__name__, None)
    outcome = uf("annotate", stdin="She left.")
    assert (outcome.exit_code, outcome.stdout) == (1, "") and "--model rule-based" in outcome.stderr


def test_a_saved_model_wins_over_a_packaged_one_of_its_name_but_is_no_default(saved, tmp_path, monkeypatch):
    saved("FirstWord").rename(tmp_path / "base")
    monkeypatch.chdir(tmp_path)
    assert events_of(next(annotate("She left.", "base"))) == [("She", 3)]
    assert events_of(next(annotate("She left."))) == [("left", 3)]


def test_exactly_one_document_for_each_text(tmp_path):
    (path := tmp_path / "a.txt").write_text("He left.\n\nShe left.")
    texts = ["", "He left.\n\nShe did not leave.", " \n", path, io.StringIO(""), "They left. " * 200]
    assert [len(document.mentions) for document in annotate(texts)] == [0, 2, 0, 2, 0, 200]
    assert [len(document.mentions) for document in annotate(path)] == [1, 1]
    assert [len(d.mentions) for d in annotate(["Go. He left.\n\nWe left", ""], lines=True)] == [1, 0, 1, 0]


PIECES = [
    "She did",
    " not",
    " _not_",
    "n´t",
    " leave",
    " le\xadave",
    "\u200b",
    ".",
    "[2]",
    "\r\n",
    "\n\n",
    "  ",
    "😀",
    "- ",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.booleans(), st.booleans())
def test_spans_lead_back_to_the_callers_characters(text, lines, paragraphs):
    for document in annotate(text, lines=lines, paragraphs=paragraphs, language="en"):
        assert not list(faults(document))
        for sentence in document.sentences:
            assert text[sentence.start : sentence.start + len(sentence.text)] == sentence.text
        assert {mention.text for mention in document.mentions} <= {"leave", "le\xadave"}


@pytest.mark.parametrize("model", [None, pytest.param("rule-based", marks=needs_spacy)])
def test_pasted_text_reads_as_plain_text(model):
    texts = ["She didn´t leave.", "She did not\u200b leave.", "She did _not_ leave.[2]", "- She did\nnot le\xadave."]
    documents = list(annotate(texts, model))
    assert [events_of(d) for d in documents] == [[("leave", -3)]] * 3 + [[("le\xadave", -3)]]
    assert not [fault for document in documents for fault in faults(document)]


@pytest.mark.parametrize("model", [None, pytest.param("rule-based", marks=needs_spacy)])
def test_the_callers_own_events(model):
    text = "It rained. She did _not_ stay."
    first, second = annotate([text, "He left."], model, events=[[(25, 29), "rained", Span(25, 29)], []])
    assert (events_of(first), events_of(second)) == ([("stay", -3), ("rained", 3), ("stay", -3)], [])
    assert not list(faults(first))
    for events in ([(25, 29)], [[(25, 29)]], ["stay"], [[25, 29]]):
        assert events_of(next(annotate(text, model, events=events))) == [("stay", -3)]


def test_an_event_keeps_its_sentences_together():
    [document] = annotate("Go. They met Yahoo! Japan. Go.", events=["Yahoo! Japan"])
    assert [sentence.text for sentence in document.sentences] == ["Go.", "They met Yahoo! Japan.", "Go."]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (None, {}, "cannot annotate None"),
        (b"It rained.", {}, "of the type bytes"),
        ({"text": "It rained."}, {}, "of the type dict"),
        (["It rained.", None], {}, "at index 1 is None"),
        (iter(["It rained.", float("nan")]), {}, "at index 1 is nan"),
        ([["It", "rained"]], {}, "at index 0 is of the type list"),
        (io.BytesIO(b"x"), {}, "opened as bytes"),
        (["a", "b"], {"events": [[]]}, "2 texts, and `events` has 1"),
        (iter(["a"]), {"events": [[], []]}, "fewer texts"),
        (["It rained."], {"events": [(3, 9)]}, "not a list of events"),
        ("It rained.", {"events": [(3, 8)]}, "if the end is inclusive"),
        ("It rained.", {"events": ["snowed"]}, "not a word"),
        ("It rained.[2]", {"events": [(11, 12)]}, "is markup"),
        ("It rained.", {"events": [], "lines": True}, "does not go with"),
        ("rows.csv", {"fields": {"text": "Note"}}, "the table's Path"),
    ],
)
def test_a_bad_call_gets_a_clear_error(text, options, message):
    with pytest.raises(UserError, match=message):
        list(annotate(text, **options))


def test_a_model_is_loaded_once(saved, monkeypatch):
    annotator = Annotator(saved("Verbs"))
    list(annotate("He left."))
    monkeypatch.setattr(models.Verbs, "load", lambda folder: pytest.fail("loaded again"))
    assert [events_of(next(call("He left."))) for call in (annotator, annotator, annotate)] == [[("left", 3)]] * 3


@pytest.mark.parametrize("options", [[], ["--lines"], ["--event", "It closes.", "--model"]])
def test_what_is_written_passes_validation(uf, saved, tmp_path, options):
    options = [*options, saved("Judge", "document")] if "--model" in options else options
    text = "It will close. Oh!\n\nIt will not close."
    assert uf("annotate", *options, "-o", tmp_path / "out.jsonl", stdin=text).exit_code == 0
    assert uf("validate", tmp_path / "out.jsonl").exit_code == 0


@needs_spacy
def test_the_spacy_component():
    import spacy

    from unified_factuality.annotation import spacy_component  # noqa: F401

    nlp = spacy.blank("en")
    nlp.add_pipe("factuality")
    first, empty = nlp.pipe(["He left.\n\nShe didn't leave.", ""])
    assert [(s.text, s.label_, s._.factuality) for s in first.spans["events"]] == [
        ("left", "CT+", 3),
        ("leave", "CT-", -3),
    ]
    assert [token._.factuality for token in first[:3]] == [None, 3, None]
    assert (first[4:]._.factuality, first[:1]._.factuality, len(empty.spans["events"])) == (-3, None, 0)
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "SIGN", "pattern": "cough"}])
    nlp.add_pipe("factuality", config={"events": "ents"})
    assert nlp("He left, and did not cough.").ents[0]._.factuality == -3
