"""A training's state on disk, in safetensors. Each file is replaced whole, so a kill at any point leaves one to use."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from unified_factuality.atomic import replacing
from unified_factuality.errors import UserError

_ADAM = "adam/"


class Position(msgspec.Struct):
    """How far a training is: whole epochs, steps into the next, and each epoch's validation score."""

    epoch: int = 0
    step: int = 0
    scores: list[float] = []
    best: int = 0
    done: bool = False


class Checkpoints:
    """The files of one training. Frozen weights are left out."""

    def __init__(self, folder: Path, network: nn.Module) -> None:
        self.folder, self.network = folder, network
        self.latest = folder / "latest.safetensors"

    def save(self, position: Position, adam: Mapping[str, Tensor]) -> None:
        tensors = self._weights() | {_ADAM + key: value for key, value in adam.items()}
        self._write(self.latest, tensors, {"position": msgspec.json.encode(position).decode()})
        for path in self.folder.iterdir():  # beaten epochs, and drafts that a kill left
            if path != self.latest and (position.done or path != self._epoch(position.best)):
                path.unlink()

    def resume(self) -> tuple[Position, dict[str, Tensor]]:
        """Restores the network. Returns the position and the optimiser's state, both blank without a checkpoint."""
        if not self.latest.exists():
            return Position(), {}
        tensors = self._load(self.latest)
        with safe_open(self.latest, "pt") as file:
            position = msgspec.json.decode(file.metadata()["position"], type=Position)
        return position, {key.removeprefix(_ADAM): t.clone() for key, t in tensors.items() if key.startswith(_ADAM)}

    def keep(self, epoch: int) -> None:
        self._write(self._epoch(epoch), self._weights(), {})

    def go_back_to(self, epoch: int) -> None:
        self._load(self._epoch(epoch))

    def _epoch(self, epoch: int) -> Path:
        return self.folder / f"epoch-{epoch}.safetensors"

    def _weights(self) -> dict[str, Tensor]:
        trained = {name: p.detach() for name, p in self.network.named_parameters() if p.requires_grad}
        return trained | {name: buffer.clone() for name, buffer in self.network.named_buffers()}

    def _load(self, path: Path) -> dict[str, Tensor]:
        try:
            tensors = load_file(path)
        except (SafetensorError, OSError) as error:
            hint = f"Delete {self.folder} to train from the start."
            raise UserError(f"the checkpoint is damaged: {error}", path, hint=hint) from error
        self.network.load_state_dict(tensors, strict=False)
        return tensors

    @staticmethod
    def _write(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str]) -> None:
        with replacing(path) as draft:
            try:
                save_file({key: value.cpu().contiguous() for key, value in tensors.items()}, draft, metadata or None)
            except SafetensorError as error:  # its name for a full disk
                raise UserError(f"cannot write the checkpoint: {error}", path) from error
