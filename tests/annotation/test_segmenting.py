import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unified_factuality.text.pasted import plain
from unified_factuality.text.sentences import LONGEST_SENTENCE, lines_in, paragraphs_in, sentences_of


def split(text, lines=False):
    stream = io.StringIO(text)
    parts = lines_in(stream, "text", split=False) if lines else paragraphs_in(stream, "text")
    sentences = [sentence for part in parts for sentence in part]
    assert all(text.startswith(sentence.text, sentence.start) for sentence in sentences)
    return [sentence.text for sentence in sentences]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Smith of the U.S. Senate met J. Doe on Jan. 5.", "It cost $3.50."],
        ['"Is it?" he asked.', '"It is."', "(Really!)", "No. 5 won."],
        ["She moved to the U.S.", "He didn't.", "Wait... what?"],
        ["It was not repaired.[2][3]", "It fell.¹", "It was sold [4].", "iPhones were not."],
        ["She lacked vitamin D.", "Doctors gave 5 mg/L.", "John F. Kennedy left."],
        ["the mill did not close.", "did it?", "yes, at approx. noon, e.g. today."],
        ["Growth stopped at approx. 40 hours (Figs. 4 and 5).", "See example.com or java.util.List for more."],
        ["Am 3. Oktober kam Dr. Weber z.B. nicht.", "Er rief an."],
        ["वह नहीं गया।", "لم يغادر؟", "Он не ушёл.", "Она ушла."],
    ],
)
def test_punctuation(sentences):
    assert split(" ".join(sentences)) == sentences


def test_chinese():
    sentences = ["他说：“工厂不会关闭。”", "真的吗?", "产量增长了3.5倍！", "完"]
    assert split("".join(sentences)) == sentences


def test_a_line_break_is_a_space_and_a_blank_line_an_end():
    text = "\ufeffA title\n \nIt was\nwrapped. It ended"
    assert split(text) == ["A title", "It was\nwrapped.", "It ended"]
    assert split(text, lines=True) == ["A title", "It was", "wrapped. It ended"]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mill will not close", "Workers celebrated on Monday."],
        ["Police deny that they arrested the mayor of the town last week", "He resigned."],
        ["# no news", "all is well."],
        ["Faults:", "- the roof was not\n  repaired", "• The boiler failed", "1. It leaked", "2) It fell."],
        ["The company said on Monday that its chief executive, Mary\nBarra, had not resigned."],
        ["The talks were held in\nThe Hague."],
        ["Nobody in the small town thought\nthat the old mill would ever hire\nJohn, who had never worked a day."],
        ["工厂不会关闭", "工人们在星期一庆祝了这个消息。"],
    ],
)
def test_line_breaks(sentences):
    assert split("\n".join(sentences)) == sentences
    assert [
        each.text.replace("\r", "") for each in sentences_of("\n".join(sentences).replace("\n", "\r\n"))
    ] == sentences


def test_a_missing_space():
    assert split("The mill did not close.The town bought it.") == ["The mill did not close.", "The town bought it."]


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        *((f"didn{mark}t go", "didn't go") for mark in ["´", "ʼ", "`", "’", "&#39;", " \u0301"]),
        *(
            (f"did {word} go", "did not go")
            for word in ["_not_", "**not**", "<b>not</b>", "n\xadot", "ｎｏｔ", "not[1, 2]"]
        ),
        ("did\u200bnot\u200bgo", "did not go"),
        ("• He re-\nfused  the\xa0oﬀer.[citation needed]", "He refused the offer."),
        ("他**没有**\n离开", "他没有离开"),
        *((same, same) for same in ["snake_case is 2*3", "[t]he well-known -3", "نمی\u200cرود"]),
    ],
)
def test_plain_text(pasted, expected):
    assert plain(pasted).text == expected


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
