"""A training's state on disk, in safetensors. Each file is replaced whole, so a kill at any point leaves one to use."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from unified_factuality.atomic import replacing
from unified_factuality.errors import UserError


class Position(msgspec.Struct):
    """How far a training is: whole epochs, steps into the next, and each epoch's validation score."""

    epoch: int = 0
    step: int = 0
    scores: list[float] = []
    best: int = 0
    done: bool = False
    averaged: int = 0  # the steps whose weights are in the mean


class Checkpoints:
    """The files of one training. Frozen weights are left out."""

    def __init__(self, folder: Path, network: nn.Module, optimiser: Optimizer) -> None:
        self.folder, self.network, self.optimiser = folder, network, optimiser
        self.latest = folder / "latest.safetensors"

    def save(self, position: Position) -> None:
        tensors = self._weights()
        if not position.done:
            for index, state in self.optimiser.state_dict()["state"].items():
                tensors.update({f"optimiser/{index}/{name}": value for name, value in state.items()})
        self._write(self.latest, tensors, {"position": msgspec.json.encode(position).decode()})
        for path in self.folder.iterdir():  # beaten epochs, and drafts that a kill left
            if path != self.latest and (position.done or path != self._epoch(position.best)):
                path.unlink()

    def resume(self) -> Position:
        """Restores the network and the optimiser, if there is a checkpoint."""
        if not self.latest.exists():
            return Position()
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in self._load(self.latest).items():
            if key.startswith("optimiser/"):
                _, index, name = key.split("/")
                state.setdefault(int(index), {})[name] = value.clone()
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        with safe_open(self.latest, "pt") as file:
            return msgspec.json.decode(file.metadata()["position"], type=Position)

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
