"""Finds text that corpora or splits share, across differences in tokenisation, and takes it out of training data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import Document, Evidence
from unified_factuality.text.fingerprints import fingerprint, short_hash


def sentence_keys(document: Document) -> list[str | None]:
    """A hash per sentence; None for one without words."""
    return [short_hash(words) if (words := fingerprint(s.text)) else None for s in document.sentences]


def document_keys(document: Document) -> Iterator[str]:
    """Hashes that a document shares with its copies and its translations."""
    if words := fingerprint("".join([sentence.text for sentence in document.sentences])):
        yield short_hash(words)
    if (recipe := known_configs().get(document.config)) and recipe.translated_ids:
        yield short_hash(f"{document.corpus}/{document.native_id}")


@dataclass(frozen=True)
class Keys:
    """The hashes by which a document and each of its sentences are recognised elsewhere."""

    document: tuple[str, ...]
    sentences: tuple[str | None, ...]

    @classmethod
    def of(cls, document: Document) -> "Keys":
        return cls(tuple(document_keys(document)), tuple(sentence_keys(document)))


def all_keys(keys: Iterable[Keys], whole_documents: bool = False) -> set[str]:
    found: set[str] = set()
    for each in keys:
        found.update(each.document)
        if not whole_documents:
            found.update(filter(None, each.sentences))
    return found


def without(document: Document, keys: Keys, held_out: set[str]) -> Document | None:
    """The document less its held-out sentences and their mentions. None if nothing of it may stay."""
    kept = [index for index, key in enumerate(keys.sentences) if key not in held_out]
    if not held_out.isdisjoint(keys.document) or (document.sentences and not kept):
        return None
    if len(kept) == len(document.sentences):
        return document
    moved = {old: new for new, old in enumerate(kept)}

    def remaining(evidence: Iterable[Evidence]) -> tuple[Evidence, ...]:
        return tuple(replace(span, sentence=moved[span.sentence]) for span in evidence if span.sentence in moved)

    mentions = tuple(
        replace(mention, sentence=moved[mention.sentence], evidence=remaining(mention.evidence))
        for mention in document.mentions
        if mention.sentence in moved
    )
    sentences = tuple(document.sentences[index] for index in kept)
    return replace(document, sentences=sentences, mentions=mentions, evidence=remaining(document.evidence))
