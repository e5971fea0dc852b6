"""Writes docs/corpora.md from the recipes: python -m benchmarks.corpora_page"""

from pathlib import Path

from unified_factuality.schema.recipes import known_configs, recipes
from unified_factuality.store.card import escaped, table
from unified_factuality.views.catalogue import listing

PAGE = Path(__file__).parents[1] / "docs/corpora.md"
_OPENING = """\
<!-- Generated from converters/*/recipe.toml by: python -m benchmarks.corpora_page -->
# Corpora

`uf list` shows these configs with what you have converted, and `uf info CONFIG` adds the label mapping, the published
counts and the citation.

A converter that has not run on the real corpus was written from descriptions of its format, and tested on invented
files. Where counts are published, its report sets them beside what it read, so check them on your first conversion.
The download addresses are pinned by commit and checksum, but have only been tested against a local mirror.
"""


def page() -> str:
    header = "config", "language", "splits", "source", "annotations", "text", "terms", "run on the real corpus"
    rows = (
        (r.config, r.language, r.splits, r.source, r.licence, r.text_licence, r.terms, "yes" if r.run_on_real else "no")
        for r in (listing(name, recipe) for name, recipe in known_configs().items())
    )
    credits = (
        f"- [{recipe.title}](../converters/{folder}/README.md). {escaped(f'{recipe.credit} {recipe.note}')}\n"
        for folder, recipe in recipes().items()
    )
    return "\n".join([_OPENING, table(header, rows), "## Credit and notes\n", "".join(credits)])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
