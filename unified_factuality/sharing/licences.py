"""Decides which configs of a store may be published, and says why the others may not."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from unified_factuality.errors import UserError
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import Document
from unified_factuality.store.manifest import Stored, digest_of
from unified_factuality.store.reading import Store, verified
from unified_factuality.text.fingerprints import fingerprint

# In letters and digits. UW and UDS-IH2 share a run of 40 by chance (a name), but none of 50: about ten words.
_PASSAGE = 50
_LONG_SENTENCE = 30
_MANY_SENTENCES = 10
_LARGE_SHARE = 0.25


def terms_of(config: str, stored: Stored) -> str:
    """A manifest can be edited, so it can only make the terms stricter. A user's own corpus is never open."""
    stated = stored.recipe.licence.terms
    if stated == "restricted":
        return stated
    if config in known_configs():
        return known_configs()[config].licence.terms
    return "unstated" if stated == "open" else stated


def held_back(store: Store, include: Collection[str]) -> dict[str, str]:
    """The configs that stay, each with its reason. Naming one that can never go is an error."""
    for config in include:
        store.info(config)
    restricted = _RestrictedText(store)
    held = {}
    for config, stored in store.configs.items():
        if config not in include and terms_of(config, stored) != "restricted" and (doubt := _doubt(config, stored)):
            held[config] = f"{doubt}; it goes only with --include {config}"
        elif reason := _restriction(store, config, restricted):
            if config in include:
                raise UserError(f"{config} cannot be published: {reason}", hint="Nothing was published.")
            held[config] = reason
    return held


def _is_published_corpus(config: str, stored: Stored) -> bool:
    return config in known_configs() and known_configs()[config].configs[config].digest == digest_of(stored.shards)


def _doubt(config: str, stored: Stored) -> str | None:
    """Why a config needs the user's word that it may be shared."""
    terms = terms_of(config, stored)
    if stored.sample:
        return "an invented sample, not the corpus"
    if terms == "non-commercial":
        return "its licence forbids commercial use"
    if config not in known_configs():
        return "your own corpus counts as having no licence"
    if terms == "unstated":
        return "no licence is stated"
    if not _is_published_corpus(config, stored):
        return "its content is not known to be that of the open corpus"
    return None


class _RestrictedText:
    """The text of a store's restricted configs, to recognise whatever its tokenisation, case and sentence breaks."""

    def __init__(self, store: Store) -> None:
        configs = [config for config, stored in store.configs.items() if terms_of(config, stored) == "restricted"]
        self._store, self._configs = store, configs

    @cached_property
    def _owners(self) -> tuple[dict[str, str], dict[int, str]]:
        """The config of each sentence, and of each passage by its hash."""
        sentences: dict[str, str] = {}
        passages: dict[int, str] = {}
        for config in reversed(self._configs):
            for document in self._store.documents(config):
                sentences.update((fingerprint(sentence.text), config) for sentence in document.sentences)
                passages.update((hash(passage), config) for passage in _passages(document))
        sentences.pop("", None)
        return sentences, passages

    def found_in(self, documents: Iterable[Document]) -> str | None:
        """What the documents have of this text, if that is more than a few short sentences that anyone might write."""
        if not self._configs:
            return None
        sentences, passages = self._owners
        shared: dict[str, str] = {}
        letters, passage = 0, None
        for document in documents:
            for sentence in (fingerprint(sentence.text) for sentence in document.sentences):
                letters += len(sentence)
                if sentence in sentences:
                    shared[sentence] = document.id
            passage = passage or next((run for run in _passages(document) if hash(run) in passages), None)
        longest = max(shared, key=len, default="")
        is_large_share = sum(map(len, shared)) > _LARGE_SHARE * letters
        if len(longest) >= _LONG_SENTENCE or len(shared) >= _MANY_SENTENCES or is_large_share:
            amount = "1 sentence" if len(shared) == 1 else f"{len(shared):,} sentences"
            return f"{amount} (see {shared[longest]}) with {sentences[longest]}"
        return f"a passage ({passage}) with {passages[hash(passage)]}" if passage else None


def _passages(document: Document) -> Iterator[str]:
    """Every run of `_PASSAGE` letters in the document's text, or in any other text that it holds."""
    attributes = [attribute.value for mention in document.mentions for attribute in mention.attributes or ()]
    text = " ".join(sentence.text for sentence in document.sentences)
    for letters in map(fingerprint, (text, document.event or "", document.native_id, *attributes)):
        for start in range(len(letters) - _PASSAGE + 1):
            yield letters[start : start + _PASSAGE]


def _restriction(store: Store, config: str, restricted: _RestrictedText) -> str | None:
    """Why a config can never go. Reads all its rows, which proves that they are the ones of its digest."""
    stored = store.info(config)
    if terms_of(config, stored) == "restricted":
        return f"its text is under a restrictive licence ({known_configs().get(config, stored.recipe).licence.text})"

    def documents() -> Iterator[Document]:
        return (document for split in stored.shards for document in verified(store, config, split))

    names = {name.casefold() for document in documents() for name in _corpus_names(document)}
    if origin := _restricted_origin(stored, names):
        return f"it was made from {origin}, whose licence is restricted"
    if _is_published_corpus(config, stored):
        return None  # whatever it shares with others is its own to give
    if amount := restricted.found_in(documents()):
        return f"it shares {amount}, whose licence is restricted"
    return None


def _corpus_names(document: Document) -> Iterator[str]:
    yield document.corpus
    yield document.config
    # An exported CSV keeps its ids, which begin with their config.
    exported = (a.value for mention in document.mentions for a in mention.attributes or () if a.name == "mention_id")
    yield from (name.partition("/")[0] for name in (document.native_id, *exported) if "/" in name)


def _restricted_origin(stored: Stored, names: Collection[str]) -> str | None:
    """The restricted config that this one came from, by its format, its input files or the names in its rows."""
    inputs = {f"sha256:{found.sha256}" for found in stored.inputs}
    for config, recipe in known_configs().items():
        pinned = {checksum for source in recipe.configs[config].sources for checksum in source.files.values()}
        is_its_format = recipe.format == stored.recipe.format == "factbank"
        if recipe.licence.terms == "restricted" and (is_its_format or pinned & inputs or config in names):
            return config
    return None
