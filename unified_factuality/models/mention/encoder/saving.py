"""What a saved encoder's folder says about itself. It is read without torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from safetensors import SafetensorError
from safetensors.numpy import load_file

from unified_factuality.errors import UserError
from unified_factuality.models.mention.encoder.heads import Head
from unified_factuality.models.mention.encoder.scorer import Array
from unified_factuality.models.saved import read_state
from unified_factuality.schema.predictions import TaskName

FILE = "encoder.json"
ADAPTER = "adapter"  # an ordinary peft folder
_HEADS = "heads.safetensors"


class Base(msgspec.Struct, frozen=True):
    """The Hub encoder under an adapter: its lowest `layers` layers, of which the share `frozen` has no adapter."""

    name: str
    revision: str
    layers: int
    frozen: float
    rank: int

    @contextmanager
    def downloading(self) -> Iterator[None]:
        """Adds what to do next to an error about this encoder."""
        try:
            yield
        except UserError as error:
            if error.file != self.name:
                raise
            hint = "Its first use downloads it from the Hugging Face Hub. For English, --model rule-based does not."
            raise UserError(error.cause, self.name, hint=hint) from error


class State(msgspec.Struct, frozen=True, omit_defaults=True):
    """Without a `base`, the folder holds the whole encoder."""

    task: TaskName
    heads: list[Head]
    base: Base | None = None


def read(folder: Path) -> State:
    return read_state(folder / FILE, State)


def write(state: State, folder: Path) -> None:
    (folder / FILE).write_bytes(msgspec.json.format(msgspec.json.encode(state)) + b"\n")


def head_weights(folder: Path, heads: int) -> tuple[Array, Array]:
    """The weights and the bias that a `Scorer` takes."""
    try:
        saved = load_file(folder / _HEADS)
        weights, bias = saved["shared"] + saved["own"], saved["bias"]
    except (SafetensorError, OSError, KeyError, ValueError) as error:
        raise UserError(f"cannot read the weights: {error}", folder / _HEADS) from error
    if len(weights) != heads or len(bias) != heads:
        raise UserError("the weights do not fit the model's settings", folder / _HEADS)
    return weights, bias
