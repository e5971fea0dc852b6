"""When two texts count as the same text, and the short hash by which texts and settings are looked up."""

import hashlib
import unicodedata

import regex

# A combining mark goes with the character before it: the vowels of Hindi and Thai stay, and a stray accent goes.
_NOT_WORDS = regex.compile(r"-[lr][rsc]b-|[^\p{L}\p{N}\p{M}]\p{M}*|\p{Variation_Selector}")


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in tokenisation, case and punctuation; empty for one without words."""
    return _NOT_WORDS.sub("", unicodedata.normalize("NFKC", text).casefold())


def short_hash(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:16]
