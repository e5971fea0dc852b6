"""Low-rank adapters (LoRA) on the upper layers of an encoder, through peft."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from huggingface_hub import try_to_load_from_cache
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from peft.tuners.lora import LoraLayer
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from unified_factuality.errors import UserError
from unified_factuality.models.mention.encoder.saving import ADAPTER
from unified_factuality.models.neural.text_encoder import TextEncoder

_WEIGHTS = "adapter_model.safetensors"


def revision_of(name: str) -> str | None:
    """The commit that a Hub encoder was just loaded from; None for a folder."""
    if Path(name).expanduser().exists():
        return None
    config = try_to_load_from_cache(name, "config.json")
    return Path(config).parent.name if isinstance(config, str) else None


class Adapter:
    """Put, in place, on each linear map of the layers that are not frozen. It is then all that the encoder trains."""

    def __init__(self, encoder: TextEncoder, rank: int, revision: str | None) -> None:
        upper = {module for layer in encoder.layers for module in layer.modules()}
        targets = [
            name
            for name, module in encoder.model.named_modules()
            if module in upper and isinstance(module, nn.Linear) and module.weight.requires_grad
        ]
        if not targets:
            raise UserError("this encoder has no linear maps for an adapter", hint="Leave out the setting rank.")
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets)
        self._model = get_peft_model(encoder.model, config, revision=revision)

    def save(self, folder: Path) -> None:
        self._model.peft_config["default"].save_pretrained(str(folder / ADAPTER))
        weights = get_peft_model_state_dict(self._model, save_embedding_layers=False)
        save_file({name: value.cpu() for name, value in weights.items()}, folder / ADAPTER / _WEIGHTS)

    def load(self, folder: Path) -> None:
        """Reads the weights alone: peft's own file of settings could name a module to import."""
        path = folder / ADAPTER / _WEIGHTS
        try:
            weights = load_file(path)
        except (SafetensorError, OSError) as error:
            raise UserError(f"cannot read the weights: {error}", path) from error
        wanted = get_peft_model_state_dict(self._model, save_embedding_layers=False)
        if {name: w.shape for name, w in weights.items()} != {name: w.shape for name, w in wanted.items()}:
            raise UserError("the weights do not fit the model's settings", path)
        set_peft_model_state_dict(self._model, weights)

    def merge(self) -> None:
        """Adds it into the encoder's own weights, which leaves a plain encoder."""
        self._model.merge_and_unload()

    @contextmanager
    def training_in(self, dtype: torch.dtype) -> Iterator[None]:
        """Casts the fixed matrices under the adapter once, where autocast would do so at every step."""
        fixed = [m.get_base_layer().weight for m in self._model.modules() if isinstance(m, LoraLayer)]
        exact = [weight.data for weight in fixed]
        try:
            for weight in fixed:
                weight.data = weight.data.to(dtype)
            with disable_input_dtype_casting(self._model):
                yield
        finally:
            for weight, data in zip(fixed, exact, strict=True):
                weight.data = data.to(weight.device)
