import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unified_factuality.text.sentences import LONGEST_SENTENCE, sentences_in


def split(text, **options):
    return list(filter(None, sentences_in(io.StringIO(text), "text", **options)))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Smith of the U.S. Senate met J. Doe on Jan. 5.", "It cost $3.50."],
        ['"Is it?" he asked.', '"It is."', "(Really!)", "No. 5 won."],
        ["She moved to the U.S.", "He didn't.", "Wait... what?"],
    ],
)
def test_english(sentences):
    assert split(" ".join(sentences)) == sentences


def test_chinese():
    sentences = ["他说：“工厂不会关闭。”", "真的吗?", "产量增长了3.5倍！", "完"]
    assert split("".join(sentences)) == sentences


def test_a_line_break_is_a_space_and_a_blank_line_an_end():
    text = "\ufeffA title\n \nIt was\nwrapped. It ended"
    assert split(text) == ["A title", "It was wrapped.", "It ended"]
    assert split(text, lines=True) == ["A title", "It was", "wrapped. It ended"]


def test_sentences_are_whole_across_reads():
    sentences = [f"Dr. Lee saw {number} cats." for number in range(5000)]
    assert split(" ".join(sentences)) == sentences


@given(
    st.lists(st.tuples(st.text('Aa .?"\n。好', max_size=6), st.sampled_from([1, 2, 4000])), max_size=5), st.booleans()
)
def test_nothing_is_lost_and_nothing_is_long(runs, lines):
    text = "".join(piece * times for piece, times in runs)
    sentences = split(text, lines=lines)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(len(sentence) <= LONGEST_SENTENCE for sentence in sentences)
