import io
import json
import sys

import msgspec
import pytest

from tests.annotation import models
from tests.baselines.building import needs_spacy
from tests.neural.tiny import tiny_encoder
from unified_factuality import annotate
from unified_factuality.errors import UserError
from unified_factuality.models.mention import parsing
from unified_factuality.models.saved import Saved, save_model
from unified_factuality.schema import checks
from unified_factuality.schema.records import Document


def faults(document):
    """The sentences that decided a verdict have no score of their own."""
    return [f for f in checks.faults(document) if not (document.event and "no score" in f.cause)]


TEXT = "John refused to go.\r\nShe may\r\nleave.\r\n\r\nOh!\r\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, task="mention", trained_on=("uw",)):
        save_model(getattr(models, name)(), Saved(f"{models.__name__}:{name}", {}, task, False, trained_on), tmp_path)
        return tmp_path

    return save


@needs_spacy
def test_the_view(uf):
    shown = uf("annotate", stdin="John refused to go.\n").stdout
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
    lines = uf("annotate", path, path, "--format", "jsonl").stdout.splitlines()
    documents = [msgspec.json.decode(line, type=Document) for line in lines]
    assert documents == list(annotate([path, path]))
    assert [d.id for d in documents] == [f"text/a.txt-{number}" for number in (1, 2, 3, 4)]
    assert [(m.sentence, m.text, m.label) for m in documents[0].mentions] == [
        (0, "refused", "CT+"),
        (0, "go", "CT-"),
        (1, "leave", "PS+"),
    ]
    assert not [fault for document in documents for fault in faults(document)]
    assert json.loads(uf("annotate", path, path, "--json").stdout) == list(map(json.loads, lines))


@needs_spacy
def test_conll(uf):
    rows = [line.split("\t") for line in uf("annotate", "--format", "conll", stdin=TEXT).stdout.splitlines()]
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
    assert shown == "text: CT-  工厂关闭\n  0.70  sentence 2: 工厂不会关闭。\n  0.30  sentence 0: 工厂将关闭。\n\n"
    assert "no text" in uf("annotate", "--model", model, "--event", "x", stdin="").stderr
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
        ("他没有去。".encode(), [], "is in zh"),
        (b"x", ["missing.txt"], "missing.txt: No such file"),
        (b"x", ["--event", "It rained."], "needs a model of the task `document`"),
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
    assert len(document.sentences) == 2 and not list(faults(document))
    if event:
        assert sum(float(m.attributes[0].value) for m in document.mentions) == pytest.approx(1, abs=0.01)
