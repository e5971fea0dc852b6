"""`uf view`: one page of a config's documents. It loads nothing, and only its own script and style may run."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import msgspec

from unified_factuality import atomic
from unified_factuality.bench.prediction_files import matched, read_predictions
from unified_factuality.errors import UserError
from unified_factuality.inspection.page_data import PageDocument, page_document
from unified_factuality.paths import PathLike
from unified_factuality.readers import conll
from unified_factuality.readers.files import File
from unified_factuality.schema.labels import LABEL_SCORES, MEANINGS
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import SPLITS, Document
from unified_factuality.store.manifest import Stored
from unified_factuality.store.reading import Folder, Store, chosen_splits
from unified_factuality.tasks import TASKS
from unified_factuality.tasks.task import Task

_SIGNATURE = b'<meta name="generator" content="uf view">'
_TEMPLATES = Path(__file__).parent / "page"
# A corpus without classes has the same five bands of scores, but they do not mean what the classes do.
_BANDS = {"CT-": "−2.5 or less", "PS-": "−2.5 to −0.5", "Uu": "near 0", "PS+": "+0.5 to +2.5", "CT+": "+2.5 or more"}


@dataclass(frozen=True)
class Page:
    path: Path
    documents: int
    mentions: int


def view(
    config: str,
    output: PathLike | None = None,
    *,
    predictions: PathLike | None = None,
    fields: Mapping[str, str] | None = None,
    split: str | None = None,
    force: bool = False,
    data: Folder = None,
) -> Page:
    """Writes the page to `output`, by default CONFIG.html. It replaces an earlier page, other files only with `force`.

    With `predictions`, the page holds the documents that the file answers, the largest errors first. `fields` names
    the file's columns, as in `score`.
    """
    store = Store(data)
    stored, splits = store.info(config), chosen_splits(store, config, split)
    path = Path(output or ".").expanduser()
    if path.is_dir():
        path /= f"{config}.html"
    if path.exists() and not force and not _is_page(path):
        raise UserError("it exists, and is no page of `uf view`", path, hint="Choose another with -o, or pass --force.")

    task, answers = TASKS["mention"], dict[str, Prediction]()
    notes = list(_about(config, stored))
    if predictions is not None:
        file = Path(predictions).expanduser()
        everything = store.documents(config)
        # A CoNLL file has no ids, and follows the last split.
        gold = list(store.stream(config, splits[-1])) if conll.recognises(File(file, file)) else everything
        task, answers = _answers(read_predictions(file, gold, fields), everything, file)
        notes.append(f"Predictions from {file.name} ({task.name} task), the largest errors first.")
    documents = [
        page_document(document, name, task, answers)
        for name in splits
        for document in store.stream(config, name)
        if predictions is None or any(item in answers for item in task.ids(document))
    ]
    if not documents:
        raise UserError(f"it answers nothing in the {split} split", predictions)
    atomic.write_bytes(path, _html(config, notes, documents, stored.recipe.labels.classes, bool(answers)).encode())
    return Page(path, len(documents), sum(m.band is not None for document in documents for m in document.mentions))


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURE in file.read(1024)


def _about(config: str, stored: Stored) -> Iterator[str]:
    recipe = known_configs().get(config, stored.recipe)
    yield f"{recipe.title or config}. {recipe.credit}"
    if stored.caveat:
        yield f"This copy: {stored.caveat}."
    if not recipe.labels.classes:
        yield recipe.note
    if recipe.licence.terms == "restricted":
        yield f"The text is under a restrictive licence ({recipe.licence.text}): do not share this page."


def _answers(
    predictions: Sequence[Prediction], documents: Sequence[Document], path: Path
) -> tuple[Task, dict[str, Prediction]]:
    """The task that the first row answers, and the rows by id. Unlike in scoring, some items may go unanswered."""
    first, named = predictions[0], {prediction.id for prediction in predictions}
    unit = "document" if any(document.id == first.id for document in documents) else "mention"
    candidates = [task for task in TASKS.values() if task.unit == unit]
    task = next((task for task in candidates if task.accepts(first)), candidates[0])
    known = {item for document in documents for item in task.ids(document)}
    if unknown := next((prediction.id for prediction in predictions if prediction.id not in known), None):
        raise UserError(f"{unknown!r} is not among the {task.name} ids of {documents[0].config}", path)
    answered = [task.narrowed(document, named) for document in documents if named.intersection(task.ids(document))]
    answers = matched(predictions, answered, task.name, path)
    for document in answered:
        if document.id in answers and not _fits(answers[document.id], document):
            raise UserError(f"a weight or a span of {document.id} lies outside its text", path)
    return task, answers


def _fits(prediction: Prediction, document: Document) -> bool:
    lengths = [len(sentence.text) for sentence in document.sentences]
    return all(weight.sentence < len(lengths) for weight in prediction.weights or ()) and all(
        span.sentence < len(lengths) and span.start < span.end <= lengths[span.sentence]
        for span in prediction.spans or ()
    )


def _html(title: str, notes: list[str], documents: list[PageDocument], has_classes: bool, predicted: bool) -> str:
    names = {band: f"{band} {MEANINGS[band]}" if has_classes else scores for band, scores in _BANDS.items()}
    mention_bands = {mention.band for document in documents for mention in document.mentions}
    document_bands, splits = {document.band for document in documents}, {document.split for document in documents}
    filters = {  # by the element's id: its label, and its options' texts by their values
        "split": ("Split", {split: split for split in SPLITS if split in splits}),
        "class": ("Mention class" if has_classes else "Score", {b: names[b] for b in names if b in mention_bands}),
        "document-class": ("Document class", {band: names[band] for band in names if band in document_bands}),
    }
    content = {"documents": documents, "bands": names, "meanings": MEANINGS, "scores": LABEL_SCORES}
    # Without a "<", nothing in the JSON can end its element.
    corpus = msgspec.json.encode(content).decode().replace("<", r"\u003c")
    page, script, style = ((_TEMPLATES / f"page.{suffix}").read_text("utf-8") for suffix in ("html", "js", "css"))
    template = jinja2.Template(page, autoescape=True, undefined=jinja2.StrictUndefined)
    own = {"script": script, "script_hash": _hash(script), "style": style, "style_hash": _hash(style)}
    text: str = template.render(title=title, notes=notes, filters=filters, corpus=corpus, predicted=predicted, **own)
    return text


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
