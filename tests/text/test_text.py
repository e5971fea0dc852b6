import pytest
from hypothesis import given, strategies

from unified_factuality import UserError
from unified_factuality.text.fingerprints import fingerprint
from unified_factuality.text.languages import language_code
from unified_factuality.text.words import is_inside_word, word_offsets, words


@pytest.mark.parametrize(
    ("one", "other"),
    [("He did n't ( go ) .", "he didn’t -LRB- go -RRB-"), ("don´t", "don't"), ("cafe\u0301", "CAFÉ"), ("ok ❤️", "OK")],
)
def test_the_same_text(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(
    ("one", "other"), [("He did go", "He didn't go"), ("वह गया", "वह गयी"), ("เขาไม่มา", "เขาไม้มา"), ("sí", "si")]
)
def test_other_texts(one, other):
    assert fingerprint(one) != fingerprint(other)


def test_words():
    assert (
        words("He didn't pay $3.50.")
        == words("He did n't pay $ 3.50 .")
        == ["He", "did", "n't", "pay", "$", "3.50", "."]
    )
    assert words("他没走, वह नहीं गया") == ["他", "没", "走", ",", "वह", "नहीं", "गया"]
    assert [at for at in range(7) if is_inside_word("didn't", at)] == [1, 2]


@given(strategies.text("ab '’n.t-1,他े\u0301\n"))
def test_words_hold_every_character_but_spaces_once(text):
    assert "".join("".join(text[start:end] for start, end in word_offsets(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("name", "code"),
    [("German", "de"), ("Deutsch", "de"), ("deu", "de"), ("zh_tw", "zh-TW"), ("EN", "en"), ("cn", "zh")],
)
def test_language_codes(name, code):
    assert language_code(name) == code


def test_an_unknown_language():
    with pytest.raises(UserError, match="no language"):
        language_code("xq9z")
