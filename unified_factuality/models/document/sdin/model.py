"""`sdin`: its settings, its training and its answers."""

import random
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
from sklearn.metrics import f1_score

from unified_factuality.errors import UserError
from unified_factuality.models.document.cues import Cue, read_cues
from unified_factuality.models.document.mentions import MentionFinder
from unified_factuality.models.document.sdin.examples import Example, Group, groups_of
from unified_factuality.models.document.sdin.joint import BOTH, Joint
from unified_factuality.models.document.sdin.network import ABLATIONS, Output
from unified_factuality.models.document.training import default_encoder, document_f1, labelled
from unified_factuality.models.neural import trainer
from unified_factuality.models.neural.hardware import predicting, seeded
from unified_factuality.models.neural.loading import load_encoder, load_heads, save_network
from unified_factuality.models.protocol import Context
from unified_factuality.models.saved import read_state
from unified_factuality.schema.labels import INFERENCES, LABELS, inference_of
from unified_factuality.schema.predictions import Prediction, TaskName, Weight
from unified_factuality.schema.records import Document
from unified_factuality.text.fingerprints import short_hash

FILE = "sdin.json"


class Fitted(msgspec.Struct, frozen=True):
    """What a prediction needs besides the weights."""

    task: TaskName
    end_to_end: bool
    layers: int
    without: list[str]
    max_mentions: int
    cues: list[Cue]


def _ablations(without: str) -> list[str]:
    names = sorted(set(re.findall(r"\w+", str(without).upper())))
    if unknown := [name for name in names if name not in ABLATIONS]:
        raise UserError(f"sdin has no part {unknown[0]!r} to do without", hint=f"Choose from {', '.join(ABLATIONS)}.")
    return names


class Sdin:
    """The defaults are the paper's, where it gives them. docs/sdin.md explains each setting."""

    tasks = ("document", "inference")

    def __init__(
        self,
        encoder: str = "",
        epochs: int = 10,
        lr: float = 1e-5,
        batch_size: int = 8,
        layers: int = 2,
        without: str = "",
        sampling: bool = True,
        max_mentions: int = 64,
        cues: str = "",
        frozen: float = 0.0,
    ) -> None:
        trainer.check_setting("frozen", frozen, 0, 1)
        trainer.check_setting("batch_size", batch_size, 1)
        trainer.check_setting("layers", layers, 0)
        trainer.check_setting("max_mentions", max_mentions, 2)
        self._recipe, self._frozen = trainer.Recipe(epochs, lr), frozen
        self._encoder, self._batch_size, self._sampling, self._cues = encoder, batch_size, sampling, cues
        self._shape = layers, _ablations(without), max_mentions
        self.details: dict[str, Any] = {}

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        with seeded(context.seed):
            self._fit(*labelled(train, validation), context)

    def _fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        cues = read_cues(Path(self._cues)) if self._cues else []
        name = self._encoder or default_encoder(train)
        self._build(Fitted(context.task, context.end_to_end, *self._shape, cues), name)
        examples, held_out = self._examples(train, random.Random(context.seed)), self._groups(validation)
        data = short_hash(repr((examples, held_out, [d.label for d in validation], self._fitted, self._batch_size)))
        self.details = {"encoder": name}

        def stage(title: str, losses: Collection[str], chosen_by: TaskName) -> None:
            outcome = trainer.train(
                self._joint,
                self._recipe,
                lambda chance: trainer.shuffled_batches([chance.choice(e) for e in examples], self._batch_size, chance),
                lambda batch: self._joint.loss(batch, losses),
                (lambda: self._score(chosen_by, validation, held_out)) if validation else None,
                context,
                title,
                data,
            )
            self.details |= {"epoch": outcome.epoch, "validation_scores": outcome.scores}

        groups = [example.group for parts in examples for example in parts] + held_out
        self._joint.encoder.freeze(self._frozen)
        with self._joint.encoder.remembering([sequence for group in groups for sequence in group.sequences]):
            if "JT" not in self._fitted.without:
                stage("sdin", BOTH, context.task)
                return
            stage("sdin, inference", ["inference"], "inference")
            if context.task == "document":
                self.details["inference_epoch"] = self.details["epoch"]
                self._joint.network.interaction.requires_grad_(False)
                stage("sdin, identification", ["document"], "document")

    def predict(self, documents: Sequence[Document]) -> list[Prediction]:
        groups = self._groups(documents)
        with predicting(self._joint):
            return self._answers(self._fitted.task, documents, groups)

    def save(self, folder: Path) -> None:
        save_network(self._joint, self._joint.encoder, folder)
        (folder / FILE).write_bytes(msgspec.json.encode(self._fitted))

    @classmethod
    def load(cls, folder: Path) -> Self:
        fitted = read_state(folder / FILE, Fitted)
        model = cls(layers=fitted.layers, without=",".join(fitted.without), max_mentions=fitted.max_mentions)
        model._build(fitted, folder)
        load_heads(model._joint, folder)
        return model

    def _build(self, fitted: Fitted, encoder: str | Path) -> None:
        self._fitted, self._joint = fitted, Joint(load_encoder(encoder), fitted.layers, fitted.without)

    def _groups(self, documents: Sequence[Document]) -> list[Group]:
        return groups_of(documents, MentionFinder(self._fitted.end_to_end, self._fitted.cues), self._joint.encoder)

    def _examples(self, documents: Sequence[Document], chance: random.Random) -> list[list[Example]]:
        """Each document's parts; nearly always one. An epoch trains on one of them, which bounds a step's memory."""
        examples = [
            [Example.of(part, document.label, self._sampling, chance) for part in group.cut(self._fitted.max_mentions)]
            for document, group in zip(documents, self._groups(documents), strict=True)
            if document.label and group.mentions
        ]
        if not examples:
            raise UserError("no training document has any words")
        return examples

    def _answers(self, task: TaskName, documents: Sequence[Document], groups: Sequence[Group]) -> list[Prediction]:
        network, answers = self._joint.network, []
        outputs = self._outputs(groups)
        for document, group in zip(documents, groups, strict=True):
            output = next(outputs) if group.mentions else None
            if output and task == "inference":
                classes = zip(group.mentions, output.inference.argmax(1).tolist(), strict=True)
                answers += [Prediction(mention.id, label=INFERENCES[i]) for mention, i in classes if mention.id]
            elif output:
                shares = zip(group.mentions, (output.gates / output.gates.sum()).tolist(), strict=True)
                weights = tuple(Weight(m.sentence, float(f"{share:.5g}"), m.id, m.label) for m, share in shares)
                label = LABELS[int(network.document(output.votes).argmax())]
                answers.append(Prediction(document.id, label=label, weights=weights))
            elif task == "document":  # a document without a word commits to nothing
                answers.append(Prediction(document.id, label="Uu", weights=()))
        return answers

    def _score(self, task: TaskName, documents: Sequence[Document], groups: Sequence[Group]) -> float:
        if task == "document":
            return document_f1(documents, [answer.label for answer in self._answers(task, documents, groups)])
        # Not through `_answers`: selected sentences have no mention ids. Macro-F1, since most mentions are SP.
        pairs = zip(documents, groups, strict=True)
        gold = [inference_of(m.label, d.label) for d, group in pairs for m in group.mentions if d.label]
        found = [INFERENCES[i] for output in self._outputs(groups) for i in output.inference.argmax(1).tolist()]
        return float(f1_score(gold, found, average="macro")) if gold else 0.0

    def _outputs(self, groups: Sequence[Group]) -> Iterator[Output]:
        return self._joint.outputs([group for group in groups if group.mentions], self._fitted.max_mentions)
