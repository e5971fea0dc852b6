"""Loads an encoder by Hub name, from a folder or from one of our saved models; saves a network that holds one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from logging import ERROR
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, float32, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from unified_factuality.errors import UserError
from unified_factuality.models.neural.hardware import seeded
from unified_factuality.models.neural.text_encoder import TextEncoder
from unified_factuality.models.neural.weights import HUB_FILES, cannot_load

ENCODER = "encoder"  # in a saved model: an ordinary Hugging Face folder
HEADS = "heads.safetensors"
_HINT = "Give a Hub name such as FacebookAI/roberta-base, a Hugging Face folder, or one from `uf-bench run --save`."


@contextmanager
def quietly() -> Iterator[None]:
    """transformers reports unused pretraining heads, and draws bars even into a pipe. The Hub's download bars stay."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    hook = logging.set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def is_downloaded(name: str, revision: str | None) -> bool:
    """Whether a commit's files are here already. They cannot change, so the Hub need not be asked."""
    if revision is None or not re.fullmatch("[0-9a-f]{40}", revision) or Path(name).exists():
        return False
    return all(isinstance(try_to_load_from_cache(name, file, revision=revision), str) for file in HUB_FILES)


def _keep_lower_layers(config: Any, layers: int) -> None:
    for key, value in config.to_dict().items():
        if isinstance(value, list) and len(value) == config.num_hidden_layers:  # a setting for each layer
            setattr(config, key, value[:layers])
    config.num_hidden_layers = layers


def load_encoder(name: str | Path, layers: int | None = None, revision: str | None = None) -> TextEncoder:
    """In fp32, on the CPU, with at most `layers` layers, from the bottom. Code that comes with a model is never run."""
    folder = Path(name).expanduser()
    source = str(next((path for path in (folder / ENCODER, folder) if (path / "config.json").is_file()), name))
    if not str(name).strip() or (source == str(name) and folder.exists() and not (folder / "config.json").is_file()):
        raise UserError("not an encoder: there is no config.json in it", name, hint=_HINT)
    try:
        options: dict[str, Any] = {
            "revision": revision,
            "local_files_only": is_downloaded(source, revision),
            "trust_remote_code": False,
        }
        with quietly(), seeded(0):  # a missing pooler is drawn at random
            config = AutoConfig.from_pretrained(source, **options)
            if getattr(config, "is_encoder_decoder", False):
                raise UserError(f"a {config.model_type} model has a decoder; an encoder alone is needed", name)
            if layers is not None and layers < getattr(config, "num_hidden_layers", 0):
                _keep_lower_layers(config, layers)
            tokenizer = AutoTokenizer.from_pretrained(source, **options)
            model, report = AutoModel.from_pretrained(
                source, config=config, dtype=float32, output_loading_info=True, **options
            )
    except UserError:
        raise
    except Exception as error:  # the Hub client, its HTTP library, safetensors and tokenizers share no base
        raise cannot_load(name, error, _HINT) from error
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise UserError(f"the encoder's file lacks {len(missing)} of its weights, such as {missing[0]}", name)
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError("the encoder has no tokenizer that gives character offsets (tokenizer.json)", name)
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        raise UserError("the tokenizer has more tokens than the encoder: they do not belong together", name)
    if getattr(model, "pooler", None) is not None and config.model_type != "albert":
        model.pooler = None  # never read
    return TextEncoder(model, tokenizer)


def _heads(network: nn.Module) -> dict[str, Tensor]:
    inside = tuple(f"{name}." for name, module in network.named_modules() if isinstance(module, TextEncoder))
    return {name: value for name, value in network.state_dict().items() if not name.startswith(inside)}


def save_network(network: nn.Module, encoder: TextEncoder, folder: Path) -> None:
    """Writes the encoder to `encoder/`, and the network's other weights beside it."""
    with quietly():
        encoder.model.save_pretrained(folder / ENCODER)
        encoder.tokenizer.save_pretrained(folder / ENCODER)
    save_file({name: value.cpu().contiguous().clone() for name, value in _heads(network).items()}, folder / HEADS)


def read_heads(folder: Path) -> dict[str, Tensor]:
    try:
        return load_file(folder / HEADS)
    except (SafetensorError, OSError) as error:
        raise UserError(f"cannot read the weights: {error}", folder / HEADS) from error


def load_heads(network: nn.Module, folder: Path) -> None:
    """Fills a network, built around `load_encoder(folder)`, with the other weights that `save_network` wrote."""
    weights = read_heads(folder)
    if {name: w.shape for name, w in weights.items()} != {name: w.shape for name, w in _heads(network).items()}:
        raise UserError("the weights do not fit the model's settings", folder / HEADS)
    network.load_state_dict(weights, strict=False)
