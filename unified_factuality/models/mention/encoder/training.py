"""Builds the encoder's network, trains it, and chooses its classes on validation data."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from statistics import StatisticsError, correlation, fmean, median, median_low
from typing import TYPE_CHECKING

import numpy as np
import torch
from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.models.mention.encoder import saving
from unified_factuality.models.mention.encoder.heads import ASCENDING, Head, choose, heads_for
from unified_factuality.models.mention.encoder.network import Network
from unified_factuality.models.mention.encoder.scorer import Scorer
from unified_factuality.models.mention.encoder.windows import Item, sentences_of, windows_of
from unified_factuality.models.neural.hardware import uses_bf16
from unified_factuality.models.neural.loading import load_encoder
from unified_factuality.models.neural.trainer import History, Recipe, check_setting, shuffled_batches, train
from unified_factuality.models.packaged import folder_of
from unified_factuality.models.protocol import Context
from unified_factuality.schema.records import Document, Mention
from unified_factuality.schema.spans import tokens_under
from unified_factuality.text.fingerprints import short_hash

if TYPE_CHECKING:
    from unified_factuality.models.mention.encoder.model import Settings

_MOST_TRAINED = 6  # layers, unless `frozen` is set
_EPOCHS = 3
_ENOUGH_SENTENCES = 2000  # read in all epochs together, to fit a trained adapter to a corpus
_WHOLE_LR, _ADAPTER_LR = 1e-4, 5e-4
_USUAL_CUTS = -2.5, -0.5, 0.5, 2.5


def fit(
    settings: "Settings", documents: Sequence[Document], validation: Sequence[Document], context: Context
) -> tuple[Network, list[Head], History]:
    _check(settings)
    network, heads = _build(settings, documents)
    finding = context.task == "detection"
    if finding:
        choose(heads, "", "", finding=True)  # fails before the training, not after it
    items = _labelled(heads, documents, scoring=True, finding=True)
    held_out = _labelled(heads, validation, not finding, finding)
    examples, checks = windows_of(network.encoder, items), windows_of(network.encoder, held_out)

    def merit() -> float:
        return (_finding_merit if finding else _scoring_merit)(network.scorer(), held_out)

    epochs, lr = settings.epochs, settings.lr
    if epochs is None:
        learns_on = network.adapter and not settings.rank
        epochs = min(_EPOCHS, math.ceil(_ENOUGH_SENTENCES / len(examples))) if learns_on else _EPOCHS
    if lr is None:
        lr = _ADAPTER_LR if network.adapter else _WHOLE_LR
    recipe = Recipe(
        epochs,
        lr,
        "linear",
        warmup=0.06,
        weight_decay=0.01,
        clip=1.0,
        head_factor=2.0 if network.adapter else 5.0,
        average=settings.average,
    )
    batches = partial(shuffled_batches, examples, settings.batch_size)
    loss = partial(network.loss, items=items, squared_below=settings.squared_below)
    validate = merit if checks and epochs > 1 else None  # one epoch leaves nothing to choose
    data = short_hash(repr((context.task, settings, items, held_out)))
    with ExitStack() as stack:
        stack.enter_context(network.encoder.remembering([window.ids for window in examples + checks]))
        if network.adapter and uses_bf16():
            stack.enter_context(network.adapter.training_in(torch.bfloat16))
        history = train(network, recipe, batches, loss, validate, context, "encoder", data)
        if not finding:
            for at, pairs in _scored_by_head(network.scorer(), held_out).items():
                heads[at] = replace(heads[at], cuts=best_cuts(pairs))
    if network.base is None:
        network.merge()  # an adapter on a folder of the user's would stop working when that folder moves
    return network, heads, history


def _check(settings: "Settings") -> None:
    check_setting("batch_size", settings.batch_size, 1)
    check_setting("frozen", settings.frozen or 0, 0, 1)
    check_setting("dropout", settings.dropout, 0, 0.9)
    check_setting("layers", settings.layers, 1)
    check_setting("squared_below", settings.squared_below, 0)
    check_setting("rank", settings.rank, 0)


def _build(settings: "Settings", documents: Sequence[Document]) -> tuple[Network, list[Head]]:
    """A new head starts as the one that would have answered in its place, or else at its corpus's median."""
    folder = folder_of(settings.encoder)
    earlier = saving.read(folder) if (folder / saving.FILE).is_file() else None
    heads = heads_for(documents, earlier.heads if earlier else ())
    if not heads or not any(m.score is not None for document in documents for m in document.mentions):
        raise UserError("the training data has no scored mentions")
    if earlier:
        network = Network.load(folder, earlier)
        like = [choose(earlier.heads, head.config, head.corpus) for head in heads]
        network.own = torch.nn.Parameter(network.own.data[like])
        network.bias = torch.nn.Parameter(network.bias.data[like])
    else:
        network = Network(load_encoder(settings.encoder, settings.layers), len(heads))
        for at, head in enumerate(heads):
            mentions = (m for document in documents if document.config == head.config for m in document.mentions)
            network.bias.data[at, 0] = min(2.5, median(m.score for m in mentions if m.score is not None))
            network.bias.data[at, 1] = math.log(1 / 8)  # about one word in nine is an event
    network.encoder.set_dropout(settings.dropout)
    if network.adapter and settings.frozen is None and not settings.rank:
        return network, heads  # the saved adapter learns on

    network.merge()
    depth, frozen = len(network.encoder.layers), settings.frozen
    if frozen is None:
        frozen = max(0.5, 1 - _MOST_TRAINED / max(depth, 1))
    network.encoder.freeze(frozen)
    if settings.rank:
        from unified_factuality.models.mention.encoder.adapter import revision_of

        revision = None if earlier else revision_of(settings.encoder)
        base = saving.Base(settings.encoder, revision, depth, frozen, settings.rank) if revision else None
        network.add_adapter(settings.rank, base)
    return network, heads


def _labelled(heads: Sequence[Head], documents: Iterable[Document], scoring: bool, finding: bool) -> list[Item]:
    """Only exhaustive sentences teach what is not an event."""
    items = []
    for document in documents:
        head = choose(heads, document.config, document.corpus, finding=not scoring)
        for sentence, mentions in sentences_of(document):
            exhaustive = finding and sentence.exhaustive
            if exhaustive or scoring:
                items.append(Item(sentence, head, exhaustive, [m for m in mentions if m.score is not None]))
    return items


def _scored_by_head(scorer: Scorer, items: Sequence[Item]) -> dict[int, list[tuple[Mention, float]]]:
    pairs = defaultdict(list)
    for item, scores in zip(items, scorer.scores(items), strict=True):
        for pair in zip(item.mentions, scores, strict=True):
            pairs[item.head].append(pair)
    return pairs


def _scoring_merit(scorer: Scorer, items: Sequence[Item]) -> float:
    """Pearson's r less the MAE, averaged over heads."""
    merits = []
    for pairs in _scored_by_head(scorer, items).values():
        gold, ours = [mention.score or 0.0 for mention, _ in pairs], [score for _, score in pairs]
        try:
            pearson = correlation(gold, ours)
        except StatisticsError:  # one side is constant
            pearson = 0.0
        merits.append(pearson - fmean(abs(one - other) for one, other in zip(gold, ours, strict=True)))
    return fmean(merits)


def _finding_merit(scorer: Scorer, items: Sequence[Item]) -> float:
    """F1, where an event is right if it touches a mention."""
    right = total = 0
    for item, events in zip(items, scorer.events(items), strict=True):
        found = [span for span, _ in events]
        touched = {touching[0] for m in item.mentions if (touching := tokens_under(m.spans, found))}
        right += len(touched)
        total += len(found) + len(item.mentions)
    return 2 * right / max(total, 1)


def best_cuts(pairs: Sequence[tuple[Mention, float]]) -> tuple[float, float, float, float] | None:
    """The cuts between the five classes that give the highest macro F1. None for a corpus without classes.

    Each cut in turn moves, if that gains, to the middle of its best range. It stays within 0.5 of the usual one, which
    keeps a few validation mentions from giving a class to scores that contradict it.
    """
    labelled = [(ASCENDING.index(mention.label), score) for mention, score in pairs if mention.label]
    if not labelled:
        return None
    gold, scores = np.array([index for index, _ in labelled]), np.array([score for _, score in labelled])

    def macro_f1(cuts: Sequence[float]) -> float:
        ours = np.searchsorted(cuts, scores, side="right")
        return fmean(2 * np.sum((gold == c) & (ours == c)) / (np.sum(gold == c) + np.sum(ours == c)) for c in {*gold})

    cuts = list(_USUAL_CUTS)
    for at, usual in enumerate(_USUAL_CUTS):
        tried = [round(usual + step / 20, 2) for step in range(-9, 10)]
        merits = {cut: macro_f1([*cuts[:at], cut, *cuts[at + 1 :]]) for cut in tried}
        best = max(merits.values())
        if best > merits[usual]:
            cuts[at] = median_low(cut for cut in tried if merits[cut] == best)
    return cuts[0], cuts[1], cuts[2], cuts[3]
