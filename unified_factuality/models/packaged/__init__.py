"""The trained models that come with the package: each is a saved `encoder`, in a folder beside this file."""

from pathlib import Path

from unified_factuality.text.languages import base_language

NAMES = ("base", "large", "multilingual")
FOLDER = Path(__file__).parent


def folder_of(name: str | Path) -> Path:
    """A packaged model's folder, or the name as a path. "./base" and Path("base") are the user's own."""
    return FOLDER / name if name in NAMES else Path(name).expanduser()


def default_for(language: str) -> str:
    """The model that annotates this language unless another is asked for."""
    return "base" if base_language(language) == "en" else "multilingual"
