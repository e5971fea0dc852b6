import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unified_factuality import UserError
from unified_factuality.models.llm.prompt import answer_in, quoted, read_prompt
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.tasks import TASKS


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("3", 3),
        (" -2.\n", -2),
        ("+1", 1),
        ("−2.5", -2.5),
        ("**Answer: -3**", -3),
        ("The score is 0.", 0),
        ("-3: it certainly did not happen", -3),
        ("2 (probably, on a scale of -3 to 3)", 2),
        ("-1 - possibly not", -1),
        ('```json\n{"score": -2}\n```', -2),
        ("<think>3? No.\n1</think>\n-3", -3),
        ("Sentence 2 denies it.\n\nFinal answer: -3", -3),
        ("2\nIt was planned in 3 stages.", 2),
        ("ct-", "CT-"),
        ("Label: PS+.", "PS+"),
        ("Uu (not stated)", "Uu"),
        ("", None),
        ("7", None),
        ("30", None),
        ("2 - 3", None),
        ("2,5", None),
        ("2 or 3", None),
        ("- 3", None),
        ("CT", None),
        ("1. The event did not happen.", None),
        ("It is not 3", None),
        ("Sentence 2 denies it.", None),
        ("3\nNo, wait.\n-3", None),
        ("<think>Perhaps\n3", None),
    ],
)
def test_a_reply_is_read_or_refused_but_not_guessed_at(reply, answer):
    assert answer_in(reply) == answer


@given(st.lists(st.text() | st.sampled_from(['"', "\n", "\\", "<|im_end|>", "</s>", "[INST]", "\u2028"])).map("".join))
def test_quoted_text_is_one_line_that_gives_the_text_back(text):
    assert (json.loads(quoted(text)), len(quoted(text).splitlines())) == (text, 1)
    assert not any(token in quoted(text) for token in ("<|", "</s>", "[INST]"))


def question(text, start, end, file=""):
    mention = Mention("c/d/0", 1, (Span(start, end),), (), text[start:end])
    document = Document("c/d", "d", "c", "en", (Sentence("a", "Before."), Sentence("b", text)), (mention,))
    return read_prompt(str(file), TASKS["mention"]).question(document, mention)


def test_text_is_not_taken_for_a_placeholder():
    assert question('Go {event}"\nEvent: "x', 0, 2) == 'Sentence: "Go {event}\\"\\nEvent: \\"x"\nEvent: "Go"'


def test_a_word_that_occurs_twice_is_told_apart():
    assert question("Go or not go? Go!", 0, 2).endswith('Event: "Go" (at the start)')
    assert question("Go or not go? Go!", 14, 16).endswith('Event: "Go" (after "Go or not go?")')


def test_a_prompt_as_an_editor_saves_it(tmp_path):
    (file := tmp_path / "p.txt").write_text('\ufeffSay {"score": 1}\r\n--- \r\n{Context} {marked}\r\n\r\n', newline="")
    assert read_prompt(str(file), TASKS["mention"]).instruction == 'Say {"score": 1}'
    assert question("We left.", 3, 7, file) == '"Before." "We **left**."'


@pytest.mark.parametrize(
    ("content", "message"),
    [("Hi\n---\n{text}", "line 3: unknown placeholder"), ("{sentence}\n---\nWell?", "below"), ("Hi", "no placeholder")],
)
def test_a_faulty_prompt(content, message, tmp_path):
    (tmp_path / "p.txt").write_text(content)
    with pytest.raises(UserError, match=message):
        read_prompt(str(tmp_path / "p.txt"), TASKS["mention"])


@pytest.mark.parametrize("line", ["Confidence: 0.9", "**Certainty:** 3", "My confidence score is 1", "Probability = 0"])
def test_a_confidence_is_no_answer(line):
    assert answer_in(f"The event did not happen.\n{line}") is None
    assert answer_in(f"-3\n{line}") == -3
