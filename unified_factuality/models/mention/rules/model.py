"""The rule system as a model. It learns nothing: validation only picks its score table and its kinds of event."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.models.mention.parsing import Parse, parsed_mentions, parses, with_parses
from unified_factuality.models.mention.rules.events import DEFAULT_KINDS, best_kinds, events_in
from unified_factuality.models.mention.rules.propagation import annotate_tree
from unified_factuality.models.mention.rules.tree import SUBJECTS, Tree
from unified_factuality.models.mention.rules.truth import TABLES, Truth, score_of
from unified_factuality.models.protocol import Context
from unified_factuality.models.saved import read_state
from unified_factuality.schema.predictions import Found, Prediction, TaskName
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.schema.spans import tokens_under

_FILE = "rules.json"


class _State(msgspec.Struct):
    task: TaskName = "mention"
    table: str = "uw"
    kinds: tuple[str, ...] = DEFAULT_KINDS


class RuleBased:
    """`table` names the scores of the truth values (truth.py); `auto` takes the one with the least validation MAE."""

    tasks = ("mention", "detection")
    languages = ("en",)
    note = (
        "The rules were revised on errors in the training sets of uw, uds_ih2 and commitmentbank, and on model-written "
        "sentences. They are not fitted: a run only chooses one of five score tables, or the kinds of word that count "
        "as events, on validation data."
    )

    def __init__(self, table: str = "auto") -> None:
        if table != "auto" and table not in TABLES:
            raise UserError(f"the rules have no table {table!r}", hint=f"Choose from auto, {', '.join(TABLES)}.")
        self.table = table
        self._state = _State() if table == "auto" else _State(table=table)

    @property
    def details(self) -> dict[str, Any]:
        return {"kinds": self._state.kinds} if self._state.task == "detection" else {"table": self._state.table}

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        self._state.task = context.task
        if context.task == "detection":
            self._state.kinds = best_kinds(validation)
        elif self.table == "auto":
            rated = [(truth, m.score) for m, truth in _truths(validation) if m.score is not None]
            self._state.table = min(TABLES, key=lambda t: sum(abs(score_of(truth, t) - gold) for truth, gold in rated))

    def predict(self, documents: Sequence[Document]) -> Iterable[Prediction]:
        if self._state.task != "detection":
            return [Prediction(mention.id, score_of(truth, self._state.table)) for mention, truth in _truths(documents)]
        parsed = parses([sentence for document in documents for sentence in document.sentences])
        return [Prediction(document.id, spans=self._found(document, parsed)) for document in documents]

    def _found(self, document: Document, parsed: Iterator[Parse]) -> tuple[Found, ...]:
        return tuple(
            Found(index, span.start, span.end)
            for index in range(len(document.sentences))
            for span, _ in self._events(next(parsed))
        )

    def _events(self, parse: Parse) -> list[tuple[Span, float]]:
        tree = Tree(parse)
        annotations = annotate_tree(tree)
        events = events_in(tree, annotations, self._state.kinds)
        return [(parse.offsets[token], score_of(annotations[token].truth, "uw")) for token in events]

    def find_events(self, sentences: Sequence[Sentence]) -> Iterable[Sequence[tuple[Span, float]]]:
        """Each sentence's events, with scores on UW's scale whatever table was fitted."""
        return (self._events(Parse(sentence)) for sentence in with_parses(sentences))

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(msgspec.json.encode(self._state))

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = read_state(folder / _FILE, _State)
        model = cls(state.table)
        model._state = state
        return model


def _truths(documents: Sequence[Document]) -> Iterator[tuple[Mention, Truth]]:
    for parse, mentions in parsed_mentions(documents):
        annotations = annotate_tree(Tree(parse))
        for mention in mentions:
            annotation = annotations[parse.head_of(mention)]
            tokens = tokens_under(mention.spans, parse.offsets)
            # What is rated of a whole clause is the clause, with its own negation and modals.
            is_clause = any(parse.sentence.relations[token] in SUBJECTS for token in tokens[:-1])
            yield mention, annotation.clause if is_clause else annotation.truth
