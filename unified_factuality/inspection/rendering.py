"""Fills the page's template. The page loads nothing, and its policy lets only its own script and style run."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from unified_factuality.schema.labels import Label

Filter = tuple[str, str, Sequence[tuple[str, str]]]  # the element's id, its label, and each option's value and text

_SIGNATURE = b'<meta name="generator" content="uf view">'
_FOLDER = Path(__file__).parent / "page"
_BANDS: tuple[tuple[Label, float, str, str], ...] = (
    ("CT-", -3, "certainly not", "−2.5 or less"),
    ("PS-", -1.5, "possibly not", "−2.5 to −0.5"),
    ("Uu", 0, "uncommitted", "near 0"),
    ("PS+", 1.5, "possibly", "+0.5 to +2.5"),
    ("CT+", 3, "certainly", "+2.5 or more"),
)


def is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return _SIGNATURE in file.read(1024)


def band_names(classes: bool) -> dict[str, str]:
    """A corpus without classes has the same five bands of scores, but they do not mean what the classes do."""
    return {band: f"{band} {meaning}" if classes else scores for band, _, meaning, scores in _BANDS}


def render(
    title: str, notes: Sequence[str], filters: Sequence[Filter], rows: Sequence[Any], classes: bool, predicted: bool
) -> bytes:
    legend = [{"band": band, "score": score, "text": band_names(classes)[band]} for band, score, *_ in _BANDS]
    # Without a "<", nothing in the JSON can end its element.
    corpus = msgspec.json.encode({"documents": rows, "legend": legend}).decode().replace("<", r"\u003c")
    page, script, style = ((_FOLDER / f"page.{suffix}").read_text(encoding="utf-8") for suffix in ("html", "js", "css"))
    template = jinja2.Template(page, autoescape=True, undefined=jinja2.StrictUndefined)
    own = {"script": script, "script_hash": _hash(script), "style": style, "style_hash": _hash(style)}
    text: str = template.render(title=title, notes=notes, filters=filters, corpus=corpus, predicted=predicted, **own)
    return text.encode()


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
