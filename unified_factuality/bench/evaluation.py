"""What is evaluated: a config's documents, a task and a setting. And what a model may see of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.schema.labels import INFERENCES, LABELS
from unified_factuality.schema.predictions import TASKS, Task
from unified_factuality.schema.records import FOLDS, SPLITS, Document, Split, split_named, split_of
from unified_factuality.schema.results import FORMAT_VERSION
from unified_factuality.store.reading import Store
from unified_factuality.views.overlap import Keys

METRICS_VERSION = 1


class Corpus:
    """A config of a store, read when first needed."""

    def __init__(self, store: Store, name: str) -> None:
        self.store, self.name, self.stored = store, name, store.info(name)
        self._splits: dict[Split, list[Document]] = {}
        self._keys: dict[str, Keys] = {}

    def stored_split(self, split: Split) -> list[Document]:
        if split not in self._splits:
            self._splits[split] = list(self.store.stream(self.name, split)) if split in self.stored.shards else []
        return self._splits[split]

    @property
    def documents(self) -> list[Document]:
        return [document for split in SPLITS for document in self.stored_split(split)]

    @cached_property
    def has_folds(self) -> bool:
        return self.stored_split(list(self.stored.shards)[-1])[0].fold is not None

    @property
    def default_task(self) -> Task:
        return "document" if any(f"documents {label}" in self.stored.counts for label in LABELS) else "mention"

    def split(self, split: Split, fold: int | None = None) -> list[Document]:
        """As stored, or in the round of cross-validation that tests on this fold."""
        if fold is None:
            return self.stored_split(split)
        return [document for document in self.documents if split_of(document.fold or 0, fold) == split]

    def keys(self, document: Document) -> Keys:
        if document.id not in self._keys:
            self._keys[document.id] = Keys.of(document)
        return self._keys[document.id]


def corpus_of(store: Store, name: str) -> Corpus:
    """One copy per process, for as long as the store's config stays the same."""
    stored = store.info(name)
    return _corpus(store.folder.absolute(), name, stored.digest, stored.caveat, stored.recipe.labels.scored)


@lru_cache(maxsize=12)
def _corpus(folder: Path, name: str, *version: object) -> Corpus:
    return Corpus(Store(folder), name)


@dataclass(frozen=True)
class Evaluation:
    """`folds` names the rounds of cross-validation by their test fold; it is None for an official split."""

    corpus: Corpus
    task: Task
    end_to_end: bool
    split: Split
    folds: tuple[int, ...] | None

    @cached_property
    def parts(self) -> list[list[Document]]:
        """The documents of each round that has any."""
        rounds = (self.scored(self.corpus.split(self.split, fold)) for fold in self.folds or [None])
        return [documents for documents in rounds if documents]

    @cached_property
    def documents(self) -> list[Document]:
        return [document for part in self.parts for document in part]

    def scored(self, documents: Iterable[Document]) -> list[Document]:
        return [document for document in documents if ids_of(document, self.task)]

    @property
    def classes(self) -> tuple[str, ...]:
        if self.task == "inference":
            return INFERENCES
        return LABELS if self.corpus.stored.recipe.labels.classes and self.task != "detection" else ()

    @property
    def signature(self) -> str:
        place = f"split:{self.split}" + ("" if self.folds is None else f"|folds:{''.join(map(str, self.folds))}")
        setting = "end-to-end" if self.end_to_end else "gold"
        versions = f"metrics:{METRICS_VERSION}|format:{FORMAT_VERSION}"
        return (
            f"{self.corpus.name}|data:{self.corpus.stored.digest}|{place}|task:{self.task}|setting:{setting}|{versions}"
        )


def evaluation_of(
    corpus: Corpus, task: str | None, end_to_end: bool, split: str, folds: Sequence[int] | None
) -> Evaluation:
    """Fills in the defaults, and refuses what the corpus cannot score."""
    tasks: Mapping[str, Task] = {name: name for name in TASKS}
    chosen = tasks.get((task or corpus.default_task).lower())
    if chosen is None:
        raise UserError(f"unknown task {task!r}; expected {', '.join(TASKS)}")
    if end_to_end and chosen in ("mention", "inference"):
        raise UserError(f"the {chosen} task needs the corpus's mentions, so it cannot run end to end")
    end_to_end = end_to_end or chosen == "detection" or (chosen == "document" and not corpus.stored.counts["mentions"])
    named, rounds = split_named(split), None
    if corpus.has_folds:
        if any(fold not in range(FOLDS) for fold in folds or ()):
            raise UserError(f"folds run from 0 to {FOLDS - 1}")
        if named == "train" and len(folds or ()) != 1:
            raise UserError("the training splits of different folds overlap", hint="Name one with --folds.")
        rounds = tuple(sorted(set(folds or range(FOLDS))))
    elif folds:
        raise UserError(f"{corpus.name} has an official split, and no folds")
    evaluation = Evaluation(corpus, chosen, end_to_end, named, rounds)
    if not evaluation.documents:
        needs = {"detection": "exhaustive sentences", "document": "document labels"}.get(chosen, f"{chosen} labels")
        raise UserError(f"the {named} data of {corpus.name} has no {needs} to score")
    return evaluation


def ids_of(document: Document, task: Task) -> list[str]:
    """What a system must answer for a document."""
    if task == "document":
        return [document.id] * (document.label is not None)
    if task == "detection":
        return [document.id] * any(sentence.exhaustive for sentence in document.sentences)
    return [mention.id for mention in document.mentions if task == "mention" or mention.inference_label]


def hidden(document: Document, task: Task, end_to_end: bool) -> Document:
    """The document as a model gets it to predict."""
    answers = dict.fromkeys(
        ("native_label", "inference_label", "attributes", *["score", "label"] * (task == "mention"))
    )
    mentions = (
        ()
        if end_to_end
        else tuple(replace(mention, judgements=(), evidence=(), **answers) for mention in document.mentions)
    )
    return replace(document, mentions=mentions, score=None, label=None, native_label=None, evidence=())
