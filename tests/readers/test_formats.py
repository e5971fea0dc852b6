"""Each format's quirks, on its sample."""

import json
import random

import numpy as np
import pytest

import unified_factuality as uf
from tests.files import edit
from unified_factuality.readers.dlef import clean
from unified_factuality.schema.recipes import known_configs


def events(document):
    return [(mention.text, mention.score) for mention in document.mentions]


def attributes(mention):
    return {attribute.name: attribute.value for attribute in mention.attributes}


def test_every_config_has_a_marked_sample_and_unique_ids(sample_store):
    store = uf.Store(sample_store)
    assert store.configs.keys() == known_configs().keys()
    assert all(stored.sample for stored in store.configs.values())
    ids = [part.id for config in store.configs for d in store.documents(config) for part in (d, *d.mentions)]
    assert len(ids) == len(set(ids))


def test_meantime(sample, converted):
    document = converted(sample("meantime"), "meantime")["1"]
    assert events(document) == [
        ("opens", 3), ("called off", 3), ("fall", 0.5), ("come", 0), ("finished", -3), ("set", 3), ("left", 3),
    ]  # fmt: skip
    opens, called, *_, crossing, _ = document.mentions
    assert (len(called.spans), called.tokens) == (2, (2, 5))
    assert attributes(opens)["event_m_id"] == "90"
    assert attributes(crossing)["rest_in_later_sentence"] == "up"
    assert [s.exhaustive for s in document.sentences] == [True, True, True, False, True, True, False]


def test_meantime_subset_alone_and_translations(sample, converted):
    folder = sample("meantime")
    assert events(converted(folder / "intra-doc_annotation", "meantime")["1"]) == [("opens", 3)]
    english, dutch = converted(folder, "meantime"), converted(folder / "nl", "meantime_nl")
    assert {name: d.fold for name, d in english.items()} == {name: d.fold for name, d in dutch.items()}
    assert dutch["1"].language == "nl"


def test_factbank_takes_the_authors_view(sample, converted):
    documents = converted(sample("factbank"), "factbank")
    first, second = documents["INVENTED_SAMPLE_1"], documents["INVENTED_SAMPLE_2"]
    assert events(first) == [("said", 3), ("crack", 0), ("resumed", 3), ("shut down", 1)]
    assert [(j.source, j.score) for j in first.mentions[1].judgements] == [((), 0), (("officials",), -3)]
    assert first.mentions[0].judgements == ()
    assert "didn't" in first.sentences[0].tokens
    assert [s.id for s in first.sentences] == ["1", "2", "5"]
    assert events(second) == [("played", 3), ("played", -3), ("come", -2), ("left", 2)]
    assert [s.exhaustive for s in second.sentences] == [True, False, False]


def test_factbank_reports_what_it_leaves_out(sample, tmp_path):
    done = uf.convert(sample("factbank") / "data/annotation/fb_factValue.txt", tmp_path / "store")
    assert done.configs["factbank"].left_out == {
        "a repeated row by the author": 1,
        "no row by the author": 1,
        "the author's value is empty or NA": 1,
    }
    assert done.configs["factbank_2017"].left_out == {
        "in a sentence of three tokens or fewer": 1,
        "in the table's last sentence": 1,
    }


def test_factbank_2017_keeps_that_codes_faults(sample, converted):
    documents = converted(sample("factbank"), "factbank_2017")
    assert events(documents["INVENTED_SAMPLE_1.1"]) == [("said", 3), ("crack", -3)]
    assert events(documents["INVENTED_SAMPLE_1.5"]) == [("shut", 1), ("down", 1), ("played", -3)]
    order = [f"INVENTED_SAMPLE_{name}" for name in ("1.1", "1.5", "2.6", "2.7", "3.1", "3.2", "3.3", "3.4", "3.6")]
    np.random.seed(42)
    np.random.shuffle(order)
    assert [documents[name].id.split("/")[1] for name in order] == ["train"] * 6 + ["validation"] * 2 + ["test"]


def test_factbank_rows_in_any_order(sample, converted):
    folder = sample("factbank")
    before = converted(folder, "factbank")
    table = folder / "data/annotation/tokens_ling.txt"
    rows = table.read_text().splitlines(keepends=True)
    random.Random(0).shuffle(rows)
    table.write_text("".join(rows))
    tokens = folder / "data/annotation/tokens_tml.txt"
    rows = tokens.read_text().splitlines(keepends=True)
    tokens.write_text("".join(rows[::2] + rows[1::2]))
    assert converted(folder, "factbank") == before


def test_factbank_strings_are_only_text(sample, converted):
    folder = sample("factbank")
    edit(folder / "data/annotation/tokens_tml.txt", "'dam'", r"'a|||b\\'")
    assert "a|||b\\" in converted(folder, "factbank")["INVENTED_SAMPLE_1"].sentences[0].tokens


def test_dlef(sample, converted):
    folder = sample("dlef")
    english, chinese = converted(folder, "dlef_en"), converted(folder, "dlef_zh")
    assert [(s.id, s.text) for s in english["ED1"].sentences] == [
        ("ES1.0", "Town will not close its library ."),
        ("ES1.2", "Some feared it would close , but it will not close ."),
    ]
    assert [(m.sentence, m.tokens, m.label, m.inference_label) for m in english["ED1"].mentions] == [
        (0, (3,), "CT-", "SP"), (1, (4,), "PS+", "CJ"), (1, (10,), "CT-", "SP"),
    ]  # fmt: skip
    assert (english["ED6"].label, english["ED6"].mentions) == ("Uu", ())
    assert [s.text[-3:] for s in chinese["CD1"].sentences] == ["书馆。", "关闭。"]
    assert (events(chinese["CD2"]), chinese["CD2"].sentences[1].tokens) == ([("洪水", 3)] * 2, ())


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("-EOP- .", ""),
        ("Why ? -EOP- .", "Why ?"),
        ("So . '' -EOP- .", "So . ''"),
        ("a -EOP- . b", "a . b"),
        ("a -EOP-", "a"),
    ],
)
def test_paragraph_marks(raw, text):
    assert clean(raw) == text


def test_dlef_finds_documents_by_their_attribute(tmp_path, converted):
    (tmp_path / "x.xml").write_text(
        '<a><b><c><news id="ED1" document_level_value="PS+"><p><sentence id="s">It\n <cue>may</cue>'
        '<event sentence_level_value="PS+"> snow <!-- c --></event>&amp; hail</sentence></p></news></c></b></a>'
    )
    document = converted(tmp_path / "x.xml", "dlef_en")["ED1"]
    assert (document.sentences[0].text, events(document)) == ("It may snow & hail", [("snow", 1)])


def test_dlef_v2_layouts(sample, converted):
    folder = sample("dlef_v2")
    english, chinese = converted(folder, "dlef_v2_en"), converted(folder, "dlef_v2_zh")
    assert [english[name].event for name in ("ED1", "ED2", "doc7")] == [
        "The town closes its library.", "The lanes flooded.", "The brewery moved.",
    ]  # fmt: skip
    assert (chinese["CD5"].label, chinese["CD5"].score, chinese["CD5"].mentions) == ("PS-", -1, ())


def test_dlef_v2_renames_fields_and_lists_them(tmp_path, converted):
    path = tmp_path / "x.jsonl"
    path.write_text(json.dumps({"id": 1, "Claim": "It rained.", "gold": "ct+", "sentences": ["It rained."]}))
    with pytest.raises(uf.UserError, match="has no event; its fields are id, claim, gold, sentences"):
        converted(path, "dlef_v2_en", corpus="dlef_v2", language="en")
    fields = {"event": "Claim", "factuality": "gold"}
    with pytest.raises(uf.UserError, match="--language"):
        converted(path, "dlef_v2_en", corpus="dlef_v2", fields=fields)
    assert converted(path, "dlef_v2_zh", corpus="dlef_v2_zh", fields=fields)["1"].label == "CT+"


def test_dlef_v2_is_never_taken_for_dlef(sample, converted):
    with pytest.raises(uf.UserError, match="--corpus"):
        converted(sample("dlef_v2", "download") / "english.xml", "dlef_en")


def test_brat(sample, converted):
    document = converted(sample("uw_native"), "uw_native")["cafe"]
    assert document.id == "uw_native/train/cafe"
    assert [(s.text, s.exhaustive) for s in document.sentences] == [
        ("Café shuts", True),
        ("The owner   said on Monday that she would not renew the lease.", True),
        ("Regulars protested.", False),
    ]
    assert events(document) == [("shuts", 3), ("said", 3), ("renew", -2.4)]


def test_brat_annotated_with_crlf_and_event_lines(tmp_path, converted):
    (tmp_path / "a.txt").write_bytes(b"Hi.\r\nWe took it off.\r\n")
    (tmp_path / "a.ann").write_text("A1\tFactuality E1 2\nE1\tEVENT:T1\nT1\tEVENT 8 12;16 19\ttook off\n")
    assert events(converted(tmp_path / "a.ann", "uw_native", split="dev")["a"]) == [("took off", 2)]


def test_conll_with_and_without_parses(sample, converted, tmp_path):
    two_roots = converted(sample("uw") / "train.conll", "uw")["3"]
    assert (two_roots.sentences[0].heads, two_roots.mentions) == ((0, 0, 3, 3), ())
    (tmp_path / "dev.txt").write_text('0\t"\t_\n1\t#\t-0.0\n')
    bare = converted(tmp_path / "dev.txt", "uw", corpus="uw")["0"]
    assert (bare.id, bare.sentences[0].tokens, bare.sentences[0].heads) == ("uw/validation/0", ('"', "#"), ())
    assert bare.mentions[0].native_label == "0.0"


@pytest.mark.parametrize(
    ("raw", "text"),
    [("关闭-EOP-.", "关闭。"), ("关闭！”-EOP-.", "关闭！”"), ("关闭 -EOP- .好", "关闭。好"), ("-EOP-.", "")],
)
def test_chinese_paragraph_marks(raw, text):
    assert clean(raw, "zh") == text


def test_evidential_sentences_count_those_that_are_dropped(sample, converted):
    folder = sample("dlef_v2")
    document = converted(folder, "dlef_v2_zh")["CD1"]
    ((sentence, start, end),) = [(e.sentence, e.start, e.end) for e in document.evidence]
    assert document.sentences[sentence].text[start:end] == "有人担心图书馆可能关闭，但镇长否认将其关闭。"
    edit(folder / "chinese.json", "[2]", "[3]")
    with pytest.raises(uf.UserError, match="'3' of CD1 is not a number from 0 to 2"):
        converted(folder, "dlef_v2_zh")


def test_factbank_sources_run_from_the_outermost_inwards(sample, converted):
    folder = sample("factbank")
    edit(folder / "data/annotation/fb_factValue.txt", "officials_AUTHOR", "he_officials_AUTHOR")
    assert converted(folder, "factbank")["INVENTED_SAMPLE_1"].mentions[1].judgements[1].source == ("officials", "he")


def test_dutch_conll(sample, converted):
    document = converted(sample("meantime") / "nl", "meantime_nl")["3"]
    assert [(m.text, m.tokens, m.native_label, m.score) for m in document.mentions] == [
        ("heropenen", (4,), "NEG CERTAIN FUTURE", -0.5),
        ("kondigde aan", (2, 5), "POS CERTAIN NON_FUTURE", 3),
    ]


def test_umr(sample, converted):
    documents = converted(sample("umr"), "umr_zh")
    first = documents["sample-1"]
    assert [(s.text, s.exhaustive) for s in first.sentences] == [
        ("晨报称，船长说渡轮没有停航。", True), ("Blue Star号可能改道，它是旧船。", False),
    ]  # fmt: skip
    assert events(first) == [("称", 3), ("说", 0), ("停航", 0), ("改道", 1)]
    assert [[(j.source, j.score) for j in m.judgements] for m in first.mentions] == [
        [], [((), 0), (("晨报",), 3)], [((), 0), (("晨报", "船长"), -3)], [],
    ]  # fmt: skip
    assert events(documents["sample-2"]) == [("试图", 3), ("灌溉", 0), ("上涨", -3)]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("(author :full-negative s1x3)", "", "no modal edge"),
        (":full-negative", ":full-affirmative", "negated in the graph, but affirmed by the modal edge"),
        ("(root :modal author)", "(author :partial-negative s1x3)", "the author has two values for its word"),
        ("上涨 。", "上涨 上涨", "aligned to the first of several equal words"),
        ("s1x3: 8-8", "s1x3: -1--1", "aligned to no word"),
    ],
)
def test_umr_gives_no_doubtful_label(old, new, reason, sample, tmp_path):
    path = sample("umr") / "sample-2.umr"
    edit(path, old, new)
    done = uf.convert(path, tmp_path / "store")
    (document,) = uf.Store(done.store).documents("umr_zh")
    assert (events(document), document.sentences[0].exhaustive) == ([("试图", 3), ("灌溉", 0)], False)
    assert done.configs["umr_zh"].left_out == {reason: 1}


def test_maven_fact(sample, converted):
    document = converted(sample("maven_fact", "anywhere"), "maven_fact")["d1"]
    assert events(document) == [("siege", 3), ("began", 3), ("surrender", -3), ("siege", 3), ("ended", 3)]
    chains = [attributes(mention)["event_id"] for mention in document.mentions]
    assert (chains[0], len(set(chains))) == (chains[3], 4)
    assert document.sentences[1].text == "The town did not surrender, and the siege ended."
    assert [document.sentences[e.sentence].text[e.start : e.end] for e in document.mentions[2].evidence] == ["not"]


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ('"offset": [4, 5]', '"offset": [3, 4]', 1),
        ('"offset": [4, 5]', '"offset": null', 1),
        ('"sent_id": 0', '"sent_id": 9', 1),
        ('"CT-"', '"CT"', 1),
        ("[[1, 3]]", "[[1, 30]]", 0),
        ("[[1, 3]]", "[[1, 2]]", 0),
        ("[[1, 3]]", '"?"', 0),
        ('"d1m2"', '"d1m1"', 0),
        ('"id": "d2"', '"id": "d1"', 0),
        ('"id": "d2"', '"id" "d2"', 1),
    ],
)
def test_no_odd_item_stops_maven_fact(old, new, lost, sample, tmp_path):
    folder = sample("maven_fact")
    edit(folder / "train.jsonl", old, new)
    (folder / "test.jsonl").write_text('{"id": "t", "tokens": [["A"]], "event_mentions": []}')
    done = uf.convert(folder, tmp_path / "store")
    assert ([fault.mentions for fault in done.faulty], done.passed_over) == ([lost], (folder / "test.jsonl",))
    assert done.configs["maven_fact"].counts["mentions"] == 8 - lost
