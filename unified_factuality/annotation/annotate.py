"""Annotates raw text, a few paragraphs at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from os import PathLike, fspath

from unified_factuality.annotation.annotators import EventFinder, found_by, judged_by, scored_by
from unified_factuality.annotation.sources import Source, documents_of
from unified_factuality.errors import UserError
from unified_factuality.models.mention.rules.model import RuleBased
from unified_factuality.models.protocol import Model
from unified_factuality.models.saved import Saved, load_model
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import Document

Annotator = Callable[[Sequence[Document]], Iterator[Document]]

_BATCH_CHARACTERS = 32_000


def annotate(
    text: Source | Iterable[Source],
    model: str | PathLike[str] | None = None,
    *,
    event: str | None = None,
    lines: bool = False,
    language: str | None = None,
) -> Iterator[Document]:
    """Yields a document for each paragraph, whose mentions are its events with their scores and classes.

    `text` is a string, a `Path`, an open text file, or any iterable of those. `model` is a folder that
    `uf-bench run --save` wrote, or its name on the Hub; without one the rules annotate. With `lines`, each line is a
    sentence and a document. With `event` and a document model, each text or file is one document: its `label` is the
    verdict, and its mentions are the sentences that decided it, heaviest first, with a `weight` attribute.
    """
    if event is not None and not event.strip():
        raise UserError("--event is empty", hint='Give the sentence that states the event: --event "The plant closed."')
    loaded, saved = (RuleBased(), None) if model is None else load_model(fspath(model))
    annotator = _annotator(loaded, saved, event)
    documents = _in_language(documents_of(text, lines, language, event), loaded)
    return (document for batch in _batches(documents) for document in annotator(batch))


def _annotator(model: Model, saved: Saved | None, event: str | None) -> Annotator:
    task = saved.task if saved else "mention"
    if (task == "document") != (event is not None):
        if event is None:
            raise UserError("this model judges one event in a whole document", hint='Name it: --event "SENTENCE"')
        hint = "Train one with `uf-bench run sdin dlef_en --save DIR`, and give --model DIR."
        raise UserError("--event needs a model of the task `document`", hint=hint)
    if task == "document":
        return partial(judged_by, model)
    if isinstance(model, EventFinder):
        return partial(found_by, model)
    if saved is None or task != "mention":
        raise UserError(f"a model of the task `{task}` gives no factuality", hint="Use one of the task `mention`.")
    recipes = known_configs()
    if other := [config for config in saved.trained_on if config in recipes and not recipes[config].labels.classes]:
        cause = f"this model learnt from {other[0]}, which asks whether events have happened"
        raise UserError(cause, hint="Raw text is scored on UW's scale: use a model trained on other corpora.")
    return partial(scored_by, model)


def _in_language(documents: Iterable[Document | None], model: Model) -> Iterator[Document | None]:
    known = getattr(model, "languages", None)
    for document in documents:
        if document and known and document.language not in known:
            start = document.sentences[0].text[:30] if document.sentences else ""
            cause = f"the model reads {', '.join(known)}, and the paragraph {start!r} is in {document.language}"
            raise UserError(cause, hint=f"If that is a wrong guess, give --language {known[0]}.")
        yield document


def _batches(documents: Iterable[Document | None]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    size = 0
    for document in documents:
        if document:
            batch.append(document)
            size += sum(len(sentence.text) + 20 for sentence in document.sentences)
        if batch and (document is None or size >= _BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
