"""`uf validate`: every fault of a store or of a file, each with its line and field."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, ValidationError

from unified_factuality.errors import UserError
from unified_factuality.paths import PathLike, shipped
from unified_factuality.schema import checks
from unified_factuality.schema.arrow import name_classes
from unified_factuality.schema.recipes import ExportedDocument
from unified_factuality.store import manifest
from unified_factuality.store.card import files_named_by
from unified_factuality.store.manifest import digest_of
from unified_factuality.store.reading import Store, verified
from unified_factuality.textfiles import lines

SCHEMAS = ("document", "prediction", "result", "recipe")
_ANSWERS = ("score", "label", "spans")
_LONGEST_CAUSE = 240


@dataclass(frozen=True)
class Fault:
    """In a Parquet file, `line` is the row, counted from 1."""

    file: Path
    line: int | None
    field: str | None
    cause: str

    def __str__(self) -> str:
        return str(UserError(f"{self.field}: {self.cause}" if self.field else self.cause, self.file, self.line))


@dataclass
class Validation:
    """`kind` is `store` or the schema's name. `checked` counts documents, or a file's records."""

    path: Path
    kind: str
    valid: bool = True
    checked: int = 0
    faults: list[Fault] = field(default_factory=list)

    def add(self, file: Path, line: int | None, field: str | None, cause: str) -> None:
        if len(cause) > _LONGEST_CAUSE:  # jsonschema quotes the whole value
            cause = f"{cause[: _LONGEST_CAUSE // 2]} … {cause[-_LONGEST_CAUSE // 2 :]}"
        self.valid = False
        self.faults.append(Fault(file, line, field, cause))


def validate(path: PathLike | None = None, schema: str | None = None) -> Validation:
    """Checks a store (by default the usual one), JSON Lines of documents or predictions, a result or a recipe.

    Faults are returned, not raised. Without `schema`, the file's suffix and first record choose it.
    """
    place = Store(path).folder
    if schema is not None and schema not in SCHEMAS:
        raise UserError(f"unknown schema {schema!r}; expected one of {', '.join(SCHEMAS)}")
    if not place.exists():
        raise UserError("no such file or folder", place)
    if place.is_dir() and not any((place / name).exists() for name in (manifest.MANIFEST, manifest.CARD)):
        raise UserError("this folder is not a store", place, hint="Give a store, or one file.")
    found = Validation(place, "store" if place.is_dir() else schema or _kind(place))
    try:
        if place.is_dir():
            _check_store(Store(place), found)
        else:
            _check_file(place, found)
    except UserError as error:
        found.add(Path(error.file or place), error.line, None, error.cause)
    if found.valid and not found.checked:
        found.add(place, None, None, "it holds nothing to check")
    return found


def _kind(path: Path) -> str:
    if path.suffix.lower() == ".toml":
        return "recipe"
    with path.open("rb") as file:
        head = file.read(2**16)
    if re.search(rb'"(native_id|sentences|mentions)"\s*:\s*["\[]', head):
        return "document"
    return "result" if re.search(rb'"metrics"\s*:', head) else "prediction"


def _records(path: Path, found: Validation) -> Iterator[tuple[int | None, Any]]:
    texts: Any = ((line, text) for line, text in lines(path) if text.strip())
    if found.kind in ("result", "recipe"):
        texts = [(None, "".join(text for _, text in lines(path)))]
    for line, text in texts:
        found.checked += 1
        try:
            yield line, tomllib.loads(text) if found.kind == "recipe" else msgspec.json.decode(text)
        except (tomllib.TOMLDecodeError, msgspec.DecodeError, RecursionError) as error:
            found.add(path, line, None, f"it cannot be parsed: {error}")


def _is_json_lines(path: Path) -> bool:
    """By its first lines, so that a file of another kind is one fault, and not one for each of its lines."""
    first = list(islice((text.strip() for _, text in lines(path) if text.strip()), 20))
    if not first or first[0].startswith("["):
        return not first
    return any(text.startswith("{") and text.endswith("}") for text in first)


def _check_file(path: Path, found: Validation) -> None:
    if found.kind in ("document", "prediction") and not _is_json_lines(path):
        cause = "it is not JSON Lines. `uf-convert --name` checks a table of events, `uf-bench score` of predictions"
        raise UserError(cause, path)
    first_lines: dict[str, int | None] = {}
    for line, record in _records(path, found):
        for name, cause in _document_faults(record) if found.kind == "document" else _schema_faults(found.kind, record):
            found.add(path, line, name, cause)
        if found.kind == "prediction" and isinstance(record, dict) and all(record.get(key) is None for key in _ANSWERS):
            found.add(path, line, "score", "the prediction has no score, label or spans")
        name = record.get("id") if isinstance(record, dict) else None
        if isinstance(name, str) and first_lines.setdefault(name, line) != line:
            found.add(path, line, "id", f"{name!r} is also on line {first_lines[name]}")


def _document_faults(record: Any) -> list[tuple[str | None, str]]:
    with suppress(AttributeError, LookupError, TypeError):  # the checks below say what is wrong with it
        name_classes(record)  # `Dataset.to_json` writes their numbers, and `uf-convert` reads them
    try:
        # The schema is made from this type, which takes a hundredth of jsonschema's time but stops at the first fault.
        document = msgspec.convert(record, ExportedDocument)
    except msgspec.ValidationError as error:
        cause, _, name = str(error).partition(" - at `$.")
        return list(_schema_faults("document", record)) or [(name.rstrip("`") or None, cause)]
    return [(fault.place, fault.cause) for fault in checks.faults(document)]


@cache
def _validator(kind: str) -> Draft202012Validator:
    return Draft202012Validator(json.loads(shipped(f"schemas/{kind}.schema.json").read_bytes()))


def _schema_faults(kind: str, record: Any) -> Iterator[tuple[str | None, str]]:
    for error in _validator(kind).iter_errors(record):
        yield from _explained(error)


def _explained(error: ValidationError) -> Iterator[tuple[str | None, str]]:
    # Of "this or null", the user needs to hear why it is not this.
    branches = [inner for inner in error.context or () if inner.validator_value != "null"]
    if branches and len({inner.relative_schema_path[0] for inner in branches}) == 1:
        for inner in branches:
            yield from _explained(inner)
        return
    path = error.json_path
    if error.validator == "required":
        path += "." + error.message.split("'")[1]
    elif (
        error.validator == "additionalProperties"
        and isinstance(error.schema, dict)
        and isinstance(error.instance, dict)
    ):
        path += "." + next(name for name in error.instance if name not in error.schema.get("properties", ()))
    yield path.lstrip("$.") or None, "; ".join(inner.message for inner in branches) or error.message


def _check_store(store: Store, found: Validation) -> None:
    files = {shard.path for stored in store.configs.values() for shard in stored.shards.values()}
    card, listing = store.folder / manifest.CARD, store.folder / manifest.MANIFEST
    named = files_named_by(store.card_text() or "")
    if not card.exists():
        found.add(card, None, None, "the card is missing, so `datasets` cannot load the store")
    elif named != files:
        found.add(card, None, "configs", f"the card and the manifest disagree on {', '.join(sorted(named ^ files))}")
    for config, stored in store.configs.items():
        if stored.digest != digest_of(stored.shards):
            found.add(listing, None, f"configs.{config}.digest", "it is not the digest of the config's files")
        counts, ids, faults_before = Counter[str](), set[str](), len(found.faults)
        for split, shard in stored.shards.items():
            path = store.folder / shard.path
            try:
                for row, document in enumerate(verified(store, config, split), 1):
                    for fault in checks.faults(document):
                        found.add(path, row, fault.place, fault.cause)
                    if document.id in ids:
                        found.add(path, row, "id", f"{document.id!r} occurs twice")
                    ids.add(document.id)
                    counts.update(documents=1, sentences=len(document.sentences), mentions=len(document.mentions))
            except UserError as error:
                found.add(path, None, None, error.cause)
        found.checked += counts["documents"]
        for name, count in counts.items():
            if len(found.faults) == faults_before and stored.counts.get(name) != count:
                found.add(listing, None, f"configs.{config}.counts.{name}", f"the files hold {count:,}")
