"""Language codes, and the language of a text."""

import regex

from unified_factuality.errors import UserError
from unified_factuality.text.words import HAN, UNSPACED

_COUNTRIES_FOR_LANGUAGES = {"cn": "zh", "jp": "ja"}

_CHARACTERS_READ = 4_000
_LATIN_WORD = regex.compile(r"\p{Latin}[\p{Latin}\p{M}]*")
_OTHER_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}]--[\p{{Latin}}\p{{Inherited}}{UNSPACED}]]+", regex.V1)
_HAN = regex.compile(HAN)
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# Common in English and rare as words of other languages, unlike "a", "in", "is", "no", "of", "to", "was" and "will".
_ENGLISH_WORD = regex.compile(
    r"\b(?:the|and|that|this|with|from|not|never|she|they|it|his|their|you|were|been|did|does|would|could|should"
    r"|might|which|what|who|there|about|after|without|said|says|denies|denied|\w+n['’]t)\b",
    regex.IGNORECASE,
)
# Negations and other little words of its neighbours. Those that are also names or symbols count in lower case only.
_FOREIGN_WORD = regex.compile(
    r"(?<![\w-])(?:[Nn](?:on|unca|icht|ie|iet)|[Kk]eine?|[Gg]een|Sin|Il|Es|Ez|ez|pas|ne|se|es|ha|fue|hay|inte|ikke)\s"
)
_WIDELY_WRITTEN = regex.compile(
    "ar|bg|bn|ca|cs|da|de|el|en|es|et|eu|fa|fi|fr|he|hi|hr|hu|id|it|ko|lt|lv|nl|no|pl|pt|ro|ru|sk|sl|sr|sv|sw|ta|th|tl"
    "|tr|uk|ur|vi"
)
# Head starts in log likelihood. A few words say little, and the identifier finds Occitan as likely as French.
_FOR_WIDELY_WRITTEN = 10
_FOR_ENGLISH = 14
_FOR_EXPECTED = 30


def language_code(name: str) -> str:
    """The BCP 47 tag for a tag in any spelling (`zh_tw`, `deu`) or for a language's name (`German`, `Deutsch`)."""
    import langcodes  # slow to import, and most conversions name no language

    name = _COUNTRIES_FOR_LANGUAGES.get(name.strip().lower(), name.strip())
    if langcodes.tag_is_valid(name):
        return langcodes.standardize_tag(name, macro=True)
    try:
        return langcodes.find(name).to_tag()
    except LookupError as error:
        raise UserError(f"{name!r} is no language that we know", hint="Give its code, such as de or zh-TW.") from error


def base_language(language: str) -> str:
    """`zh` for `zh-CN`."""
    return language.replace("_", "-").partition("-")[0].lower()


def language_of(text: str, expected: str | None = None) -> str:
    """The code of the language that the start of a text is in, by its script and then by its letters.

    Latin text that says too little is taken for English, or for the `expected` language, such as that of its file.
    """
    text = text.strip()[:_CHARACTERS_READ]
    latin, other = _LATIN_WORD.findall(text), _OTHER_WORD.findall(text)
    if len(other) > len(latin):
        return _language_in_another_script(text, other)
    if not latin:
        return expected or "en"
    if len(_ENGLISH_WORD.findall(text)) >= len(latin) / 6:
        return "en"  # spares most English the half second that the identifier takes to load
    scores = _likelihoods(" ".join(_OTHER_WORD.sub(" ", text).split()))
    head_starts = {"en": _FOR_ENGLISH}
    if expected in scores:
        head_starts[expected] = _FOR_EXPECTED
    if _FOREIGN_WORD.search(text):
        del head_starts["en"]
    for language, head_start in head_starts.items():
        scores[language] += head_start
    return max(scores, key=scores.__getitem__)


def _language_in_another_script(text: str, words: list[str]) -> str:
    kana = len(_KANA.findall(text))
    if kana > len(words) / 10:
        return "ja"
    if len(_HAN.findall(text)) > len(words) / 2:
        return "zh"
    scores = _likelihoods(_LATIN_WORD.sub("", text))
    del scores["en"]
    return max(scores, key=scores.__getitem__)


def _likelihoods(text: str) -> dict[str, float]:
    import py3langid

    scores: dict[str, float] = dict(py3langid.rank(text))
    del scores["zxx"]  # its class for text in no language
    for language in scores:
        # Text with no letters that it knows gets the lowest float, in which a head start would be lost.
        scores[language] = max(scores[language], -1e9)
        if _WIDELY_WRITTEN.fullmatch(language):
            scores[language] += _FOR_WIDELY_WRITTEN
    return scores
