"""`encoder`: a pretrained encoder, fine-tuned to find events and to score them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any, Self

import msgspec
import torch

from unified_factuality import progress
from unified_factuality.errors import UserError
from unified_factuality.models.mention.encoder import answers
from unified_factuality.models.mention.encoder.heads import Head, choose, for_raw_text, heads_for
from unified_factuality.models.mention.encoder.network import Network
from unified_factuality.models.mention.encoder.windows import Item, Window, sentences_of, windows_of
from unified_factuality.models.neural import int8
from unified_factuality.models.neural.loading import load_encoder, load_heads, save_network
from unified_factuality.models.neural.text_encoder import runs_of
from unified_factuality.models.neural.trainer import Outcome, Recipe, check_setting, shuffled_batches, train
from unified_factuality.models.protocol import Context
from unified_factuality.schema.predictions import Found, Prediction, Task
from unified_factuality.schema.records import Document, Sentence
from unified_factuality.text.fingerprints import short_hash

_FILE = "encoder.json"
_SENTENCES_AT_ONCE = 256
_MOST_TRAINED = 6


class _Stored(msgspec.Struct):
    task: Task
    heads: list[Head]


class Encoder:
    """`batch_size` counts sentences. At most `layers` layers are kept, and the lower share `frozen` is not trained:
    by default half, or all but six if that is more.

    If `encoder` is a saved model of this class, all its layers and heads are kept: with no epochs it answers as it did.
    """

    tasks = ("mention", "detection")

    def __init__(
        self,
        encoder: str = "FacebookAI/roberta-large",
        epochs: int = 3,
        lr: float = 1e-4,
        batch_size: int = 8,
        frozen: float | None = None,
        dropout: float = 0.1,
        layers: int = 18,
        squared_below: float = 0.5,
    ) -> None:
        check_setting("batch_size", batch_size, 1)
        check_setting("frozen", frozen or 0, 0, 1)
        check_setting("dropout", dropout, 0, 0.9)
        check_setting("layers", layers, 1)
        check_setting("squared_below", squared_below, 0)
        self.source, self.batch_size, self.frozen, self.dropout = encoder, batch_size, frozen, dropout
        self.layers, self.squared_below = layers, squared_below
        self.recipe = Recipe(epochs, lr, "linear", warmup=0.06, weight_decay=0.01, clip=1.0, head_factor=5.0)
        self.task: Task = "mention"
        self.heads: list[Head] = []
        self.network: Network
        self._annotating: Network | None = None
        self.details: dict[str, Any] = {}

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        self.task, self._annotating = context.task, None
        self._build(train if self.recipe.epochs else [])
        if self.task == "detection":
            choose(self.heads, "", "", finding=True)  # fails before the training, not after it
        outcome = self._train(train, validation, context) if self.recipe.epochs else Outcome(0, ())
        self.details = {"epoch": outcome.epoch, "validation": [round(score, 4) for score in outcome.scores]}

    def predict(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        with progress.bar("predicting", len(documents)) as advance:
            for run in runs_of((len(document.sentences) for document in documents), _SENTENCES_AT_ONCE):
                yield from (self._detect if self.task == "detection" else self._score)(documents[run])
                advance(run.stop - run.start)

    def find_events(self, sentences: Iterable[Sentence]) -> Iterator[list[answers.Event]]:
        """For each sentence of raw text, its events' spans and scores, as UW's annotators would give them."""
        head, remaining = for_raw_text(self.heads), iter(sentences)
        if self._annotating is None:
            encoder = self.network.encoder
            self._annotating = int8.in_int8(self.network, encoder) if int8.suits(encoder) else self.network
        while items := [Item(sentence, head, True) for sentence in islice(remaining, _SENTENCES_AT_ONCE)]:
            yield from answers.found_events(self._annotating, items, self._windows(items))

    def save(self, folder: Path) -> None:
        save_network(self.network, self.network.encoder, folder)
        (folder / _FILE).write_bytes(msgspec.json.encode(_Stored(self.task, self.heads)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            stored = msgspec.json.decode((folder / _FILE).read_bytes(), type=_Stored)
        except (OSError, msgspec.DecodeError) as error:
            raise UserError(f"cannot read the saved model: {error}", folder / _FILE) from error
        model = cls(encoder=str(folder))
        model.task, model.heads = stored.task, stored.heads
        model.network = Network(load_encoder(folder), len(stored.heads))
        load_heads(model.network, folder)
        return model

    def _build(self, train: Sequence[Document]) -> None:
        """A new head starts as the one that would have answered in its place, or else at its corpus's median."""
        folder = Path(self.source).expanduser()
        earlier = self.load(folder) if (folder / _FILE).is_file() else None
        self.heads = heads_for(train, earlier.heads if earlier else ())
        if not self.heads and not self.recipe.epochs:
            raise UserError("with 0 epochs, --encoder must name a folder that `uf-bench run encoder --save` wrote")
        if not self.heads:
            raise UserError("the training data has no scored mentions")
        encoder = earlier.network.encoder if earlier else load_encoder(self.source, self.layers)
        self.network = Network(encoder, len(self.heads))
        with torch.no_grad():
            for at, head in enumerate(self.heads):
                if earlier:
                    like = choose(earlier.heads, head.config, head.corpus)
                    self.network.shared.copy_(earlier.network.shared)
                    self.network.own[at], self.network.bias[at] = earlier.network.own[like], earlier.network.bias[like]
                else:
                    mentions = (m for document in train if document.config == head.config for m in document.mentions)
                    self.network.bias[at, 0] = min(2.5, median(m.score for m in mentions if m.score is not None))
                    self.network.bias[at, 1] = math.log(1 / 8)  # about one word in nine is an event

    def _train(self, documents: Sequence[Document], validation: Sequence[Document], context: Context) -> Outcome:
        finding, encoder = self.task == "detection", self.network.encoder
        examples = self._windows(self._labelled(documents, scoring=True, finding=True))
        # One epoch leaves nothing to choose.
        held_out = self._windows(self._labelled(validation, not finding, finding)) if self.recipe.epochs > 1 else []
        merit = partial(answers.finding_merit if finding else answers.scoring_merit, self.network, held_out)
        encoder.set_dropout(self.dropout)
        usual = max(0.5, 1 - _MOST_TRAINED / max(len(encoder.layers), 1))
        encoder.freeze(usual if self.frozen is None else self.frozen)
        data = short_hash(repr((self.task, self.batch_size, self.dropout, self.squared_below, examples, held_out)))
        with encoder.remembering([window.ids for window in examples + held_out] if self.recipe.epochs > 1 else []):
            batches = partial(shuffled_batches, examples, self.batch_size)
            validate = merit if held_out else None
            loss = partial(self.network.loss, squared_below=self.squared_below)
            return train(self.network, self.recipe, batches, loss, validate, context, "encoder", data)

    def _labelled(self, documents: Iterable[Document], scoring: bool, finding: bool) -> list[Item]:
        """Only exhaustive sentences teach what is not an event."""
        return [
            Item(sentence, head, exhaustive, [m for m in mentions if m.score is not None])
            for document in documents
            for head in [choose(self.heads, document.config, document.corpus, finding=not scoring)]
            for sentence, mentions in sentences_of(document)
            if (exhaustive := finding and sentence.exhaustive) or scoring
        ]

    def _windows(self, items: Sequence[Item]) -> list[Window]:
        return windows_of(self.network.encoder, items)

    def _score(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        items = [
            Item(sentence, choose(self.heads, document.config, document.corpus), False, mentions)
            for document in documents
            for sentence, mentions in sentences_of(document)
        ]
        scores = {m.id: score for _, m, score in answers.mention_scores(self.network, self._windows(items))}
        return (Prediction(m.id, scores[m.id]) for document in documents for m in document.mentions)

    def _detect(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        items = [
            Item(sentence, choose(self.heads, document.config, document.corpus, finding=True), True)
            for document in documents
            for sentence in document.sentences
        ]
        found = iter(answers.found_events(self.network, items, self._windows(items)))
        for document in documents:
            events = enumerate(islice(found, len(document.sentences)))
            spans = tuple(Found(index, span.start, span.end) for index, each in events for span, _ in each)
            yield Prediction(document.id, spans=spans)
