"""`uf export`: a config as files for other programs, written a document at a time."""

import filecmp
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike
from unified_factuality.schema.records import Document, Split
from unified_factuality.sharing.licences import terms_of
from unified_factuality.store.reading import Folder, Store, chosen_splits
from unified_factuality.writers import brat, conll, table
from unified_factuality.writers.documents import jsonl_bytes, origin_of

_ONE_FILE = ("conll", "jsonl", "csv")
FORMATS = (*_ONE_FILE, "brat")
_NO_PLACE_FOR = {
    "document labels": ("conll", "brat"),
    "judgements": ("conll", "brat"),
    "evidence": ("conll", "brat", "csv"),
}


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
    output: PathLike,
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
    format, one_file = (format or suffix).lower(), suffix in _ONE_FILE
    if format not in FORMATS:
        raise UserError(f"choose a format with --format: {', '.join(FORMATS)}")
    if one_file and suffix != format:
        raise UserError(f"the name ends in .{suffix}, but the format is {format}", path)
    if not one_file and path.exists() and not path.is_dir():
        raise UserError(f"this is a file, and {format} would go into a folder of that name", path)

    splits = chosen_splits(store, config, split)
    writer = _Writer(store, config, format)
    files = _write([(path, writer.file(splits))] if one_file else writer.folder(path, splits), path, force)
    notes = list(writer.notes())
    if one_file and format == "conll" and len(splits) > 1:
        notes.append(f"The file joins {', '.join(splits)} with no mark between them. Give a folder, or --split.")
    counts = writer.counts
    return Export(config, format, files, counts["documents"], counts["mentions"] - counts["left out"], notes)


def _write(contents: Iterable[tuple[Path, Iterable[bytes]]], output: Path, force: bool) -> list[Path]:
    """Drafts all files on the output's disk, and moves them into place once none is in the way."""
    existing = next(folder for folder in (output, *output.absolute().parents) if folder.is_dir())
    with tempfile.TemporaryDirectory(prefix=".uf-export-", dir=existing) as scratch:
        drafts: dict[Path, Path] = {}
        for path, pieces in contents:
            drafts[path] = Path(scratch, str(len(drafts)))
            with drafts[path].open("wb") as file:
                file.writelines(pieces)
        changed = [path for path in drafts if not (path.is_file() and filecmp.cmp(path, drafts[path], shallow=False))]
        for path in changed:
            if path.exists() and not (force and path.is_file()):
                hint = "Nothing was written. --force replaces files."
                raise UserError("it exists, with other content", path, hint=hint)
        for path in changed:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(drafts[path], path)
    return list(drafts)


class _Writer:
    """A config in one format. It counts the documents as they pass, for its notes."""

    def __init__(self, store: Store, config: str, format: str) -> None:
        self.store, self.config, self.format = store, config, format
        self.stored = store.info(config)
        self.terms = terms_of(config, self.stored)
        self.counts: Counter[str] = Counter()

    def file(self, splits: Sequence[Split]) -> Iterable[bytes]:
        rows = ((split, document) for split in splits for document in self._documents(split))
        if self.format == "csv":
            return table.csv_pieces(rows, self.terms, self.stored.sample)
        if self.format == "conll":
            return (conll.conll_text(document).encode() for _, document in rows)
        origin = origin_of(self.config, self.stored.recipe.licence, self.stored.sample)
        return (jsonl_bytes([document], origin) for _, document in rows)

    def folder(self, folder: Path, splits: Sequence[Split]) -> Iterator[tuple[Path, Iterable[bytes]]]:
        if self.format != "brat":
            yield from ((folder / f"{split}.{self.format}", self.file([split])) for split in splits)
            return
        # Some corpora count their rows afresh in each split, but a brat file's name is an id.
        ids = [document.native_id for split in splits for document in self.store.stream(self.config, split)]
        for split in splits:
            prefix = f"{split}-" if len(set(ids)) < len(ids) else ""
            for name, text in brat.brat_folder(self._documents(split), prefix):
                yield folder / split / name, [text.encode()]

    def _documents(self, split: Split) -> Iterator[Document]:
        for document in self.store.stream(self.config, split):
            mentions = document.mentions
            self.counts.update(documents=1, mentions=len(mentions))
            self.counts["judgements"] += sum(len(mention.judgements) for mention in mentions)
            self.counts["evidence"] += len(document.evidence) + sum(len(mention.evidence) for mention in mentions)
            if document.label:
                self.counts["document labels"] += 1
            if not mentions:
                self.counts["without a mention"] += 1
            if self.format == "conll":
                self.counts["left out"] += conll.left_out(document)
                self.counts["several tokens"] += sum(len(m.tokens or m.text.split()) > 1 for m in mentions)
            yield document

    def notes(self) -> Iterator[str]:
        if self.stored.caveat:
            yield f"This copy: {self.stored.caveat}."
        if self.terms == "restricted":
            yield f"The text is under a restrictive licence ({self.stored.recipe.licence.text}): do not share it."
        if lost := [what for what, formats in _NO_PLACE_FOR.items() if self.format in formats and self.counts[what]]:
            yield f"{self.format} has no place for {' or '.join(lost)}; jsonl keeps everything."
        if self.format == "csv" and (count := self.counts["without a mention"]):
            yield f"{count:,} documents have no mention, and so no row."
        if count := self.counts["several tokens"]:
            yield f"{count:,} mentions have several tokens; the score is on the head, or without a parse on the first."
        if count := self.counts["left out"]:
            yield f"{count:,} mentions are left out: another mention's score stands on their token."
