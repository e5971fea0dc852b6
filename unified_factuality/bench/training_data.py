"""What a model may learn from in one round, once all text that is held out has been removed."""

from collections.abc import Sequence
from dataclasses import dataclass

from unified_factuality.bench.evaluation import Corpus
from unified_factuality.schema.predictions import TaskName
from unified_factuality.schema.records import Document, Split
from unified_factuality.tasks import TASKS
from unified_factuality.text.fingerprints import short_hash
from unified_factuality.views.overlap import all_keys, without


@dataclass(frozen=True)
class TrainingData:
    """Equal `digest`s mean equal documents, so one fit can serve several jobs. `left_out` counts sentences."""

    train: list[Document]
    validation: list[Document]
    left_out: int
    digest: str


def keys_of(corpus: Corpus, split: Split, fold: int | None, task: TaskName) -> set[str]:
    return all_keys(map(corpus.keys, corpus.split(split, fold)), TASKS[task].whole_documents)


def training_data_for(target: Corpus, fold: int | None, sources: Sequence[Corpus], task: TaskName) -> TrainingData:
    """Training data loses what is in any validation or test data, and validation data what is in any test data."""
    folds = {corpus.name: fold if corpus.name == target.name else None for corpus in (target, *sources)}
    tests, validations = (
        set[str]().union(*(keys_of(corpus, split, folds[corpus.name], task) for corpus in {target, *sources}))
        for split in ("test", "validation")
    )
    unseen = set() if target in sources else keys_of(target, "validation", fold, task)
    held_out: dict[Split, set[str]] = {"train": tests | validations, "validation": tests | unseen}
    kept: dict[Split, list[Document]] = {"train": [], "validation": []}
    left_out, description = 0, []
    for corpus in sources:
        for split, documents in kept.items():
            description.append(f"{corpus.stored.digest} {folds[corpus.name]} {split}")
            for document in corpus.split(split, folds[corpus.name]):
                rest = without(document, corpus.keys(document), held_out[split])
                if rest:
                    documents.append(rest)
                if rest is not document:
                    remaining = [sentence.id for sentence in rest.sentences] if rest else []
                    if split == "train":
                        left_out += len(document.sentences) - len(remaining)
                    description.append(f"{document.id} {remaining}")
    return TrainingData(kept["train"], kept["validation"], left_out, short_hash("\n".join(description)))
