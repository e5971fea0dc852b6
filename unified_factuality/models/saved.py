"""A saved model: the model's own files, and a record of what it is and what it has seen."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.models import packaged
from unified_factuality.models.protocol import Model
from unified_factuality.models.registry import MODELS, model_class
from unified_factuality.schema.predictions import TaskName

RECORD = "uf_model.json"
FORMAT_VERSION = 1
_SETTINGS_FOR_MODELS = ("encoder", "sentence_model")
State = TypeVar("State")


class Saved(msgspec.Struct, frozen=True):
    """`seen` holds hashes of the training and validation text, so that no run that starts from it tests on that.

    `seen`, `trained_on` and `train_seconds` include those of the saved models that this one began from.
    """

    model: str
    settings: dict[str, Any]
    task: TaskName
    end_to_end: bool
    trained_on: tuple[str, ...]
    seen: tuple[str, ...] = ()
    fit: str = ""
    train_seconds: float | None = None
    format_version: int = FORMAT_VERSION


def save_model(model: Model, saved: Saved, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder)
    (folder / RECORD).write_bytes(msgspec.json.encode(saved))


def read_record(folder: Path) -> Saved:
    if not (path := folder / RECORD).is_file():
        raise UserError(f"not a saved model: it has no {RECORD}", folder, hint="`uf-bench run --save DIR` writes one.")
    saved = read_state(path, Saved)
    if saved.format_version > FORMAT_VERSION:
        raise UserError("a newer release saved this model", path, hint="Upgrade unified_factuality.")
    return saved


def paths_in(model: str, settings: Mapping[str, Any]) -> dict[str, list[Path]]:
    """The files and folders that each setting names. Our models may also name a packaged model."""
    paths: dict[str, list[Path]] = {}
    for key, value in settings.items():
        texts = list(_strings_in(value))
        if model not in MODELS:
            texts += [name for text in texts for name in _names_within(text)]
        for text in dict.fromkeys(texts):
            is_packaged = model in MODELS and key in _SETTINGS_FOR_MODELS and text in packaged.NAMES
            path = str(packaged.folder_of(text)) if is_packaged else os.path.expanduser(text)  # noqa: PTH111
            # "." and "/" are more often separators. Unlike pathlib, os.path accepts any text.
            if re.search(r"\w", text) and (os.path.isfile(path) or os.path.isdir(path)):  # noqa: PTH112, PTH113
                paths.setdefault(key, []).append(Path(path))
    return paths


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(part)


def _names_within(text: str) -> Iterator[str]:
    """`--set` gives only text, so a user's model takes several files as `a.txt,b.txt`, as JSON or as `lists/*.txt`."""
    for part in map(str.strip, re.split(r"""[,;"']""", text)):
        yield part
        if "*" in part and re.search(r"[./]", part) and re.search(r"\w", part):
            yield from sorted(glob.glob(os.path.expanduser(part), recursive=True))  # noqa: PTH111, PTH207


def ancestors(model: str, settings: Mapping[str, Any]) -> list[Saved]:
    """The records of the saved models that a model with these settings starts from."""
    folders = dict.fromkeys(path for paths in paths_in(model, settings).values() for path in paths)
    return [read_record(folder) for folder in folders if (folder / RECORD).is_file()]


def train_seconds(records: Iterable[Saved]) -> float | None:
    """Their sum, or None if one was saved without its time."""
    total = 0.0
    for record in records:
        if record.train_seconds is None:
            return None
        total += record.train_seconds
    return total


def load_model(name: str | Path) -> tuple[Model, Saved]:
    """A packaged model by its name, else from a folder, else from the Hugging Face Hub."""
    is_local = packaged.folder_of(name).is_dir()
    folder = packaged.folder_of(name) if is_local else _from_hub(str(name))
    saved = read_record(folder)
    if saved.model not in MODELS and not is_local:
        raise UserError(f"the model is of the class {saved.model}; a download may not choose what is imported", name)
    if not hasattr(model_class(saved.model), "load"):
        raise UserError(f"the model {saved.model} has no method load", name)
    return model_class(saved.model).load(folder), saved


def _from_hub(name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise UserError("there is no such folder, and a model on the Hub is named OWNER/NAME", name)
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        hf_hub_download(name, RECORD)  # first, so that a stranger's large repository is not fetched for nothing
        return Path(snapshot_download(name))
    except Exception as error:  # the client's own errors and those of its HTTP library share no base
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise UserError(f"neither a folder nor a saved model on the Hub ({reason})", name) from error


def read_state(path: Path, kind: type[State]) -> State:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (msgspec.DecodeError, FileNotFoundError, UnicodeError) as error:
        raise UserError(f"the saved model is damaged: {error}", path) from error
