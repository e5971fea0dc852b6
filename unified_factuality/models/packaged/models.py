"""The packaged models as systems of the benchmark. They are scored as they are, with no training."""

from typing import Any

from unified_factuality.models.mention.encoder.model import Encoder


class Packaged(Encoder):
    learns = False

    @property
    def note(self) -> str:
        return "Also trained on model-written contrast sentences. It is not fitted to the config that it is tested on."

    @classmethod
    def defaults_for(cls, language: str) -> dict[str, Any]:
        return {}


class Base(Packaged):
    languages = ("en",)

    def __init__(self, encoder: str = "base") -> None:
        super().__init__(encoder, epochs=0)


class Large(Packaged):
    languages = ("en",)

    def __init__(self, encoder: str = "large") -> None:
        super().__init__(encoder, epochs=0)


class Multilingual(Packaged):
    def __init__(self, encoder: str = "multilingual") -> None:
        super().__init__(encoder, epochs=0)
