"""Dependency parses of English: the corpus's own, else spaCy's on the corpus's tokens, made once and kept on disk."""

import gc
import sqlite3
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from typing import TYPE_CHECKING

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.paths import cache_folder
from unified_factuality.progress import bar, say
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.schema.spans import token_spans, tokens_under
from unified_factuality.text.fingerprints import short_hash

if TYPE_CHECKING:
    from spacy.language import Language

PIPELINE = "en_core_web_sm"
_REVISION = 2  # of what is given to the pipeline; parses of another are not taken from the cache
_BATCH = 128
_SHORTEST_HEADLINE = 3
_MOST_STRINGS = 300_000
_FUNCTION_WORDS = frozenset({"aux", "auxpass", "case", "cc", "det", "mark", "neg", "prt", "punct"})


@dataclass(frozen=True)
class Parse:
    """A sentence with all five lists, in spaCy's English labels and Penn tags."""

    sentence: Sentence

    @cached_property
    def offsets(self) -> list[Span]:
        return token_spans(self.sentence)

    @cached_property
    def words(self) -> list[str]:
        return [_respelt(token).lower() for token in self.sentence.tokens]

    @cached_property
    def lemmas(self) -> list[str]:
        return [lemma.lower() for lemma in self.sentence.lemmas]

    @cached_property
    def heads(self) -> list[int]:
        """The sentence's heads, with any cycle in a corpus's parse cut."""
        heads, reached_from = list(self.sentence.heads), [-1] * len(self.sentence.heads)
        for start in range(len(heads)):
            token = start
            while reached_from[token] < 0:
                reached_from[token] = start
                token = heads[token]
            if reached_from[token] == start:
                heads[token] = token
        return heads

    @cached_property
    def children(self) -> list[list[int]]:
        return children_of(self.heads)

    def head_of(self, mention: Mention) -> int:
        """The token that stands for a mention: of those whose head lies outside it, the first content word."""
        tokens = dict.fromkeys(tokens_under(mention.spans, self.offsets))
        if not tokens:
            raise UserError(f"the mention {mention.id} covers none of its sentence's tokens")
        tops = [token for token in tokens if self.heads[token] == token or self.heads[token] not in tokens]
        return min(
            tops, key=lambda top: (self.sentence.relations[top] in _FUNCTION_WORDS, self.sentence.pos[top][0] != "V")
        )


def _respelt(token: str) -> str:
    return "n't" if token.lower() == "nt" and token != "NT" else token.replace("’", "'")


def _as_prose(tokens: Sequence[str]) -> list[str]:
    """The tokens as the parser knows them: with apostrophes, and without the capitals of a headline."""
    words = [_respelt(token) for token in tokens]
    long_words = [word for word in words if len(word) > 3 and word.isalpha()]
    if len(long_words) >= _SHORTEST_HEADLINE and all(word[0].isupper() for word in long_words):
        return [words[0].capitalize(), *(word.lower() for word in words[1:])]
    return words


def children_of(heads: Sequence[int]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in heads]
    for token, head in enumerate(heads):
        if head != token:
            children[head].append(token)
    return children


def parsed_mentions(documents: Sequence[Document]) -> Iterator[tuple[Parse, list[Mention]]]:
    """Each sentence that has mentions, with them."""
    groups: dict[tuple[int, int], list[Mention]] = {}
    for number, document in enumerate(documents):
        for mention in document.mentions:
            groups.setdefault((number, mention.sentence), []).append(mention)
    sentences = [documents[number].sentences[index] for number, index in groups]
    return zip(parses(sentences), groups.values(), strict=True)


def parses(sentences: Sequence[Sentence]) -> Iterator[Parse]:
    """The parse of each of a corpus's sentences. One without tokens gets spaCy's."""
    with bar("Parsing", len(sentences)) as advance:
        for start in range(0, len(sentences), _BATCH):
            batch = sentences[start : start + _BATCH]
            lacking = [sentence for sentence in batch if not _is_parsed(sentence)]
            made = iter(_from_cache(lacking) if lacking else ())
            yield from (Parse(sentence if _is_parsed(sentence) else next(made)) for sentence in batch)
            advance(len(batch))


def with_parses(sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences of raw text, parsed. Nothing of them is kept on disk."""
    made = iter(_by_spacy([sentence for sentence in sentences if not _is_parsed(sentence)]))
    return [sentence if _is_parsed(sentence) else next(made) for sentence in sentences]


def _is_parsed(sentence: Sentence) -> bool:
    # Universal Dependencies, which the models do not read, spell it `root`.
    return (
        bool(sentence.lemmas and sentence.heads and sentence.pos and all(sentence.pos)) and "ROOT" in sentence.relations
    )


def _missing() -> UserError:
    hint = f'Install it with: python -m spacy download {PIPELINE}\nspaCy itself comes with: pip install ".[bench]"'
    return UserError(f"this text has no parses, and spaCy's {PIPELINE} is not installed", hint=hint)


@cache
def _version() -> str:
    try:
        return metadata.version(PIPELINE)
    except metadata.PackageNotFoundError as error:
        raise _missing() from error


@cache
def _pipeline() -> "Language":
    try:
        with warnings.catch_warnings():  # importing spaCy adds filters
            import spacy

            return spacy.load(PIPELINE, exclude=["ner", "senter"])
    except (ImportError, OSError) as error:
        raise _missing() from error


def _by_spacy(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    if not sentences:
        return
    if len(_pipeline().vocab.strings) > _MOST_STRINGS:  # spaCy keeps every word that it has seen
        _pipeline.cache_clear()
        gc.collect()
    pipeline = _pipeline()
    from spacy.tokens import Doc

    # Tokens of white space would become nodes of the tree.
    tokens = [s.tokens or tuple(t.text for t in pipeline.tokenizer(" ".join(s.text.split()))) for s in sentences]
    documents = pipeline.pipe((Doc(pipeline.vocab, words=_as_prose(words)) for words in tokens), batch_size=_BATCH)
    for sentence, words, document in zip(sentences, tokens, documents, strict=True):
        yield msgspec.structs.replace(
            sentence,
            tokens=words,
            lemmas=tuple(token.lemma_ for token in document),
            pos=tuple(token.tag_ for token in document),
            heads=tuple(token.head.i for token in document),
            relations=tuple(token.dep_ for token in document),
        )


def _from_cache(sentences: Sequence[Sentence]) -> list[Sentence]:
    keys = [short_hash(msgspec.json.encode((_version(), _REVISION, s.text, s.tokens))) for s in sentences]
    path = cache_folder() / "parses-1.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS parses (key TEXT PRIMARY KEY, parse BLOB)")
            known = dict(database.execute(f"SELECT * FROM parses WHERE key IN ({','.join('?' * len(keys))})", keys))
            new = {key: sentence for key, sentence in zip(keys, sentences, strict=True) if key not in known}
            made = dict(zip(new, map(msgspec.msgpack.encode, _by_spacy(list(new.values()))), strict=True))
            with database:
                database.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", made.items())
        known |= made
        return [msgspec.msgpack.decode(known[key], type=Sentence) for key in keys]
    except (OSError, sqlite3.Error, msgspec.DecodeError) as error:  # a read-only home must not stop a run
        _say_once(f"Parsing without a cache, as {path} cannot be used: {error}")
        return list(_by_spacy(sentences))


_say_once = cache(say)
