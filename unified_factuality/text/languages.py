"""Language codes, and the language of a text."""

import regex

from unified_factuality.errors import UserError
from unified_factuality.text.words import HAN

_HAN = regex.compile(HAN)
_LATIN_WORD = regex.compile(r"\p{Latin}+")
_COUNTRIES_FOR_LANGUAGES = {"cn": "zh", "jp": "ja"}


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


def language_of(text: str) -> str:
    """`zh` where Chinese characters outnumber Latin words, else `en`."""
    return "zh" if len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text)) else "en"
