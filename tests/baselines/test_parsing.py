import subprocess
import sys

import pytest
from msgspec.structs import replace

from tests.baselines.building import clause, marked, needs_spacy
from unified_factuality.errors import UserError
from unified_factuality.models.mention import parsing
from unified_factuality.schema.records import Sentence


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UF_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_corpus_with_parses_needs_no_spacy():
    code = (
        "import sys; from tests.baselines.building import *;"
        "from unified_factuality.models.mention.rules.model import *;"
        "print(scores(RuleBased(), [clause('go', 1)]), 'spacy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[-3.0] False\n"


@needs_spacy
def test_the_corpus_tokens_are_kept_and_parsed_once(monkeypatch):
    sentences = [Sentence("0", "New York didn't win", ("New York", "didn't", "win")), Sentence("1", " It  rained\n")]
    first = list(parsing.parses(sentences))
    assert [parse.sentence.tokens for parse in first] == [sentences[0].tokens, ("It", "rained")]
    assert first[1].offsets[1].start == 5
    monkeypatch.setattr(parsing, "_pipeline", lambda: pytest.fail("parsed again"))
    assert list(parsing.parses(sentences)) == first


@needs_spacy
def test_a_parse_in_universal_dependencies_is_replaced():
    sentence = replace(clause("go", 1).sentences[0], relations=("nsubj", "aux", "advmod", "root"))
    assert next(parsing.parses([sentence])).sentence.relations == ("nsubj", "aux", "neg", "ROOT")


@needs_spacy
def test_a_damaged_cache_is_done_without(cache, capsys):
    cache.mkdir()
    (cache / "parses-1.sqlite").write_text("not a database" * 100)
    assert [p.words for p in parsing.parses([Sentence("0", "It rained"), Sentence("1", "")])] == [["it", "rained"], []]
    assert "without a cache" in capsys.readouterr().err


@needs_spacy
def test_raw_text_is_not_kept_on_disk(cache):
    assert parsing.with_parses([Sentence("0", "It rained")])[0].lemmas == ("it", "rain")
    assert not cache.exists()


def test_the_error_names_the_download_command(monkeypatch):
    monkeypatch.setattr(parsing, "PIPELINE", "no_such_pipeline")
    for name in ("_version", "_pipeline"):
        monkeypatch.setattr(parsing, name, getattr(parsing, name).__wrapped__)
    for parse in (parsing.parses, parsing.with_parses):
        with pytest.raises(UserError, match="python -m spacy download no_such_pipeline"):
            list(parse([Sentence("0", "It rained")]))


@needs_spacy
@pytest.mark.parametrize("text", ["She said [that the old man left early].", "She [has left] town.", "He l[ef]t."])
def test_a_span_is_read_at_its_head(text):
    [(parse, [mention])] = parsing.parsed_mentions([marked(text)])
    assert parse.words[parse.head_of(mention)] == "left"
