"""`uf view`: one self-contained page of a config's documents."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from unified_factuality import atomic
from unified_factuality.errors import UserError
from unified_factuality.inspection import rendering
from unified_factuality.inspection.entries import Entry, entry
from unified_factuality.inspection.judging import answers
from unified_factuality.schema.predictions import Prediction, Task
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import SPLITS
from unified_factuality.store.manifest import Stored
from unified_factuality.store.reading import Folder, Store, chosen_splits


@dataclass(frozen=True)
class Page:
    path: Path
    documents: int
    mentions: int


def view(
    config: str,
    output: str | os.PathLike[str] | None = None,
    *,
    predictions: str | os.PathLike[str] | None = None,
    split: str | None = None,
    force: bool = False,
    data: Folder = None,
) -> Page:
    """Writes the page to `output`, by default CONFIG.html. It replaces an earlier page, other files only with `force`.

    With `predictions`, the page holds the documents that the file answers, the largest errors first.
    """
    store = Store(data)
    stored, splits = store.info(config), chosen_splits(store, config, split)
    path = Path(output or ".").expanduser()
    path = path / f"{config}.html" if path.is_dir() else path
    if path.exists() and not force and not rendering.is_page(path):
        raise UserError("it exists, and is no page of `uf view`", path, hint="Choose another with -o, or pass --force.")
    task: Task = "mention"
    by_id: dict[str, Prediction] = {}
    if predictions is not None:
        everything = store.documents(config) if split else [d for found in splits.values() for d in found]
        task, by_id = answers(Path(predictions).expanduser(), everything, splits.get("test") or [*splits.values()][-1])
    entries = [entry(document, name, task, by_id) for name, found in splits.items() for document in found]
    notes = list(_about(config, stored))
    if predictions is not None:
        if not (entries := [found for found in entries if found.verdict]):
            raise UserError(f"it answers nothing in the {split} split", predictions)
        entries.sort(key=lambda found: (found.error, found.wrong), reverse=True)
        notes.append(
            f"Predictions from {Path(predictions).name} ({task} task), the largest errors first. "
            + "They follow the gold value, and are boxed where wrong: in another class." * (task != "detection")
        )
    classes = stored.recipe.labels.classes
    page = rendering.render(config, notes, _filters(entries, classes), entries, classes, predictions is not None)
    atomic.write_bytes(path, page)
    return Page(path, len(entries), sum(mark.band is not None for found in entries for mark in found.mentions))


def _about(config: str, stored: Stored) -> Iterator[str]:
    recipe = known_configs().get(config, stored.recipe)
    yield f"{recipe.title or config}. {recipe.credit}"
    if stored.caveat:
        yield f"This copy: {stored.caveat}."
    if not recipe.labels.classes:
        yield recipe.note
    if recipe.licence.terms == "restricted":
        yield f"The text is under a restrictive licence ({recipe.licence.text}): do not share this page."


def _filters(entries: list[Entry], classes: bool) -> list[rendering.Filter]:
    names = rendering.band_names(classes).items()
    of_mentions, of_documents = {m.band for found in entries for m in found.mentions}, {e.band for e in entries}
    splits = {found.split for found in entries}
    return [
        ("split", "Split", [(split, split) for split in SPLITS if split in splits]),
        ("class", "Mention class" if classes else "Score", [pair for pair in names if pair[0] in of_mentions]),
        ("document-class", "Document class", [pair for pair in names if pair[0] in of_documents]),
    ]
