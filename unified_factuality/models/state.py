"""Reads back the JSON in which a model saved itself."""

from pathlib import Path
from typing import TypeVar

import msgspec

from unified_factuality.errors import UserError

State = TypeVar("State")


def read_state(path: Path, kind: type[State]) -> State:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (msgspec.DecodeError, FileNotFoundError, UnicodeError) as error:
        raise UserError(f"the saved model is damaged: {error}", path) from error
