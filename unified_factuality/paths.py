"""Where the package finds its own files, and where it keeps its cache."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]


def shipped(name: str) -> Path:
    """The path of `converters`, `schemas` or the like: beside the package in a checkout, inside it in a wheel."""
    package = Path(__file__).parent
    if (package / "shipped").is_dir():
        return package / "shipped" / name
    return package.parent / name


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "unified_factuality"
    return Path(os.environ.get("UF_CACHE") or default).expanduser()
