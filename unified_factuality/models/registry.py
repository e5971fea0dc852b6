"""Finds a model's class by name, importing it only when asked."""

import importlib
import inspect
import re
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
    "base": "packaged.models:Base",
    "large": "packaged.models:Large",
    "multilingual": "packaged.models:Multilingual",
    "llm": "llm.model:LanguageModel",
    "majority": "constant:Majority",
    "mention-vote": "document.vote:MentionVote",
    "doc-encoder": "document.doc_encoder:DocEncoder",
    "nli": "document.nli.model:Nli",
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


def _address(name: str) -> str:
    if name in MODELS:
        return f"{__package__}.{MODELS[name]}"
    if not re.fullmatch(r"\w[\w.-]*:\w+", name):
        raise UserError(f"no model is called {name!r}", hint=f"Choose from {', '.join(MODELS)}, or give module:Class.")
    return name


def module_of(name: str) -> str:
    return _address(name).partition(":")[0]


@contextmanager
def naming_the_extra(name: str) -> Iterator[None]:
    """Says what to install if one of our models lacks a library. Some import theirs only to train."""
    try:
        yield
    except ImportError as error:
        if name not in MODELS:
            raise
        hint = 'In the checkout, run: pip install ".[bench]"'
        raise UserError(f"cannot run the model {name}: {error}", hint=hint) from error


def model_class(name: str) -> type[Model]:
    """One of ours by its name, or a user's as `module:Class`."""
    module, _, attribute = _address(name).partition(":")
    try:
        with importing_from_here(), naming_the_extra(name):
            found: type[Model] = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise UserError(f"cannot load the model {name}: {error}") from error
    return found


def learns(name: str) -> bool:
    return bool(getattr(model_class(name), "learns", True))


def without_neutral(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    neutral = getattr(model_class(name), "neutral_settings", ())
    return {key: value for key, value in settings.items() if key not in neutral}


def defaults_of(name: str) -> dict[str, Any]:
    parameters = inspect.signature(model_class(name)).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def _optional_number(annotation: object) -> type | None:
    return next((kind for kind in (int, float) if annotation in (kind | None, f"{kind.__name__} | None")), None)


def settings_of(name: str, given: Mapping[str, Any], language: str = "en") -> dict[str, Any]:
    """All of a model's settings as JSON values. Text, as from a command line, takes the type of its default.

    One annotated `int | None` or `float | None` takes a number or None.
    """
    settings, parameters = defaults_of(name), inspect.signature(model_class(name)).parameters
    if defaults_for := getattr(model_class(name), "defaults_for", None):
        settings |= defaults_for(language)
    for key, value in given.items():
        if key not in settings:
            raise UserError(f"{name} has no setting {key!r}", hint=f"Its settings: {', '.join(settings) or 'none'}.")
        kind = type(settings[key])
        if optional := _optional_number(parameters[key].annotation):
            if str(value).lower() in ("none", "null"):
                settings[key] = None
                continue
            kind = optional
        if kind is float and (value := number(typed := value)) is None:
            raise UserError(f"the setting {key} of {name} takes a number, not {typed!r}")
        try:
            settings[key] = msgspec.convert(value, kind, strict=False) if kind in (bool, int, float) else value
        except msgspec.ValidationError as error:
            raise UserError(f"the setting {key} of {name} cannot be {value!r}: {error}") from error
    return dict(msgspec.json.decode(msgspec.json.encode(settings, enc_hook=str)))
