"""Writes docs/corpora.md from the recipes: python -m benchmarks.corpora_page"""

from pathlib import Path

from unified_factuality.schema.recipes import Config, CorpusRecipe, known_configs, recipes
from unified_factuality.schema.records import SPLITS
from unified_factuality.store.card import escaped, table
from unified_factuality.views.catalogue import listing

PAGE = Path(__file__).parents[1] / "docs/corpora.md"
_OPENING = """\
<!-- Generated from converters/*/recipe.toml by: python -m benchmarks.corpora_page -->
# Choosing a corpus

All scores run from -3 to +3, but the corpora ask different questions, so read what a score means before you pool or
compare them. `uf list` shows what you have converted, and `uf info CONFIG` adds the label mapping, all counts and the
citation.
"""
_LEGEND = """\
- **Size** is what a conversion is checked against, and is blank where we know no count.
- **Splits** are the release's, or ten seeded folds of whole documents.
- **Terms** decide what [publishing](publishing.md) sends: `open` by default, `non-commercial` and `unstated` only when
  you name the config, `restricted` never.
- A converter that has not **run on the real corpus** was written from descriptions of its format, and tested on
  invented files, so check the counts of your first conversion.
- Download addresses are pinned by commit and checksum, but have only been tested against a local mirror.
"""


def _size(config: Config) -> str:
    parts = []
    for unit in ("mentions", "documents"):
        by_split = sum(config.published.get(f"{unit} in {split}", 0) for split in SPLITS)
        if count := config.published.get(unit, by_split):
            parts.append(f"{count:,} {unit}")
    return ", ".join(parts)


def _row(name: str, recipe: CorpusRecipe) -> tuple[str, ...]:
    row = listing(name, recipe)
    genre, size = recipe.genre.partition(";")[0], _size(recipe.configs[name])
    return name, row.language, genre, size, row.splits, row.source, row.terms, "yes" if row.run_on_real else "no"


def _section(folder: str, recipe: CorpusRecipe) -> str:
    configs = ", ".join(f"`{name}`" for name in recipe.configs)
    items = [
        ("Text", f"{recipe.genre[0].upper()}{recipe.genre[1:]}."),
        ("Score", recipe.score_meaning),
        *((f"`{name}`", config.description) for name, config in recipe.configs.items()),
        ("Traps", " ".join(recipe.traps)),
        ("Licence", f"Annotations: {recipe.licence.annotations}. Text: {recipe.licence.text}."),
        ("Getting it", recipe.obtain),
        ("Credit", recipe.credit),
        ("Note", recipe.note),
    ]
    bullets = "".join(f"- **{title}.** {escaped(text)}\n" for title, text in items if text)
    return f"## {recipe.title}\n\n{configs} ([how it is read](../converters/{folder}/README.md))\n\n{bullets}"


def page() -> str:
    header = "config", "language", "text", "size", "splits", "source", "terms", "run on the real corpus"
    overview = table(header, (_row(name, recipe) for name, recipe in known_configs().items()))
    return "\n".join([_OPENING, overview, _LEGEND, *(_section(*pair) for pair in recipes().items())])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
