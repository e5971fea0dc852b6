import json

import pytest

from tests.baselines.building import clause, clauses, fitted, needs_spacy, scores
from unified_factuality.errors import UserError
from unified_factuality.models.mention.parsing import Parse, parses
from unified_factuality.models.mention.svr.amr import Amr
from unified_factuality.models.mention.svr.amr_graphs import read_graphs, sentences_to_parse
from unified_factuality.models.mention.svr.supervised import Supervised
from unified_factuality.models.mention.svr.uw_features import UWFeatures
from unified_factuality.schema.records import Sentence
from unified_factuality.store.reading import Store

TRAIN, VALIDATION, TEST = clauses("go run eat sing swim walk talk read"), clauses("sit stand"), clauses("fly")


def graphs_file(folder, documents):
    blocks = []
    for document in documents:
        tokens = document.sentences[0].tokens
        negation = " :polarity -" if "not" in tokens else ""
        blocks.append(
            f"# ::tok {' '.join(tokens)}\n(v / {tokens[-1]}-01~e.{len(tokens) - 1}{negation} :ARG0 (p / ann))"
        )
    (path := folder / "graphs.amr").write_text("# written for this test\n\n" + "\n\n".join(blocks))
    return str(path)


@pytest.mark.parametrize("kind", [UWFeatures, Supervised, Amr])
def test_learns_negation_and_loads_as_it_was_saved(kind, tmp_path):
    settings = {"graphs": graphs_file(tmp_path, TRAIN + VALIDATION + TEST)} if kind is Amr else {}
    model = fitted(kind(**settings), TRAIN, VALIDATION, tmp_path)
    affirmed, negated = scores(model, TEST)
    assert 2 < affirmed <= 3 and -3 <= negated < -2
    model.save(tmp_path)
    assert scores(kind.load(tmp_path), TEST) == [affirmed, negated]


def test_validation_chooses_c(tmp_path):
    faint = [clause("sit", 0, 0.3, "a"), clause("sit", 1, -0.3, "b")]
    chosen = [fitted(Supervised(), TRAIN, held, tmp_path).details["C"] for held in (faint, [], VALIDATION)]
    assert chosen[0] < chosen[1] < chosen[2]


def test_no_training_mentions_and_a_damaged_model(tmp_path):
    with pytest.raises(UserError, match="no mention with a score"):
        fitted(UWFeatures(), [], [], tmp_path)
    (tmp_path / "svr.json").write_text("{")
    with pytest.raises(UserError, match="damaged"):
        UWFeatures.load(tmp_path)


def test_a_long_list_gives_each_item_few_features():
    words = ("go",) * 3000
    parse = Parse(Sentence("0", " ".join(words), words, words, ("VB",) * 3000, (0,) * 3000, ("dep",) * 3000))
    for model in (UWFeatures(), Supervised()):
        assert max(len(list(names)) for names in model.features(parse, [0, 1500])) < 100


@needs_spacy
def test_the_amr_features_under_another_tokenisation(tmp_path):
    (path := tmp_path / "g.amr").write_text(
        "# ::snt ignored\n# ::tok The boy who did n't go wants food\n"
        "(w / want-01~e.6 :ARG0 (b / boy~e.1 :ARG0-of (g / go-02~e.5 :polarity -~e.4)) :ARG1 (f / food~e.7))"
    )
    tokens = ("The", "boy", "who", "didn't", "go", "wants", "food")
    [parse] = parses([Sentence("0", " ".join(tokens), tokens)])
    the, boy, go, food = map(set, Amr(str(path)).features(parse, [0, 1, 4, 6]))
    assert the == {"target lemma the", "target tag DT", "unaligned"}
    assert {"parent :ARG0 go-02", "parent want-01", "sibling :ARG1 food", "previous lemma the"} <= boy
    assert "negated" in go and "negated" not in boy | food
    path.write_text(f"# ::snt {' '.join(tokens)}\n(s / say-01 :ARG1 (w / want-01 :ARG1 (f / food~6)))")
    assert "grandparent :ARG1 say-01" in next(Amr(str(path)).features(parse, [6]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# ::tok Go\n(g / go-02)", "no graph with an aligned concept"),
        ("\n\n(g / go-02~e.0)", "line 3: the graph does not say its sentence"),
        ("# ::tok Go\n(g / go-02~e.1)", "outside the sentence's 1 tokens"),
        ("# ::tok Go\n(g / go-02~e.0", "line 2: not a PENMAN graph"),
        ("Go home", "not a PENMAN graph"),
        ("# ::tok Go\n" + "(g / go :ARG1 " * 5000, "nested too deeply"),
    ],
)
def test_bad_graphs(tmp_path, text, message):
    (tmp_path / "g.amr").write_text(text)
    with pytest.raises(UserError, match=message):
        read_graphs(tmp_path / "g.amr")


def test_missing_graphs_are_errors(tmp_path):
    with pytest.raises(UserError, match="uf-bench sentences"):
        fitted(Amr(), TRAIN, [], tmp_path)
    with pytest.raises(UserError, match="no graph has the sentence 'Ann did sit'"):
        fitted(Amr(graphs_file(tmp_path, TRAIN)), TRAIN, VALIDATION, tmp_path)


def test_from_sentences_to_a_scored_run(uf, sample_store, tmp_path):
    written = tmp_path / "sentences.txt"
    command = ("bench", "sentences", "uw", "-o", written, "--data", sample_store)
    assert uf(*command).exit_code == 0
    assert "--force" in uf(*command).stderr
    lines = written.read_text().splitlines()
    assert lines == sentences_to_parse("uw", sample_store) == uf(*command[:3], *command[5:]).stdout.splitlines()
    assert set(lines) == {d.sentences[0].text for d in Store(sample_store).documents("uw") if d.mentions}
    (graphs := tmp_path / "g.amr").write_text("".join(f"# ::snt {line}\n(t / thing~e.0)\n\n" for line in lines))
    options = ("--set", f"graphs={graphs}", "--data", sample_store, "--results", tmp_path / "results", "--json")
    assert 0 <= json.loads(uf("bench", "run", "amr", "uw", *options).stdout)["metrics"]["mae"] < 6
