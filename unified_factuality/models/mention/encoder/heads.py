"""What each of the model's heads has learnt, and which one answers for a corpus that has none."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.schema.labels import Label
from unified_factuality.schema.records import Document

_UW = "uw"
ASCENDING: tuple[Label, ...] = ("CT-", "PS-", "Uu", "PS+", "CT+")


class Head(Struct, frozen=True):
    """`usual`: its scores are on UW's scale, which has classes, unlike UDS-IH2's. `finds`: it learnt to find events.

    `cuts` are the four scores at which its config's classes change, if they were chosen on validation data.
    """

    config: str
    corpus: str
    mentions: int
    usual: bool
    finds: bool
    cuts: tuple[float, float, float, float] | None = None

    def label(self, config: str, score: float) -> Label | None:
        """None leaves the class to the usual cuts: those chosen for one config say nothing about another."""
        if self.cuts is None or config != self.config:
            return None
        return ASCENDING[bisect_right(self.cuts, score)]


def heads_for(train: Iterable[Document], inherited: Sequence[Head] = ()) -> list[Head]:
    """The inherited heads in their places, then one for each new config that has scored mentions."""
    by_config = defaultdict(list)
    for document in train:
        by_config[document.config].append(document)
    heads = {head.config: replace(head, cuts=None) for head in inherited}  # training moves their scores
    for config, documents in sorted(by_config.items()):
        if scored := [m for document in documents for m in document.mentions if m.score is not None]:
            finds = any(sentence.exhaustive for document in documents for sentence in document.sentences)
            if config in heads and heads[config].finds:
                finds = True
            usual = any(mention.label is not None for mention in scored)
            heads[config] = Head(config, documents[0].corpus, len(scored), usual, finds)
    return list(heads.values())


def choose(heads: Sequence[Head], config: str, corpus: str, finding: bool = False) -> int:
    """The config's own head, else its corpus's, else UW's, else the largest on UW's scale, else the largest."""
    able = [at for at, head in enumerate(heads) if head.finds or not finding]
    if not able:
        hint = "Train it on a corpus with exhaustive sentences, such as uw: add --train-on uw."
        raise UserError("the encoder has not learnt to find events", hint=hint)

    def fitness(at: int) -> tuple[int, ...]:
        head = heads[at]
        return head.config == config, head.corpus == corpus, head.corpus == _UW, head.usual, head.mentions

    return max(able, key=fitness)


def for_raw_text(heads: Sequence[Head], finding: bool = True) -> int:
    at = choose(heads, _UW, _UW, finding)
    if not heads[at].usual:
        raise UserError(
            f"the encoder knows events from {heads[at].config} alone, which asks whether they have happened",
            hint="Raw text is scored on UW's scale: add uw to --train-on.",
        )
    return at
