"""The outputs of an encoder's frozen layers, computed once and shared on disk between epochs, seeds and folds."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from unified_factuality import progress
from unified_factuality.atomic import replacing
from unified_factuality.models.neural import cache
from unified_factuality.models.neural.hardware import uses_bf16
from unified_factuality.models.neural.packed import embed, run_layers
from unified_factuality.models.neural.tokens import LONGEST, runs_of
from unified_factuality.paths import cache_folder
from unified_factuality.text.fingerprints import short_hash

Ids = tuple[int, ...]

MOST_BYTES = 2 * 2**30


def frozen_outputs(model: Any, layers: Sequence[nn.Module], sequences: Sequence[Ids]) -> dict[Ids, Tensor]:
    """Each sequence's [tokens, width] after the embeddings and `layers`, for as many as fit in `MOST_BYTES`."""
    (probe,) = _compute(model, layers, [tuple(range(8))])
    fitting = next(runs_of(map(len, sequences), MOST_BYTES // probe[0].nbytes), slice(0))
    wanted = {short_hash(repr(ids)): ids for ids in sequences[fitting]}
    folder, identity = cache_folder() / "frozen-layers", _identity([model.embeddings, *layers], probe)

    outputs: dict[str, Tensor] = {}
    for path in folder.glob(f"{identity}-*.safetensors"):
        with suppress(OSError, SafetensorError), safe_open(path, "pt") as file:  # what is lost is computed again
            if found := (wanted.keys() - outputs.keys()).intersection(file.keys()):
                outputs.update({key: file.get_tensor(key).clone() for key in found})
                cache.mark_used(path)

    if missing := [key for key in wanted if key not in outputs]:
        with progress.bar("frozen layers", len(missing)) as advance:
            for run in runs_of((len(wanted[key]) for key in missing), LONGEST):
                computed = _compute(model, layers, [wanted[key] for key in missing[run]])
                outputs.update(zip(missing[run], computed, strict=True))
                advance(len(computed))
        path = folder / f"{identity}-{short_hash(repr(missing))}.safetensors"
        with suppress(OSError, SafetensorError), replacing(path) as draft:  # a full disk only costs time
            save_file({key: outputs[key] for key in missing}, draft)
        cache.trim(folder)
    return {ids: outputs[key] for key, ids in wanted.items()}


def _compute(model: Any, layers: Sequence[nn.Module], sequences: Sequence[Ids]) -> list[Tensor]:
    """A kernel's rounding depends on its shapes. So that a sequence's neighbours cannot change its output, every pass
    is filled to the same number of rows, and each sequence attends alone.
    """
    lengths = [len(ids) for ids in sequences]
    filling = LONGEST + 1 - sum(lengths)
    hidden = functional.pad(embed(model, sequences), (0, 0, 0, filling))
    hidden = run_layers(layers, hidden, [*lengths, filling], groups=[[at] for at in range(len(lengths) + 1)])
    kept = hidden[:-filling].to("cpu", torch.bfloat16 if uses_bf16() else torch.float32)
    return [part.clone() for part in torch.split(kept, lengths)]


def _identity(modules: Sequence[nn.Module], probe: Tensor) -> str:
    """Of all that the outputs depend on. The probe's output stands for the settings, the code and the hardware."""
    digest = hashlib.sha256(f"{torch.__version__} {torch.get_num_threads()} {probe.dtype}".encode())
    for tensor in (probe, *(weight for module in modules for weight in module.parameters())):
        digest.update(tensor.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]
