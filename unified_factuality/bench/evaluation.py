"""What is evaluated: a config's documents, a task and a setting."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.schema.labels import LABELS
from unified_factuality.schema.predictions import TaskName
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import FOLDS, SPLITS, Document, Mention, Split, split_named, split_of
from unified_factuality.schema.results import FORMAT_VERSION
from unified_factuality.store.reading import Store
from unified_factuality.tasks import TASKS
from unified_factuality.text.fingerprints import short_hash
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
    def language(self) -> str:
        return self.stored.recipe.configs[self.name].language

    @property
    def is_restricted(self) -> bool:
        recipes = self.stored.recipe, known_configs().get(self.name, self.stored.recipe)
        return any(recipe.licence.terms == "restricted" for recipe in recipes)

    @property
    def default_task(self) -> TaskName:
        return "document" if any(f"documents {label}" in self.stored.counts for label in LABELS) else "mention"

    def gives_mentions(self, task: TaskName) -> bool:
        """Whether a model gets mentions, unless it runs end to end."""
        return Mention in TASKS[task].given and self.stored.counts["mentions"] > 0

    def split(self, split: Split, fold: int | None = None) -> list[Document]:
        """As stored, or in the round of cross-validation that tests on this fold."""
        if fold is None:
            return self.stored_split(split)
        return [document for document in self.documents if split_of(document.fold or 0, fold) == split]

    def to_score(self, task: TaskName, split: Split, fold: int | None, only: Iterable[str] | None) -> list[Document]:
        """The documents that have items of the task; with `only`, narrowed to the items with these ids."""
        documents = [document for document in self.split(split, fold) if TASKS[task].items(document)]
        if only is None:
            return documents
        ids = set(only)
        return [TASKS[task].narrowed(d, ids) for d in documents if not ids.isdisjoint(TASKS[task].ids(d))]

    def keys(self, document: Document) -> Keys:
        if document.id not in self._keys:
            self._keys[document.id] = Keys.of(document)
        return self._keys[document.id]


def corpus_of(store: Store, name: str) -> Corpus:
    """One copy per process, for as long as the store's config stays the same."""
    return _corpus(store.folder.absolute(), name, short_hash(msgspec.json.encode(store.info(name))))


@lru_cache(maxsize=32)
def _corpus(folder: Path, name: str, version: str) -> Corpus:
    return Corpus(Store(folder), name)


@dataclass(frozen=True)
class Evaluation:
    """`folds` names the rounds of cross-validation by their test fold; it is None for an official split.

    With `pilot`, only so many items count. They are the same for every system, and part of every larger pilot.
    """

    corpus: Corpus
    task: TaskName
    end_to_end: bool
    split: Split
    folds: tuple[int, ...] | None
    pilot: int | None = None

    @cached_property
    def pilot_ids(self) -> tuple[str, ...] | None:
        if self.pilot is None:
            return None
        ids = [item for document in replace(self, pilot=None).documents for item in TASKS[self.task].ids(document)]
        return tuple(sorted(ids, key=short_hash)[: self.pilot])

    @cached_property
    def rounds(self) -> dict[int | None, list[Document]]:
        """The documents to score, by the fold of each round that has any."""
        folds: Sequence[int | None] = self.folds or [None]
        rounds = {fold: self.corpus.to_score(self.task, self.split, fold, self.pilot_ids) for fold in folds}
        return {fold: documents for fold, documents in rounds.items() if documents}

    @cached_property
    def documents(self) -> list[Document]:
        return [document for documents in self.rounds.values() for document in documents]

    @property
    def signature(self) -> str:
        place = f"split:{self.split}" + ("" if self.folds is None else f"|folds:{''.join(map(str, self.folds))}")
        if self.pilot is not None:
            place += f"|pilot:{self.pilot}"
        setting = "end-to-end" if self.end_to_end else "gold"
        versions = f"metrics:{METRICS_VERSION}|format:{FORMAT_VERSION}"
        return (
            f"{self.corpus.name}|data:{self.corpus.stored.digest}|{place}|task:{self.task}|setting:{setting}|{versions}"
        )


def evaluation_of(
    corpus: Corpus,
    task: str | None,
    end_to_end: bool,
    split: str,
    folds: Sequence[int] | None,
    pilot: int | None = None,
) -> Evaluation:
    """Fills in the defaults, and refuses what the corpus cannot score."""
    by_name = {str(name): each for name, each in TASKS.items()}
    chosen = by_name.get((task or corpus.default_task).lower())
    if chosen is None:
        raise UserError(f"unknown task {task!r}; expected {', '.join(TASKS)}")
    if chosen.can_run_end_to_end:
        end_to_end = end_to_end or not corpus.gives_mentions(chosen.name)
    elif end_to_end:
        raise UserError(f"the {chosen.name} task needs the corpus's mentions, so it cannot run end to end")
    if pilot is not None and pilot < 1:
        raise UserError("--sample takes 1 or more")
    named, rounds = split_named(split), None
    if corpus.has_folds:
        if any(fold not in range(FOLDS) for fold in folds or ()):
            raise UserError(f"folds run from 0 to {FOLDS - 1}")
        if named == "train" and len(folds or ()) != 1:
            raise UserError("the training splits of different folds overlap", hint="Name one with --folds.")
        rounds = tuple(sorted(set(folds or range(FOLDS))))
    elif folds:
        raise UserError(f"{corpus.name} has an official split, and no folds")
    evaluation = Evaluation(corpus, chosen.name, end_to_end, named, rounds, pilot)
    if not evaluation.documents:
        if not corpus.has_folds and named not in corpus.stored.shards:
            hint = f"Choose with --split from {', '.join(corpus.stored.shards)}."
            raise UserError(f"{corpus.name} has no {named} split", hint=hint)
        raise UserError(f"the {named} data of {corpus.name} has no {chosen.gold} to score")
    return evaluation
