"""`encoder`: a pretrained encoder, fine-tuned to find events and to score them.

torch is imported only to train, to predict for a corpus, or to prepare a user's model for its first raw text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from unified_factuality import progress
from unified_factuality.errors import UserError
from unified_factuality.models import packaged
from unified_factuality.models.mention.encoder import saving
from unified_factuality.models.mention.encoder.heads import Head, choose, for_raw_text
from unified_factuality.models.mention.encoder.scorer import Event, Scorer
from unified_factuality.models.mention.encoder.windows import Item, sentences_of
from unified_factuality.models.neural.inference import fast_encoder, folder_identity
from unified_factuality.models.neural.tokens import runs_of
from unified_factuality.models.neural.weights import Pinned
from unified_factuality.models.protocol import Context
from unified_factuality.schema.predictions import Found, Prediction, TaskName
from unified_factuality.schema.records import Document, Mention, Sentence, Span

if TYPE_CHECKING:
    from unified_factuality.models.mention.encoder.network import Network
    from unified_factuality.models.neural.text_encoder import TextEncoder

_SENTENCES_AT_ONCE = 1024


@dataclass(frozen=True)
class Settings:
    encoder: str
    epochs: int | None
    lr: float | None
    batch_size: int
    frozen: float | None
    dropout: float
    layers: int
    squared_below: float
    rank: int
    average: float


class Encoder:
    """`batch_size` counts sentences. At most `layers` layers are kept, and the lower share `frozen` is not trained:
    by default half, or all but six if that is more. With a `rank`, an adapter on the others is trained in their place.

    If `encoder` is a saved or packaged model, all its layers and heads are kept, and its adapter learns on unless
    `frozen` or `rank` is set. With 0 epochs it answers as it did. The default is 3 epochs, or fewer for an adapter that
    learns on from a large corpus. `average` is the last share of the steps whose weights are averaged.
    """

    tasks = ("mention", "detection")

    def __init__(
        self,
        encoder: str = "large",
        epochs: int | None = None,
        lr: float | None = None,
        batch_size: int = 8,
        frozen: float | None = None,
        dropout: float = 0.1,
        layers: int = 18,
        squared_below: float = 0.5,
        rank: int = 0,
        average: float = 0.0,
    ) -> None:
        self.settings = Settings(encoder, epochs, lr, batch_size, frozen, dropout, layers, squared_below, rank, average)
        self.task: TaskName = "mention"
        self.heads: list[Head] = []
        self.details: dict[str, Any] = {}
        self._folder: Path | None = None  # of a saved model that has not been trained since

    @classmethod
    def defaults_for(cls, language: str) -> dict[str, Any]:
        return {"encoder": "large" if packaged.default_for(language) == "base" else "multilingual"}

    @property
    def note(self) -> str | None:
        """For the leaderboard, whose list of training corpora cannot show this."""
        if self.settings.encoder not in packaged.NAMES:
            return None
        return "It starts from a packaged model, which also learnt from model-written contrast sentences."

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        for name in ("network", "_for_raw_text"):
            vars(self).pop(name, None)
        if self.settings.epochs != 0:
            from unified_factuality.models.mention.encoder import training

            self.network, self.heads, history = training.fit(self.settings, train, validation, context)
            self.details = {"epoch": history.epoch, "validation": [round(score, 4) for score in history.scores]}
            self._folder = None
        elif (packaged.folder_of(self.settings.encoder) / saving.FILE).is_file():
            self._open(packaged.folder_of(self.settings.encoder))
        else:
            raise UserError("with 0 epochs, --encoder must name a folder that `uf-bench run encoder --save` wrote")
        self.task = context.task

    def predict(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        with progress.bar("predicting", len(documents)) as advance:
            for run in runs_of((len(document.sentences) for document in documents), _SENTENCES_AT_ONCE):
                yield from (self._detect if self.task == "detection" else self._score)(documents[run])
                advance(run.stop - run.start)

    def find_events(self, sentences: Iterable[Sentence]) -> Iterator[list[Event]]:
        """For each sentence of raw text, its events' spans and their scores on UW's scale."""
        head = for_raw_text(self.heads)
        items = (Item(sentence, head, True) for sentence in sentences)
        while batch := list(islice(items, _SENTENCES_AT_ONCE)):
            yield from self._for_raw_text.events(batch)

    def score_events(self, sentences: Iterable[Sentence], events: Iterable[Sequence[Span]]) -> Iterator[list[float]]:
        """For each sentence of raw text, the scores on UW's scale of the events that are given for it."""
        head = for_raw_text(self.heads, finding=False)
        items = (
            Item(sentence, head, False, [Mention("", 0, (span,), (), "") for span in spans])
            for sentence, spans in zip(sentences, events, strict=True)
        )
        while batch := list(islice(items, _SENTENCES_AT_ONCE)):
            yield from self._for_raw_text.scores(batch)

    def save(self, folder: Path) -> None:
        self.network.save(folder)
        saving.write(saving.State(self.task, self.heads, self.network.base), folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The encoder itself is loaded, or downloaded, when it is first needed."""
        model = cls()
        model._open(folder)
        return model

    def _open(self, folder: Path) -> None:
        state = saving.read(folder)
        self._folder, self.task, self.heads = folder.resolve(), state.task, state.heads
        self._head_weights = saving.head_weights(folder, len(state.heads))

    def _read_network(self) -> "Network":
        from unified_factuality.models.mention.encoder.network import Network

        if self._folder is None:
            raise UserError("the encoder has been neither fitted nor loaded")
        return Network.load(self._folder, saving.read(self._folder))

    @cached_property
    def network(self) -> "Network":
        return self._read_network()

    @cached_property
    def _for_raw_text(self) -> Scorer:
        if self._folder is None:
            return self.network.scorer()

        def merged() -> "TextEncoder":
            network = self._read_network()
            network.merge()
            return network.encoder

        identity, base = folder_identity(self._folder), saving.read(self._folder).base
        if base is None or self._folder.parent != packaged.FOLDER.resolve():
            return Scorer(fast_encoder(identity, merged), *self._head_weights)
        # The packaged models' encoders are known to have the files that can be read without transformers.
        pinned = Pinned(base.name, base.revision, base.layers, self._folder / saving.ADAPTER)
        with base.downloading():
            return Scorer(fast_encoder(identity, merged, pinned), *self._head_weights)

    def _score(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        items = [
            Item(sentence, choose(self.heads, document.config, document.corpus), False, mentions)
            for document in documents
            for sentence, mentions in sentences_of(document)
        ]
        scores = {}
        for item, own in zip(items, self.network.scorer().scores(items), strict=True):
            scores.update({mention.id: score for mention, score in zip(item.mentions, own, strict=True)})
        for document in documents:
            head = self.heads[choose(self.heads, document.config, document.corpus)]
            for mention in document.mentions:
                yield Prediction(mention.id, scores[mention.id], head.label(document.config, scores[mention.id]))

    def _detect(self, documents: Sequence[Document]) -> Iterator[Prediction]:
        items = [
            Item(sentence, choose(self.heads, document.config, document.corpus, finding=True), True)
            for document in documents
            for sentence in document.sentences
        ]
        found = iter(self.network.scorer().events(items))
        for document in documents:
            events = enumerate(islice(found, len(document.sentences)))
            spans = tuple(Found(index, span.start, span.end) for index, each in events for span, _ in each)
            yield Prediction(document.id, spans=spans)
