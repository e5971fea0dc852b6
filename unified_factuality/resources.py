"""Finds the folders that lie beside the package in a checkout and inside it in a wheel."""

from pathlib import Path


def shipped(name: str) -> Path:
    """The path of `converters`, `schemas`, `benchmarks/published` or something below them."""
    package = Path(__file__).parent
    return (package / "shipped" if (package / "shipped").is_dir() else package.parent) / name
