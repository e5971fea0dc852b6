"""Makes one of the packaged models again.

    python -m benchmarks.packaged_models base             # into the package; --out DIR for another place

It needs the configs in `CONFIGS`, in the store that $UF_DATA names.
"""

import argparse
import math
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from benchmarks.contrast_sentences import contrast_documents
from unified_factuality.models import packaged
from unified_factuality.models.mention.encoder.model import Encoder
from unified_factuality.models.neural.hardware import seed_all
from unified_factuality.models.neural.process import keep_freed_memory
from unified_factuality.models.protocol import Context
from unified_factuality.models.saved import Saved, save_model
from unified_factuality.schema.records import Attribute, Document
from unified_factuality.store.reading import Store
from unified_factuality.text.words import words
from unified_factuality.views.overlap import Keys, all_keys, without

CONFIGS = "uw", "rp", "megaveridicality", "commitmentbank", "uds_ih2", "meantime", "meantime_2017"
_FUTURE_WORDS = {"will", "'ll", "wo", "would", "shall", "to"}
_CONTRAST_FUTURE, _SHARP_FUTURE = 2.4, 1.2


@dataclass(frozen=True)
class Plan:
    """One pass over `copies` of each training split, and over `fillings` of each contrast frame in each language.

    `sharp` moves the scores towards those of corpora that have classes: facts to ±3, and the future down.
    """

    settings: dict[str, Any]
    copies: dict[str, int]
    fillings: dict[str, int]
    sharp: bool = False


_ADAPTER = {"epochs": 1, "batch_size": 16, "rank": 8}
_ENGLISH = {"uw": 2, "rp": 1, "megaveridicality": 1}
PLANS = {
    "base": Plan(
        {"encoder": "FacebookAI/roberta-base", "layers": 12, "frozen": 1 / 3, "lr": 1e-3, **_ADAPTER},
        _ENGLISH,
        {"en": 14},
    ),
    "large": Plan(
        {"encoder": "FacebookAI/roberta-large", "layers": 18, "frozen": 2 / 3, "lr": 7e-4, **_ADAPTER},
        _ENGLISH,
        {"en": 10},
    ),
    "multilingual": Plan(
        {"encoder": "FacebookAI/xlm-roberta-base", "layers": 12, "frozen": 1 / 3, "lr": 1e-3, **_ADAPTER},
        {"uw": 1},
        {"en": 6, "zh": 20, "nl": 16, "es": 10, "fr": 10, "it": 10, "eu": 12, "de": 6, "pt": 4, "ru": 4, "ja": 4},
        sharp=True,
    ),
}


def _held_out_keys(store: Store) -> set[str]:
    """Of all validation and test text. In a config with folds, each document is test text in one of them."""
    documents = []
    for config in CONFIGS:
        for split, part in store.splits(config).items():
            documents += [document for document in part if split != "train" or document.fold is not None]
    return all_keys(map(Keys.of, documents))


def sharpened(document: Document) -> Document:
    """UW's raters gave about 2.4 both to what will happen and to what is reported. Corpora of classes part the two."""
    mentions = []
    for mention in document.mentions:
        score = mention.score or 0.0
        before = words(document.sentences[mention.sentence].text[: mention.spans[0].start].lower())[-4:]
        if document.corpus == "contrasts":
            is_future = abs(score) == _CONTRAST_FUTURE
        else:
            is_future = abs(score) < 2.7 and not _FUTURE_WORDS.isdisjoint(before)
        if is_future:
            score = min(score, _SHARP_FUTURE)
        elif abs(score) >= 2:
            score = math.copysign(3, score)
        mentions.append(replace(mention, score=score))
    return replace(document, mentions=tuple(mentions))


def _is_of_facts(document: Document) -> bool:
    return any(Attribute("kind", "facts") in (mention.attributes or ()) for mention in document.mentions)


def training_documents(plan: Plan, store: Store) -> list[Document]:
    documents = []
    for config, copies in plan.copies.items():
        documents += list(store.stream(config, "train")) * copies
    for language, fillings in plan.fillings.items():
        contrasts = contrast_documents(language, fillings)
        if language != "en":  # no corpus shows these languages how much of real text is plain fact
            contrasts += filter(_is_of_facts, contrast_documents(language, fillings, seed=1))
        # They are on UW's scale, and must reach the head that answers for raw text.
        documents += [replace(each, id=f"uw/{each.id}") for each in contrasts]
    if plan.sharp:
        documents = [sharpened(document) for document in documents]
    held_out = _held_out_keys(store)
    return [rest for document in documents if (rest := without(document, Keys.of(document), held_out))]


def train(plan: Plan, folder: Path) -> None:
    """No validation data is read: the plan fixes the length of the training."""
    documents = training_documents(plan, Store())
    began = time.perf_counter()
    seed_all(0)
    model = Encoder(**plan.settings)
    with tempfile.TemporaryDirectory() as workdir:
        model.fit(documents, [], Context("mention", 0, Path(workdir)))
    record = Saved(
        model="encoder",
        settings=plan.settings,
        task="mention",
        end_to_end=False,
        trained_on=tuple(sorted(plan.copies)),
        seen=tuple(sorted(all_keys(map(Keys.of, documents)))),
        train_seconds=round(time.perf_counter() - began, 1),
    )
    save_model(model, record, folder)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", choices=PLANS)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args(arguments)
    keep_freed_memory()
    train(PLANS[options.model], options.out or packaged.folder_of(options.model))


if __name__ == "__main__":
    main()
