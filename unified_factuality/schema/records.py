"""The document: one definition gives the Arrow schema, the card's features and the JSON Schema."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from unified_factuality.errors import UserError
from unified_factuality.schema.labels import Inference, Label, Score

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)
FOLDS = 10
SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
Index = Annotated[int, Meta(ge=0, lt=2**31)]


class Record(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A frozen record. Copy one with changes by `msgspec.structs.replace`."""


class Span(Record, frozen=True):
    """Characters of a sentence's text, end exclusive."""

    start: Index
    end: Index


class Attribute(Record, frozen=True):
    """A piece of the native annotation."""

    name: str
    value: str


class Judgement(Record, frozen=True):
    """One source's or one annotator's value. `source` runs from the outermost holder inwards; the author's is empty."""

    source: tuple[str, ...]
    annotator: str | None
    score: Score
    label: Label | None
    native_label: str | None


class Evidence(Record, frozen=True):
    """Characters, of the sentence with this index, that support a value."""

    sentence: Index
    start: Index
    end: Index


class Sentence(Record, frozen=True):
    """The lists are parallel, each empty where the source has none. Heads count from 0; a root points at itself."""

    id: str
    text: str
    tokens: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    pos: tuple[str, ...] = ()
    heads: tuple[Index, ...] = ()
    relations: tuple[str, ...] = ()
    exhaustive: bool = False
    start: Index | None = None  # in the raw text that was annotated; null in a corpus


class Mention(Record, frozen=True):
    """An event in a sentence. `text` is the spans' text, joined by spaces."""

    id: str
    sentence: Index
    spans: tuple[Span, ...]
    tokens: tuple[Index, ...]
    text: str
    score: Score | None = None
    label: Label | None = None
    native_label: str | None = None
    inference_label: Inference | None = None
    attributes: tuple[Attribute, ...] | None = ()
    judgements: tuple[Judgement, ...] = ()
    evidence: tuple[Evidence, ...] = ()


class Document(Record, frozen=True):
    """A row. A corpus without documents has one per sentence or passage."""

    id: str
    native_id: str
    corpus: str
    language: str
    sentences: tuple[Sentence, ...]
    mentions: tuple[Mention, ...]
    event: str | None = None
    score: Score | None = None
    label: Label | None = None
    native_label: str | None = None
    fold: Annotated[int, Meta(ge=0, lt=FOLDS)] | None = None
    evidence: tuple[Evidence, ...] = ()

    @property
    def config(self) -> str:
        return self.id.partition("/")[0]


def split_of(fold: int, test: int = 0) -> Split:
    """The split that a fold is in, in the round of cross-validation that tests on fold `test`."""
    return "test" if fold == test else "validation" if fold == (test + 1) % FOLDS else "train"


def split_named(name: object) -> Split:
    if (split := SPLIT_NAMES.get(str(name).strip().lower())) is None:
        raise UserError(f"unknown split {name!r}; expected train, validation or test")
    return split
