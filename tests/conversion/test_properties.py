import random
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import unified_factuality as uf
from benchmarks import synthetic
from tests.files import snapshot
from unified_factuality.conversion.folds import Key, assign
from unified_factuality.schema.checks import faults
from unified_factuality.schema.labels import LABELS

WORDS = st.text("aB7é中😀'\"\\|<>&;,#_=-", min_size=1, max_size=6)


@st.composite
def lines(draw, tag):
    words = [*draw(st.lists(WORDS, min_size=1, max_size=6)), tag]
    places = draw(st.sets(st.integers(0, len(words) - 1), min_size=1))
    words = [f"a{word}a" if at in places else word for at, word in enumerate(words)]  # a trigger is no punctuation
    return synthetic.Line(words, {at: draw(st.sampled_from(LABELS)) for at in sorted(places)})


@st.composite
def corpora(draw):
    shape = draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))
    return [
        synthetic.Text(number, [draw(lines(f"s{number}x{at}")) for at in range(size)], draw(st.sampled_from(LABELS)))
        for number, size in enumerate(shape)
    ]


def convert(folder, format):
    return convert_with_faults(folder, format)[0]


def convert_with_faults(folder, format):
    _, config, options = synthetic.FORMATS[format]
    with tempfile.TemporaryDirectory() as store:
        done = uf.convert(folder, store, **options)
        return uf.Store(store).documents(config), done.faulty


@pytest.mark.parametrize("format", synthetic.FORMATS)
@settings(max_examples=15, phases=[Phase.generate])
@given(corpora())
def test_documents_convert_back_to_themselves(format, texts):
    with tempfile.TemporaryDirectory() as folder:
        synthetic.FORMATS[format][0](texts, Path(folder))
        documents = convert(folder, format)
    found = {
        sentence.text.removesuffix(" ."): [
            (m.spans[0].start, m.text, m.label) for m in document.mentions if m.sentence == index
        ]
        for document in documents
        for index, sentence in enumerate(document.sentences)
    }
    assert found == {
        " ".join(line.words): [
            (len(" ".join([*line.words[:at], ""])), line.words[at], label)
            for at, label in line.events.items()
            if format != "dlef_v2"
        ]
        for text in texts
        for line in text.lines
    }
    if format.startswith("dlef"):
        assert {d.native_id: d.label for d in documents} == {f"ED{text.number}": text.label for text in texts}


@pytest.mark.parametrize("format", synthetic.FORMATS)
def test_damage_gives_our_error_or_sound_rows(format, tmp_path):
    """Damage that leaves a valid file, such as a changed letter, cannot be seen; but no label may be made up."""
    synthetic.FORMATS[format][0](synthetic.texts(3, 2, 5, 1), tmp_path)
    clean, rng, refusals = snapshot(tmp_path), random.Random(format), 0
    scores = Counter(mention.score for document in convert(tmp_path, format) for mention in document.mentions)
    for _ in range(60):
        name = rng.choice(sorted(clean))
        at = rng.randrange(len(clean[name]))
        junk = rng.choice([b"\0", b"\xff", b"<", b'"', b"'", b"\n", b"\t", b"|", b"{", b"\\", b"x"])
        tail = rng.choice([b"", junk + clean[name][at:], junk + clean[name][at + 1 :], clean[name][at + 30 :]])
        (tmp_path / name).write_bytes(clean[name][:at] + tail)
        try:
            documents, faulty = convert_with_faults(tmp_path, format)
        except uf.UserError as error:
            refusals += bool(error.file)
        else:
            refusals += bool(faulty)
            assert not [fault for document in documents for fault in faults(document)]
            assert {mention.score for document in documents for mention in document.mentions} <= scores.keys()
        (tmp_path / name).write_bytes(clean[name])
    assert refusals > 15


@given(st.lists(st.sampled_from(LABELS), min_size=1, max_size=200), st.randoms(use_true_random=True))
def test_folds_are_stratified_and_ignore_order(labels, rng):
    keys = [Key(str(at), str(at), label) for at, label in enumerate(labels)]
    folds = assign(keys)
    assert assign(rng.sample(keys, len(keys))) == folds
    for stratum in (*({label} for label in LABELS), set(LABELS)):
        sizes = Counter(folds[key.native_id] for key in keys if key.label in stratum)
        assert max(sizes[fold] for fold in range(10)) - min(sizes[fold] for fold in range(10)) <= 1


def test_copies_and_translations_share_a_fold():
    keys = [Key(str(at), str(at % 40), None) for at in range(80)]
    folds = assign(keys)
    assert all(folds[str(at)] == folds[str(at + 40)] for at in range(40))
    shared = [key.native_id for key in keys[:40]]
    assert assign(keys[5:9], shared).items() <= assign(keys[:40], shared).items()


def test_texts_that_differ_in_case_and_punctuation_share_a_fold(tmp_path):
    start = "Wire service report from the harbour desk:"
    texts = [text for n in range(20) for text in (f"{start} boat {n} sank.", f"{start.upper()} Boat {n} sank !")]
    (tmp_path / "a.csv").write_text("text,trigger,score\n" + "".join(f"{text},sank,3\n" for text in texts))
    store = uf.Store(uf.convert(tmp_path / "a.csv", tmp_path / "store", name="mine", language="en").store)
    folds = {document.sentences[0].text: document.fold for document in store.documents("mine")}
    assert [folds[text] for text in texts[::2]] == [folds[text] for text in texts[1::2]]
    assert set(folds.values()) == set(range(10))


def test_a_document_of_several_megabytes(tmp_path):
    (text,) = synthetic.texts(1, 6000, 25, 1)
    synthetic.dlef([text], tmp_path)
    (document,) = convert(tmp_path, "dlef")
    assert [m.label for m in document.mentions] == [label for line in text.lines for label in line.events.values()]
