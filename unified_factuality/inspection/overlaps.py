"""Sentences and documents that splits or corpora share, by the fingerprints with which the harness drops them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from unified_factuality.schema.records import SPLITS, Document, Split
from unified_factuality.views.overlap import Keys

EXAMPLES = 3


@dataclass(frozen=True)
class Share:
    shared: int
    of: int


@dataclass(frozen=True)
class Overlap:
    """How much of `part` is also in `other`. Each is CONFIG/SPLIT.

    `sentences` counts repeats and `distinct_sentences` does not. `mentions` are those in the shared sentences.
    `documents` are whole copies or translations. `examples` are the longest shared sentences.
    """

    part: str
    other: str
    distinct_sentences: int
    sentences: Share
    mentions: Share
    documents: Share
    examples: list[str]


class HashedSplit:
    """A split's documents, with the hashes of their text."""

    def __init__(self, config: str, split: Split, documents: Sequence[Document]) -> None:
        self.config, self.split, self.name = config, split, f"{config}/{split}"
        self.keyed = [(document, Keys.of(document)) for document in documents]
        self.sentences = {key for _, keys in self.keyed for key in keys.sentences if key}
        self.documents = {key for _, keys in self.keyed for key in keys.document}


def overlaps(parts: Sequence[HashedSplit]) -> Iterator[Overlap]:
    """Each pair once, seen from the later split: what matters is how much of a test set was there to train on."""
    ordered = sorted(parts, key=lambda part: -SPLITS.index(part.split))
    for part, other in combinations(ordered, 2):
        if not (part.sentences.isdisjoint(other.sentences) and part.documents.isdisjoint(other.documents)):
            yield _overlap(part.name, other.name, part.keyed, other.sentences, other.documents)
    for config in dict.fromkeys(part.config for part in parts):
        keyed = [pair for part in parts if part.config == config for pair in part.keyed if pair[0].fold is not None]
        if found := _between_folds(config, keyed):
            yield found


def _between_folds(config: str, keyed: Sequence[tuple[Document, Keys]]) -> Overlap | None:
    """Cross-validation tests on every fold, not only on the one called `test`."""
    sentence_folds, document_folds = defaultdict(set), defaultdict(set)
    for document, keys in keyed:
        for key in filter(None, keys.sentences):
            sentence_folds[key].add(document.fold)
        for key in keys.document:
            document_folds[key].add(document.fold)
    sentences, documents = (
        {k for k, folds in seen.items() if len(folds) > 1} for seen in (sentence_folds, document_folds)
    )
    if not sentences and not documents:
        return None
    return _overlap(f"{config}/any fold", f"{config}/another fold", keyed, sentences, documents)


def _overlap(
    name: str, other: str, keyed: Sequence[tuple[Document, Keys]], sentences: set[str], documents: set[str]
) -> Overlap:
    texts: dict[str, str] = {}
    repeats = mentions = copies = 0
    for document, keys in keyed:
        shared = {index: key for index, key in enumerate(keys.sentences) if key and key in sentences}
        texts |= {key: document.sentences[index].text for index, key in shared.items()}
        repeats += len(shared)
        mentions += sum(mention.sentence in shared for mention in document.mentions)
        if not documents.isdisjoint(keys.document):
            copies += 1
    return Overlap(
        name,
        other,
        len(texts),
        Share(repeats, sum(len(document.sentences) for document, _ in keyed)),
        Share(mentions, sum(len(document.mentions) for document, _ in keyed)),
        Share(copies, len(keyed)),
        sorted(texts.values(), key=len, reverse=True)[:EXAMPLES],
    )
