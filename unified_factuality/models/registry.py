"""Finds a model's class by name, importing it only when asked."""

import importlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.models.protocol import Model
from unified_factuality.textfiles import number

MODELS = {
    "all-factual": "constant:AllFactual",
    "uw-features": "mention.svr.uw_features:UWFeatures",
    "rule-based": "mention.rules.model:RuleBased",
    "supervised": "mention.svr.supervised:Supervised",
    "amr": "mention.svr.amr:Amr",
    "encoder": "mention.encoder.model:Encoder",
    "llm": "llm.model:LanguageModel",
    "majority": "constant:Majority",
    "mention-vote": "document.vote:MentionVote",
    "doc-encoder": "document.doc_encoder:DocEncoder",
    "sdin": "document.sdin.model:Sdin",
}


@contextmanager
def importing_from_here() -> Iterator[None]:
    """Lets the block import a user's modules from the working folder, where a console script does not look."""
    here = str(Path.cwd())
    sys.path.append(here)
    try:
        yield
    finally:
        with suppress(ValueError):  # the block may have removed it
            del sys.path[-1 - sys.path[::-1].index(here)]


def model_class(name: str) -> type[Model]:
    """One of ours by its name, or a user's as `module:Class`."""
    if name not in MODELS and ":" not in name:
        raise UserError(f"no model is called {name!r}", hint=f"Choose from {', '.join(MODELS)}, or give module:Class.")
    module, _, attribute = (f"{__package__}.{MODELS[name]}" if name in MODELS else name).partition(":")
    try:
        with importing_from_here():
            found: type[Model] = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        hint = 'In the checkout, run: pip install ".[bench]"' if name in MODELS else None
        raise UserError(f"cannot load the model {name}: {error}", hint=hint) from error
    return found


def defaults_of(name: str) -> dict[str, Any]:
    parameters = inspect.signature(model_class(name)).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def settings_of(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """All of a model's settings as JSON values. Text, as from a command line, takes the type of its default.

    One annotated `float | None` takes a number or None.
    """
    settings, parameters = defaults_of(name), inspect.signature(model_class(name)).parameters
    for key, value in given.items():
        if key not in settings:
            raise UserError(f"{name} has no setting {key!r}", hint=f"Its settings: {', '.join(settings) or 'none'}.")
        kind = type(settings[key])
        if parameters[key].annotation in (float | None, "float | None"):
            kind = type(None) if value is None else float
        if kind is float and (value := number(typed := value)) is None:
            raise UserError(f"the setting {key} of {name} takes a number, not {typed!r}")
        try:
            settings[key] = msgspec.convert(value, kind, strict=False) if kind in (bool, int, float) else value
        except msgspec.ValidationError as error:
            raise UserError(f"the setting {key} of {name} cannot be {value!r}: {error}") from error
    return dict(msgspec.json.decode(msgspec.json.encode(settings, enc_hook=str)))
