"""Decides which corpus each file belongs to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from unified_factuality.errors import UserError
from unified_factuality.readers import brat, documents
from unified_factuality.readers.files import File, words
from unified_factuality.readers.formats import NAME_THEIR_CORPUS, READERS
from unified_factuality.schema.recipes import CorpusRecipe, known_configs, own_recipe, recipes

_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|changelog|recipe)\b", re.IGNORECASE)
_PAPERWORK_SUFFIXES = ("", ".txt", ".md", ".rst", ".html", ".pdf", ".toml")
_CONLLU_ROW = re.compile(rb"(?:\s|#[^\r\n]*+)*+1(?:-\d+)?(?:\t[^\t\r\n]+){9}[\r\n]")


@dataclass
class Batch:
    """Files of one corpus, for one reader."""

    recipe: CorpusRecipe
    reader: str
    files: list[File] = field(default_factory=list)


def recipes_called(name: str) -> list[CorpusRecipe]:
    """By the name of a corpus, a converter or a config."""
    key = name.lower().replace("-", "_")
    found = [recipe for folder, recipe in recipes().items() if key in (folder, recipe.corpus, *recipe.configs)]
    if not found:
        hint = f"Choose from {', '.join(recipes())}. For a corpus of your own, use --name or --recipe."
        raise UserError(f"no corpus is called {name!r}", hint=hint)
    return found


def recognise(inputs: dict[Path, list[File]], named: Sequence[CorpusRecipe]) -> tuple[list[Batch], list[File]]:
    """The batches to read, and the files that are passed over.

    `named` holds the recipes that the user chose; without any, all of ours are candidates.
    """
    batches: dict[tuple[str, str], Batch] = {}
    seen: set[tuple[str, ...]] = set()
    passed_over: list[File] = []
    for path, files in inputs.items():
        files = [file for file in files if file.path == path or not _is_paperwork(file)]
        formats = {file: _format(file, named) for file in files if not _foreign_format(file)}
        claims = {file: (r, name) for file, name in formats.items() if name and (r := _recipe(file, name, named))}
        _claim_strays(formats, claims, named)
        if not claims:
            raise _unrecognised(path, files, formats, named)
        companions = _companions(claims)
        claims = {file: claim for file, claim in claims.items() if file.path not in companions}
        passed_over += [file for file in files if file not in claims and file.path not in companions]
        for file, (recipe, reader) in claims.items():
            config = next(iter(recipe.configs))
            # The same file can come twice: given twice, or as a release beside its own archive.
            if (identity := (config, file.sha256, file.path.name, *_place(file, reader))) not in seen:
                seen.add(identity)
                batches.setdefault((config, reader), Batch(recipe, reader)).files.append(file)
    for batch in batches.values():
        batch.files.sort(key=lambda file: (file.path.name, file.folders))
    read = {file.path for batch in batches.values() for file in batch.files}
    return list(batches.values()), [file for file in dict.fromkeys(passed_over) if file.path not in read]


def _is_paperwork(file: File) -> bool:
    return bool(_PAPERWORK.match(file.path.name)) and file.suffix in _PAPERWORK_SUFFIXES


def _foreign_format(file: File) -> UserError | None:
    """The refusal of a file in a well-known format that could be mistaken for one of ours."""
    head = file.head
    if _CONLLU_ROW.match(head) and (file.suffix == ".conllu" or head.lstrip().startswith(b"#")):
        cause = "this is CoNLL-U, which has words and parses but no events and no factuality values"
        hint = "Give a table with text, trigger and score, or label its text with `uf annotate`."
        return UserError(cause, file.path, hint=hint)
    if (b'"from_name"' in head and b'"result"' in head) or (b"lead_time" in head and b'"labels"' in head):
        cause = "this is a Label Studio export, which nests a task's spans and labels in one item"
        hint = "Give a table with a row for each span: text, start, end, label and annotator."
        return UserError(cause, file.path, hint=hint)
    if head.lstrip().startswith(b"[") and documents.has_our_fields(head) and b'"sentences"' in head:
        cause = "these are documents in our own schema, but in one JSON array"
        return UserError(cause, file.path, hint="Save one on each line, as `Dataset.to_json` does by default.")
    if head.startswith(b"PAR1") and file.suffix == ".parquet":
        return UserError("Parquet files are not converted", file.path, hint="Save it as JSON Lines or CSV.")
    return None


def _companions(claims: dict[File, tuple[CorpusRecipe, str]]) -> set[Path]:
    """The files that a reader opens by itself, beside those that it is given."""
    return {path for file, (_, reader) in claims.items() if reader == "brat" for path in brat.companions(file)}


def _place(file: File, reader: str) -> tuple[str, ...]:
    """What else makes a file another one: these formats take meaning from the folder."""
    if reader == "factbank":
        return (str(file.path.parent),)
    return file.folders[:1] if reader in ("brat", "table") else ()


def _format(file: File, named: Sequence[CorpusRecipe]) -> str | None:
    asked = [name for name in READERS if not named or name == "documents" or any(r.format == name for r in named)]
    return next((name for name in asked if READERS[name].recognises(file)), None)


def _recipe(file: File, reader: str, named: Sequence[CorpusRecipe]) -> CorpusRecipe | None:
    if reader == "documents":
        return _exported_from(file, named)
    candidates = [recipe for recipe in named or recipes().values() if recipe.format == reader]
    for recipe in candidates:
        sources = (source for config in recipe.configs.values() for source in config.sources)
        if reader not in NAME_THEIR_CORPUS and any(f"sha256:{file.sha256}" in s.files.values() for s in sources):
            return recipe
    for folder in file.folders[:2]:
        name = "_".join(words(re.sub(r"\.(zip|tgz|tar(\.\w+)?)$", "", folder)))
        if found := [recipe for recipe in candidates if name in (*recipe.folders, *recipe.configs)]:
            return found[0]
    return candidates[0] if named or reader in NAME_THEIR_CORPUS else None


def _exported_from(file: File, named: Sequence[CorpusRecipe]) -> CorpusRecipe:
    first = documents.first_document(file)
    if recipe := next((r for r in named if first.config in r.configs), None):
        return recipe
    if named:
        cause = f"these are documents of {first.config} in our own schema, and they keep their name"
        raise UserError(cause, file.path, hint="Convert them without --name, --corpus or --recipe.")
    if first.config in known_configs():
        return known_configs()[first.config]
    return own_recipe(first.config, first.language, corpus=first.corpus)


def _claim_strays(
    formats: dict[File, str | None], claims: dict[File, tuple[CorpusRecipe, str]], named: Sequence[CorpusRecipe]
) -> None:
    """A file too damaged to recognise goes to the reader of its neighbours, to be refused and not silently lost."""
    neighbours = {
        (f.path.parent, f.suffix): claim for f, claim in claims.items() if f.suffix in READERS[claim[1]].SUFFIXES
    }
    by_suffix = {suffix: (recipe, recipe.format) for recipe in named for suffix in READERS[recipe.format].SUFFIXES}
    fallback = {} if claims else by_suffix
    for file, name in formats.items():
        claim = neighbours.get((file.path.parent, file.suffix)) or fallback.get(file.suffix)
        if named and len(formats) == 1:  # the user pointed at this file, whatever its ending
            claim = claim or (named[-1], named[-1].format)
        if claim and file not in claims and name in (None, "table"):
            claims[file] = claim


def _unrecognised(
    path: Path, files: list[File], formats: dict[File, str | None], named: Sequence[CorpusRecipe]
) -> UserError:
    if not files:
        return UserError("there is nothing to convert in it", path)
    if refusal := next(filter(None, map(_foreign_format, files)), None):
        return refusal
    if named:
        kinds = " or ".join(dict.fromkeys(recipe.format for recipe in reversed(named)))
        held = ", ".join(file.path.name for file in files[:5])
        return UserError(f"found no {kinds} files, which {named[0].corpus} comes as, among {held}", path)
    file, reader = next(((file, name) for file, name in formats.items() if name), (files[0], None))
    if corpora := [name for name, recipe in recipes().items() if recipe.format == reader]:
        hint = f"Pass --corpus with one of {', '.join(corpora)}; for a corpus of your own, --name or --recipe."
        return UserError(f"the format ({reader}) does not say which corpus this is", file.path, hint=hint)
    hint = "If it is a corpus that `uf list` shows, pass --corpus NAME. For a table of your own, pass --name NAME."
    return UserError("cannot recognise a corpus here", path, hint=hint)
