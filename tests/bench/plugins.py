"""Users' models, for tests of the harness."""

import json
import os
import random
import statistics
import time
from pathlib import Path

from unified_factuality import Prediction


class Spy:
    """Keeps what it was given."""

    calls: list = []  # noqa: RUF012

    def __init__(self, start_from=""):
        pass

    def fit(self, train, validation, context):
        self.task = context.task
        self.calls.append({"train": train, "validation": validation, "predicted": []})

    def predict(self, documents):
        self.calls[-1]["predicted"] += documents
        if self.task in ("document", "detection"):
            return [Prediction(document.id, label="CT+", spans=()) for document in documents]
        label = "SP" if self.task == "inference" else "CT+"
        return [{"id": mention.id, "label": label} for document in documents for mention in document.mentions]

    def save(self, folder):
        pass


class Mean:
    """Answers with the training data's mean plus a random number, which it saves. Logs what it is asked."""

    log: list = []  # noqa: RUF012
    note = "A mean."

    def __init__(self, start_from="", forgetful=False):
        self.forgetful = forgetful

    def fit(self, train, validation, context):
        self.log.append("fit")
        self.answer = (
            statistics.mean(m.score for d in train for m in d.mentions) + int.from_bytes(os.urandom(4)) / 2**32
        )

    def predict(self, documents):
        self.log.append(sum(len(document.mentions) for document in documents))
        return [Prediction(mention.id, self.answer) for document in documents for mention in document.mentions]

    def save(self, folder):
        (folder / "answer").write_text(str(-3 if self.forgetful else self.answer))

    @classmethod
    def load(cls, folder):
        model = cls()
        model.answer = float((folder / "answer").read_text())
        return model


class Ready(Spy):
    learns = False

    def __init__(self, start_from="", size="small", epochs: int | None = None):
        pass

    @classmethod
    def defaults_for(cls, language):
        return {"size": f"for {language}"}


class Dice:
    """Answers at random. Logs each fit; the fourth waits, to be killed."""

    def __init__(self, shift=0.0, skip=False):
        self.shift, self.skip = shift, skip

    def fit(self, train, validation, context):
        if log := os.environ.get("DICE_LOG"):
            with Path(log).open("a") as file:
                print(json.dumps([context.workdir.parent.name, os.getpid()]), file=file)
            with Path(f"{log}.devices").open("a") as file:
                print(os.environ.get("CUDA_VISIBLE_DEVICES"), file=file)
            if len(Path(log).read_text().splitlines()) >= 4:
                try:
                    Path(f"{log}.stalled").symlink_to(str(os.getpid()))
                except FileExistsError:
                    return
                time.sleep(100)

    def predict(self, documents):
        return [Prediction(m.id, random.random() + self.shift) for d in documents for m in d.mentions][self.skip :]
