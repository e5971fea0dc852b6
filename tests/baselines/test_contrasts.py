import re

import pytest

from benchmarks.contrast_sentences import FOLDER, LANGUAGES, contrast_documents
from benchmarks.probes import EXPECTED, HELD_OUT, Probe, measure, read_probes
from tests.baselines.building import needs_spacy


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_frame_gives_clean_text_with_its_events_in_place(language):
    documents = contrast_documents(language, per_frame=3)
    assert documents == contrast_documents(language, per_frame=3) != contrast_documents(language, 3, seed=1)
    for document in documents:
        [sentence] = document.sentences
        assert not re.search(r"[][<>{}|…]", sentence.text)
        assert document.language == language and document.mentions
        for mention in document.mentions:
            assert sentence.text[mention.spans[0].start : mention.spans[0].end] == mention.text
            assert -3 <= mention.score <= 3


def runs_of(text, length):
    words = re.findall(r"[\w']+", text.lower())
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}


def test_the_held_out_words_and_wordings_are_not_trained_on():
    words = runs_of(" ".join(path.read_text() for path in (FOLDER / "en").iterdir()), 1)
    wordings = set().union(*(runs_of(document.sentences[0].text, 5) for document in contrast_documents("en", 20)))
    probes = read_probes(HELD_OUT)
    assert {probe.expected for probe in probes} == set(EXPECTED)
    assert [probe.trigger for probe in probes if runs_of(probe.trigger, 1) & words] == []
    assert [probe.text for probe in probes if runs_of(probe.text, 5) & wordings] == []


@needs_spacy
def test_a_probe_is_missed_if_its_score_is_wrong_or_its_event_is_not_found():
    probes = [
        Probe("It rained. He did not leave.", "leave", "negative"),
        Probe("He left.", "left", "negative"),
        Probe("He saw the table.", "table", "certain"),
    ]
    report = measure("rule-based", probes)
    assert (report["found"]["by_kind"], report["given"]["by_kind"]) == ({"all": "1/3"}, {"all": "2/3"})
