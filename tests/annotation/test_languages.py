import pytest

from unified_factuality.text.languages import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("他没有离开。", "zh"),
        ("iPhone 15 Pro Max 不会降价", "zh"),
        ("彼は行かなかった。", "ja"),
        ("그는 가지 않았다.", "ko"),
        ("Он не ушёл.", "ru"),
        ("वह नहीं गया।", "hi"),
        ("Il n'est pas parti.", "fr"),
        ("Sie kam nicht.", "de"),
        ("De vergadering ging niet door.", "nl"),
        ("La reunión no tuvo lugar.", "es"),
        ("Non ha febbre.", "it"),
        ("Ez da joan.", "eu"),
    ],
)
def test_other_languages(text, language):
    assert language_of(text) == language_of(text, expected="en") == language


@pytest.mark.parametrize(
    "text",
    [
        *("", "12", "x", "Oh!", "He died.", "No fever.", "No metastases.", "Abdomen non-tender.", "5 μg"),
        *("Patient denies chest pain.", "Los Angeles mayor resigns", "Die Hard sequel cancelled", "CAFÉ CLOSES"),
        "The word 好 is good",
    ],
)
def test_short_english_is_english(text):
    assert language_of(text) == "en"


def test_a_few_words_take_the_language_that_is_expected():
    assert [language_of("Exploración normal.", "es"), language_of("2019", "zh")] == ["es", "zh"]
    assert language_of("Jan van der Berg quit.", "en") == "en"
    assert language_of("The plant did not close.", "fr") == "en"
