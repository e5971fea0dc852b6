"""A BERT-like encoder as plain arrays, read from the Hub without torch or transformers."""

import json
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from unified_factuality.errors import UserError
from unified_factuality.models.neural.tokens import Tokeniser
from unified_factuality.progress import say

Array = NDArray[np.float32]

HUB_FILES = "config.json", "tokenizer.json", "model.safetensors"
WORDS = "embeddings.word_embeddings.weight"
_FROM_ZERO = {"bert"}
_AFTER_PADDING = {"roberta", "xlm-roberta", "camembert"}  # their positions count from the padding id plus one


def is_like_bert(config: Any) -> bool:
    absolute = getattr(config, "position_embedding_type", None) in (None, "absolute")
    return config.model_type in _FROM_ZERO | _AFTER_PADDING and absolute and not getattr(config, "is_decoder", False)


def first_position(config: Any) -> int:
    return int(config.pad_token_id + 1) if config.model_type in _AFTER_PADDING else 0


@dataclass(frozen=True)
class Weights:
    """`config` has the attributes of a `BertConfig`, and `arrays` the names of a `BertModel`'s weights."""

    config: Any
    tokeniser: Tokeniser
    arrays: dict[str, Array]


@dataclass(frozen=True)
class Pinned:
    """A Hub encoder at one commit, cut to its lowest `layers`, with the LoRA adapter in a peft folder added."""

    name: str
    revision: str
    layers: int | None = None
    adapter: Path | None = None


def download(pinned: Pinned) -> Weights:
    """Files that are here already are read without asking the Hub."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if not isinstance(try_to_load_from_cache(pinned.name, HUB_FILES[-1], revision=pinned.revision), str):
        say(f"Downloading {pinned.name} from the Hugging Face Hub, this once.")
    try:
        settings, tokenizer, model = (
            hf_hub_download(pinned.name, file, revision=pinned.revision) for file in HUB_FILES
        )
        config = SimpleNamespace(**json.loads(Path(settings).read_bytes()))
        positions = config.max_position_embeddings - first_position(config)
        tokeniser = Tokeniser(Path(tokenizer).read_text("utf-8"), positions)
        with safe_open(model, "np") as file:
            names = file.keys()
            arrays = {name.removeprefix("roberta.").removeprefix("bert."): file.get_tensor(name) for name in names}
    except Exception as error:  # the Hub client, its HTTP library, safetensors and tokenizers share no base
        raise cannot_load(pinned.name, error, "The first use downloads it, which needs a connection.") from error
    config.num_hidden_layers = pinned.layers or config.num_hidden_layers
    if pinned.adapter:
        _add_adapter(arrays, pinned.adapter)
    return Weights(config, tokeniser, arrays)


def cannot_load(name: str | Path, error: Exception, hint: str) -> UserError:
    reason = (str(error).strip().splitlines() or [type(error).__name__])[0]
    return UserError(f"cannot load the encoder: {reason}", name, hint=hint)


def _add_adapter(arrays: dict[str, Array], folder: Path) -> None:
    try:
        settings = json.loads((folder / "adapter_config.json").read_bytes())
        factors = load_file(folder / "adapter_model.safetensors")
        for name, down in factors.items():
            if ".lora_A." in name:
                up = factors[name.replace(".lora_A.", ".lora_B.")]
                target = name.removeprefix("base_model.model.").replace(".lora_A.", ".")
                arrays[target] = arrays[target] + settings["lora_alpha"] / settings["r"] * up @ down
    except (SafetensorError, OSError, KeyError, ValueError) as error:
        raise UserError(f"cannot read the adapter: {error}", folder) from error
