"""Scores section 5.6's cue labeller against the mention labels of real corpora, beside always answering CT+.

The labeller gives a sentence one label, and each mention in it gets that. Nothing is trained, so all splits count.

    python benchmarks/cue_labeller.py uw meantime umr_zh
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.metrics import accuracy_score, f1_score

from unified_factuality.errors import UserError
from unified_factuality.models.document.cues import CueLabeller, read_cues, shipped_labeller
from unified_factuality.schema.labels import LABELS
from unified_factuality.schema.records import Document
from unified_factuality.store.reading import Store

CONFIGS = ("uw", "meantime", "commitmentbank", "megaveridicality", "rp", "umr_zh")


def measure(documents: Sequence[Document], own: CueLabeller | None = None) -> dict[str, Any]:
    """The macro-F1 is over the classes that the corpus has."""
    gold, found = [], []
    for document in documents:
        labels = [(own or shipped_labeller(document.language)).label(s.text) for s in document.sentences]
        gold += [mention.label for mention in document.mentions if mention.label]
        found += [labels[mention.sentence] for mention in document.mentions if mention.label]
    if not gold:
        raise UserError("the corpus has no mention with a class")
    classes = [label for label in LABELS if label in gold]

    def scores(predicted: Sequence[str]) -> dict[str, Any]:
        each = f1_score(gold, predicted, labels=classes, average=None, zero_division=0)
        return {
            "accuracy": round(accuracy_score(gold, predicted), 3),
            "macro_f1": round(each.mean(), 3),
            "f1": dict(zip(classes, each.round(3).tolist(), strict=True)),
        }

    return {"mentions": len(gold), "cues": scores(found), "always_CT+": scores(["CT+"] * len(gold))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("configs", nargs="*", default=CONFIGS)
    parser.add_argument("--data", type=Path, help="the store; default $UF_DATA")
    parser.add_argument("--cues", type=Path, help="your own cue file")
    given = parser.parse_args()
    try:
        store, own = Store(given.data), CueLabeller(read_cues(given.cues)) if given.cues else None
        print(json.dumps({config: measure(store.documents(config), own) for config in given.configs}, indent=2))
    except UserError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
