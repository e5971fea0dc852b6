"""UIMA XMI: E3C's sample, and exports of one's own that dkpro-cassis writes."""

import shutil

import cassis
import pytest
from hypothesis import given
from hypothesis import strategies as st

import unified_factuality as uf
from tests.files import edit

SEGMENTATION = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type"
FIELDS = {"layer": "Event mention", "label": "Factuality"}
TYPES = cassis.TypeSystem()
TOKEN, SENTENCE = TYPES.create_type(f"{SEGMENTATION}.Token"), TYPES.create_type(f"{SEGMENTATION}.Sentence")
METADATA = TYPES.create_type("de.tudarmstadt.ukp.dkpro.core.api.metadata.type.DocumentMetaData")
TYPES.create_feature(METADATA, "documentTitle", "uima.cas.String")
TYPES.create_feature(METADATA, "documentId", "uima.cas.String")
EVENT = TYPES.create_type("webanno.custom.Eventmention")
TYPES.create_feature(EVENT, "factuality", "uima.cas.String")
TYPES.create_feature(EVENT, "confidence", "uima.cas.Integer")


def export(path, sentences, title=None):
    """Each sentence is a list of words, an event's with its label."""
    cas = cassis.Cas(TYPES)
    cas.sofa_string = "".join(" ".join(word for word, _ in words) + "\r\n" for words in sentences)
    at = 0
    for words in sentences:
        start = at
        for word, label in words:
            cas.add(TOKEN(begin=at, end=at + len(word)))
            if label is not None:
                cas.add(EVENT(begin=at, end=at + len(word), factuality=label or None, confidence=2))
            at += len(word) + 1
        cas.add(SENTENCE(begin=start, end=at - 1))
        at += 1
    if title:
        cas.add(METADATA(begin=0, end=at, documentTitle=title, documentId=path.stem))
    path.parent.mkdir(parents=True, exist_ok=True)
    cas.to_xmi(path, pretty_print=True)
    return path


NOTE = [[("😀", None), ("She", None), ("left", "CT+")], [("It", None), ("may", None), ("rain", "PS+"), ("soon", "")]]


def test_e3c(sample, converted):
    documents = converted(sample("e3c"), "e3c_en")
    assert {d.id.split("/")[1]: [(m.text, m.score) for m in d.mentions] for d in documents.values()} == {
        "train": [("reported", 3), ("cough", 3), ("fever", -3), ("Pneumonia", 1.5), ("suspected", 3)],
        "validation": [("scan", 3), ("showed", 3), ("fracture", -3), ("Surgery", 0.5)],
        "test": [("denied", 3), ("pain", -3), ("swells", 0)],
    }


def test_a_file_outside_the_listed_splits_is_passed_over(sample, tmp_path):
    folder = sample("e3c")
    other = shutil.copyfile(folder / "EN100017.xml", folder / "EN999999.xml")
    done = uf.convert(folder, tmp_path / "store")
    assert (done.passed_over, done.configs["e3c_en"].counts["documents"]) == ((other,), 3)


def test_a_project_export(tmp_path):
    export(tmp_path / "in/curation/note.txt/CURATION_USER.xmi", NOTE, title="note.txt")
    TYPES.to_xml(tmp_path / "in/curation/note.txt/TypeSystem.xml")
    done = uf.convert(tmp_path / "in", tmp_path / "store", name="mine", fields=FIELDS)
    (document,) = uf.Store(done.store).documents("mine")
    assert (document.native_id, document.language) == ("note", "en")
    assert [(m.sentence, m.tokens, m.text, m.label) for m in document.mentions] == [
        (0, (2,), "left", "CT+"), (1, (2,), "rain", "PS+"),
    ]  # fmt: skip
    assert [(a.name, a.value) for a in document.mentions[0].attributes] == [("confidence", "2")]
    assert done.configs["mine"].left_out == {"no value for Factuality": 1}


def test_a_document_without_a_label_counts_in_any_position(tmp_path):
    for name in "az":
        export(tmp_path / f"in/{name}.xmi", [[(name, "")]])
    export(tmp_path / "in/m.xmi", NOTE)
    done = uf.convert(tmp_path / "in", tmp_path / "store", name="mine", fields=FIELDS)
    assert done.configs["mine"].left_out == {"no value for Factuality": 3}


@pytest.mark.parametrize("fields", [{}, {"layer": "Event"}, FIELDS | {"label": "certainty"}])
def test_the_layers_and_features_are_listed(fields, tmp_path):
    with pytest.raises(uf.UserError, match=r"(?s)Eventmention \(confidence, factuality\).*--field layer="):
        uf.convert(export(tmp_path / "a.xmi", NOTE), tmp_path / "store", name="mine", fields=fields)


def test_an_annotation_across_sentences_is_faulty(tmp_path):
    path = export(tmp_path / "a.xmi", NOTE)
    edit(path, 'end="11" factuality', 'end="15" factuality')
    with pytest.raises(uf.UserError, match=r"(?s)not within one sentence.*--skip-faulty"):
        uf.convert(path, tmp_path / "store", name="mine", fields=FIELDS)


WORDS = st.tuples(st.text('aé中😀𝒳<&"', min_size=1, max_size=4), st.sampled_from([None, "CT+", "PS-"]))


@given(sentences=st.lists(st.lists(WORDS, min_size=1, max_size=5), max_size=3))
def test_offsets_count_utf16_units(sentences, tmp_path_factory):
    folder, sentences = tmp_path_factory.mktemp("xmi"), [*sentences, [("end", "Uu")]]
    done = uf.convert(export(folder / "a.xmi", sentences), folder / "store", name="mine", language="en", fields=FIELDS)
    (document,) = uf.Store(done.store).documents("mine")
    assert [s.tokens for s in document.sentences] == [tuple(word for word, _ in words) for words in sentences]
    assert [(m.text, m.label) for m in document.mentions] == [pair for words in sentences for pair in words if pair[1]]
