"""`uf export`: a config as files for other programs."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from unified_factuality import atomic
from unified_factuality.errors import UserError
from unified_factuality.schema.records import Document, Split
from unified_factuality.sharing.licences import terms_of
from unified_factuality.store.reading import Folder, Store, chosen_splits
from unified_factuality.writers import brat, conll, documents, table

Splits = Mapping[Split, list[Document]]


def _all(splits: Splits) -> list[Document]:
    return [document for found in splits.values() for document in found]


_ONE_FILE: dict[str, Callable[[Splits], bytes]] = {
    "conll": lambda splits: "".join(map(conll.conll_text, _all(splits))).encode(),
    "jsonl": lambda splits: documents.jsonl_bytes(_all(splits)),
    "csv": table.csv_bytes,
}
FORMATS = (*_ONE_FILE, "brat")


@dataclass(frozen=True)
class Export:
    """`notes` says what the files do not hold, and what to mind when using them."""

    config: str
    format: str
    files: list[Path]
    documents: int
    mentions: int
    notes: list[str]


def export(
    config: str,
    output: str | os.PathLike[str],
    format: str | None = None,
    *,
    split: str | None = None,
    force: bool = False,
    data: Folder = None,
) -> Export:
    """Writes one file if `output` ends in the format's suffix, else a folder with a file (brat: a folder) per split.

    A file that is there with other content is an error, unless `force`. Nothing is deleted.
    """
    path, store = Path(output).expanduser(), Store(data)
    suffix = "" if path.is_dir() else path.suffix.lower().removeprefix(".")
    format = (format or suffix).lower()
    if format not in FORMATS:
        raise UserError(f"choose a format with --format: {', '.join(FORMATS)}")
    if suffix in _ONE_FILE and suffix != format:
        raise UserError(f"the name ends in .{suffix}, but the format is {format}", path)
    splits, one_file = chosen_splits(store, config, split), suffix in _ONE_FILE
    if not one_file and path.exists() and not path.is_dir():
        raise UserError(f"this is a file, and {format} would go into a folder of that name", path)
    files = {path: _ONE_FILE[format](splits)} if one_file else dict(_folder(path, format, splits))
    changed = {file: content for file, content in files.items() if not file.is_file() or file.read_bytes() != content}
    if taken := next((file for file in changed if file.exists() and not (force and file.is_file())), None):
        raise UserError("it exists, with other content", taken, hint="Nothing was written. --force replaces files.")
    rows = _all(splits)
    for file, content in changed.items():
        if format == "brat" and not file.exists():  # a sync for each of its thousands of files takes a minute
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        else:
            atomic.write_bytes(file, content)
    lost = sum(map(conll.left_out, rows)) if format == "conll" else 0
    notes = list(_notes(store, config, format, rows, lost))
    if one_file and format == "conll" and len(splits) > 1:
        notes.append(f"The file joins {', '.join(splits)} with no mark between them. Give a folder, or --split.")
    return Export(config, format, list(files), len(rows), sum(len(row.mentions) for row in rows) - lost, notes)


def _folder(folder: Path, format: str, splits: Splits) -> Iterator[tuple[Path, bytes]]:
    names = [document.native_id for document in _all(splits)]
    numbered = len(set(names)) < len(names)  # rows are counted afresh in each split, but a brat file's name is an id
    for split, rows in splits.items():
        if format == "brat":
            files = brat.brat_files(rows, prefix=f"{split}-" * numbered)
            yield from ((folder / split / name, text.encode()) for name, text in files)
            yield folder / split / "annotation.conf", brat.configuration(rows).encode()
        else:
            yield folder / f"{split}.{format}", _ONE_FILE[format]({split: rows})


def _notes(store: Store, config: str, format: str, rows: list[Document], lost: int) -> Iterator[str]:
    if caveat := store.info(config).caveat:
        yield f"This copy: {caveat}."
    if terms_of(config, store.info(config)) == "restricted":
        yield f"The text is under a restrictive licence ({store.info(config).recipe.licence.text}): do not share it."
    if format in ("conll", "brat") and any(row.label for row in rows):
        yield f"{format} has no place for document labels; jsonl keeps them."
    if format == "csv" and (bare := sum(not row.mentions for row in rows)):
        yield f"{bare:,} documents have no mention, and so no row."
    if format == "conll" and (long := sum(len(m.tokens or m.text.split()) > 1 for row in rows for m in row.mentions)):
        yield f"{long:,} mentions have several tokens; the score stands on the head, or without a parse on the first."
    if lost:
        yield f"{lost:,} mentions are left out: another mention's score stands on their token."
