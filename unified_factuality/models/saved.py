"""A saved model: the model's own files, and a record of what it is and what it has seen."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.models.protocol import Model
from unified_factuality.models.registry import MODELS, model_class
from unified_factuality.schema.predictions import TaskName

RECORD = "uf_model.json"
FORMAT_VERSION = 1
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


def records_in(values: Iterable[object]) -> list[Saved]:
    """The records of the saved models that some settings name."""
    folders = (Path(value) for value in values if isinstance(value, str) and 0 < len(value) < 255)
    return [read_record(folder) for folder in folders if (folder / RECORD).is_file()]


def load_model(name: str | Path) -> tuple[Model, Saved]:
    """From a folder, else from the Hugging Face Hub."""
    folder = Path(name) if Path(name).is_dir() else _from_hub(str(name))
    saved = read_record(folder)
    if saved.model not in MODELS and folder != Path(name):
        raise UserError(f"the model is of the class {saved.model}; a download may not choose what is imported", name)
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
