import tomllib
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.baselines.building import clause, clauses, fitted, marked, needs_spacy, scores
from unified_factuality.errors import UserError
from unified_factuality.models.mention.parsing import Parse, parses
from unified_factuality.models.mention.rules import lexicon
from unified_factuality.models.mention.rules.model import RuleBased
from unified_factuality.models.mention.rules.propagation import annotate_tree
from unified_factuality.models.mention.rules.tree import Tree
from unified_factuality.models.mention.rules.truth import TABLES, Mode, Truth, score_of
from unified_factuality.schema.labels import label_of
from unified_factuality.schema.records import Sentence

PAPER = {
    "It is not surprising that they [work].": "CT+",
    "She takes the risk to [find] out the truth.": "PS+",
    "She might [find] out the truth.": "PS+",
    "He did not manage to [be] in time.": "CT-",
    "He will not manage to [be] in time.": "PS-",
    "Don was dishonest when he [said] he paid his taxes.": "CT+",
    "Don was dishonest when he said he [paid] his taxes.": "CT-",
    "Don was honest when he said he [paid] his taxes.": "CT+",
}
IMPLICATIVES = {
    "John [refused] to go.": "CT+",
    "John refused to [go].": "CT-",
    "John did not [refuse] to go.": "CT-",
    "John did not refuse to [go].": "PS+",
    "John managed to [escape].": "CT+",
    "John did not manage to [escape].": "CT-",
    "John forgot to [lock] the door.": "CT-",
    "John did not forget to [lock] the door.": "CT+",
    "John forgot that he [locked] the door.": "CT+",
    "John didn't forget that he [locked] the door.": "CT+",
    "John may forget that he [locked] the door.": "CT+",
    "It is not true that he failed to [pay].": "CT+",
    "He pretended that he forgot to [pay].": "CT+",
    "The police prevented him from [leaving].": "CT-",
    "He was unable to [come].": "CT-",
    "The [talks] were cancelled.": "CT-",
    "He falsely claimed that he [won].": "CT-",
    "She seems unlikely to [win].": "PS-",
}
CONTEXTS = {
    "If it [rains], we will cancel the match.": "PS+",
    "Did she [leave]?": "PS+",
    "Why did she [leave]?": "CT+",
    "She will [leave].": "PS+",
    "[Close] the door.": "PS+",
    "She left without [paying].": "CT-",
    "Nobody [came].": "CT-",
    "He did not eat or [drink].": "CT-",
    "He not only [sang] but also danced.": "CT+",
    "She is too tired to [work].": "CT-",
    "He could not [come].": "CT-",
    "She did not [give up] the fight.": "CT-",
    "She knew that [he did not come].": "CT+",
}
NOUNS = {
    "The [parade] did not take place.": "CT-",
    "The [parade] took place.": "CT+",
    "The [parade] did not please us.": "CT+",
    "The [storm] failed to materialise.": "CT-",
    "A [recession] is unlikely.": "PS-",
    "They could not prevent the [flood].": "PS+",
    "The scan did not show a [fracture].": "CT-",
    "She did not see the [robbery].": "CT+",
    "The swab was negative for [measles].": "CT-",
    "The swab was positive for [measles].": "CT+",
    "[Fever]: none": "CT-",
    "[Fever]: mild": "CT+",
    "We had neither a party nor a [holiday].": "CT-",
}
UNREAL = {
    "If she had [trained], she would have won.": "PS-",
    "If she had trained, she would have [won].": "PS-",
    "If she had not [trained], she would have lost.": "PS+",
    "He asked if she had [trained].": "PS+",
    "She planned to [go], but she did not.": "CT-",
    "The claim that he [robbed] a bank is false.": "CT-",
    "The claim that he [robbed] a bank is true.": "CT+",
    "They rejected the [claim] that he cheated.": "CT+",
    "He was wrongly accused of [cheating].": "CT-",
    "Far from [helping], he left.": "CT-",
    "At no time did he [complain].": "CT-",
    "Not one guest [complained].": "CT-",
    "He did not [leave] until May.": "CT+",
    "Nobody except the captain [survived].": "CT+",
    "The app doesnt [load] the file.": "CT-",
    "Council Fails To [Approve] New Budget": "CT-",
}


@needs_spacy
@pytest.mark.parametrize(("text", "label"), (PAPER | IMPLICATIVES | CONTEXTS | NOUNS | UNREAL).items())
def test_example(text, label):
    assert label_of(*scores(RuleBased(), [marked(text)])) == label


@needs_spacy
@pytest.mark.parametrize(
    ("text", "events"), [("The gala was called off.", ["gala", "called"]), ("The gala was lovely.", [])]
)
def test_any_noun_is_an_event_if_it_is_said_to_happen_or_not(text, events):
    [found] = RuleBased().find_events([Sentence("0", text)])
    assert [text[span.start : span.end] for span, _ in found] == events


@needs_spacy
def test_an_adjective_heads_its_clause():
    [parse] = parses([Sentence("0", "Don was dishonest when he said he paid his taxes.")])
    tree = Tree(parse)
    heads = {word: tree.words[head] for word, head in zip(tree.words, tree.heads, strict=True)}
    assert (heads["paid"], heads["said"], heads["dishonest"]) == ("said", "dishonest", "dishonest")


def test_the_lexicon_is_large_and_gives_no_word_two_signatures():
    tables = tomllib.loads(Path(lexicon.__file__).with_suffix(".toml").read_text())
    listed = Counter(
        (word_class, complement, word)
        for word_class, complements in tables.items()
        for complement, signatures in complements.items()
        for word in " ".join(signatures.values()).split()
    )
    assert max(listed.values()) == 1
    assert len({word for word_class, word in lexicon.lexicon() if word_class != "adverb"}) >= 1000


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("mode", Mode)
def test_a_score_has_the_sign_of_its_truth(table, mode):
    affirmed, negated = score_of(Truth(True, mode), table), score_of(Truth(False, mode), table)
    if table == "happened" and mode >= Mode.FUTURE:  # it has not happened, whichever way it is put
        assert -3 <= negated <= affirmed <= 0 and negated < 0
    elif mode == Mode.UNKNOWN:
        assert 1 > affirmed >= negated == 0
    else:
        assert -3 <= negated < 0 <= affirmed <= 3


@pytest.mark.parametrize(
    ("mode", "size"), [(Mode.FACT, 3), (Mode.REPORTED, 3), (Mode.LIKELY, 1.5), (Mode.FUTURE, 0.5), (Mode.POSSIBLE, 0.5)]
)
def test_the_meantime_table_has_the_values_of_the_papers_table_1(mode, size):
    assert (score_of(Truth(True, mode), "meantime"), score_of(Truth(False, mode), "meantime")) == (size, -size)


def test_validation_chooses_the_table_and_raw_text_keeps_uws(tmp_path):
    model = fitted(RuleBased(), clauses("go"), [clause("go", 1, -2.25)], tmp_path)
    model.save(tmp_path)
    loaded = RuleBased.load(tmp_path)
    assert loaded.details == {"table": "happened"}
    assert scores(loaded, [clause("go", 1)]) == [-2.25]
    assert [score for events in loaded.find_events(clause("go", 1).sentences) for _, score in events] == [-3]
    assert fitted(RuleBased(), [], [], tmp_path).details == {"table": "uw"}
    assert fitted(RuleBased("certainty"), [], [clause("go", 1, -2.25)], tmp_path).details == {"table": "certainty"}
    with pytest.raises(UserError, match="no table 'UW'"):
        RuleBased("UW")


@needs_spacy
@pytest.mark.parametrize(("exhaustive", "words"), [(True, ["ended"]), (False, ["meeting", "ended"])])
def test_only_exhaustive_sentences_choose_the_kinds_of_event(tmp_path, exhaustive, words):
    document = marked("The meeting [ended].", exhaustive=exhaustive)
    model = fitted(RuleBased(), [], [document], tmp_path, "detection")
    two = replace(document, sentences=(Sentence("a", "Yes."), document.sentences[0]), mentions=())
    for prediction in model.predict([two, two]):
        assert [two.sentences[span.sentence].text[span.start : span.end] for span in prediction.spans] == words


WORDS = ("be", "refuse", "not", "if", "no", "too", "wrong", "can", "believe", "?", "from", "to", "when")
TAGS = ("VB", "VBD", "VBG", "VBN", "NN", "JJ", "IN", "TO", "MD", "WRB", "WP", ".")
RELATIONS = "ROOT conj acomp attr xcomp ccomp advcl aux neg mark pobj pcomp nsubj dobj det punct advmod prt"
ROW = st.tuples(*map(st.sampled_from, (WORDS, TAGS, RELATIONS.split())), st.integers(0, 99))


@given(st.lists(st.lists(ROW, min_size=1, max_size=9), min_size=20, max_size=20))
def test_any_parse_even_with_cycles_becomes_a_forest_with_every_token_annotated(sentences):
    for rows in sentences:
        words, tags, relations, heads = zip(*rows, strict=True)
        heads = tuple(head % len(rows) for head in heads)
        tree = Tree(Parse(Sentence("0", " ".join(words), words, words, tags, heads, relations)))
        assert sorted(tree.order) == list(range(len(annotate_tree(tree)))) == list(range(len(rows)))


def test_a_chain_deeper_than_the_stack_flips_at_every_link():
    count = 5000
    words, heads = ("fail",) * count, (0, *range(count - 1))
    relations, tags = ("ROOT", *["xcomp"] * (count - 1)), ("VBD", *["VB"] * (count - 1))
    annotations = annotate_tree(Tree(Parse(Sentence("0", " ".join(words), words, words, tags, heads, relations))))
    assert [annotation.truth.positive for annotation in annotations] == [True, False] * (count // 2)
