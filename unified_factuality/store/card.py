"""The dataset card. Its header is what makes the store a Hugging Face dataset."""

import re
from collections.abc import Iterable, Iterator

import yaml

from unified_factuality.schema.recipes import CorpusRecipe
from unified_factuality.store import manifest
from unified_factuality.store.manifest import Stored
from unified_factuality.text.fingerprints import short_hash

_MARK = re.compile(r"(.*)<!-- Written by unified_factuality: manifest (\w+), card (\w+) -->\s*", re.DOTALL)
_INTRODUCTION = """\
# Unified factuality

Did the event in this text happen? Event factuality corpora in one schema. A row is a document with its `sentences`
and event `mentions`. `score` runs from -3 (certainly not) to +3 (certainly). `label` is its class: CT (certain) from
2.5 up, PS (possible) from 0.5 up, else Uu (not committed), with the score's sign. `inference_label` relates a mention's
class to its document's: SP (support), RF (refute), CJ (conjecture) or UK (unknown).
Missing values are null. A corpus without an official split has ten folds in `fold`: `test` is fold 0 and
`validation` fold 1. `judgements` holds the values of other sources or of single annotators, and `evidence` the words
that support a value, where a corpus has them.
"""


def manifest_named_by(card: str) -> str | None:
    """The hash of the manifest that a card was written for. None unless the card is ours, and unedited."""
    found = _MARK.fullmatch(card)
    return found[2] if found and found[3] == short_hash(found[1]) else None


def render(configs: dict[str, Stored], repository: str = "unified_factuality", appendix: str = "") -> str:
    """The card for exactly these configs. `appendix` is Markdown to put at its end."""
    from unified_factuality.schema.arrow import features

    configs = dict(sorted(configs.items()))
    header = {
        "pretty_name": "Unified factuality",
        **_languages(configs),
        "license": _licence_id(configs),
        "task_categories": ["text-classification", "token-classification"],
        "configs": [
            {"config_name": name, "data_files": [{"split": s, "path": f.path} for s, f in stored.shards.items()]}
            for name, stored in configs.items()
        ],
        "dataset_info": [
            {"config_name": name, "features": features(stored.format_version)} for name, stored in configs.items()
        ],
    }
    example = f'ds = load_dataset("{repository}", "{next(iter(configs), "CONFIG")}")'
    parts = [
        f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n",
        _INTRODUCTION,
        f"```python\nfrom datasets import load_dataset\n\n{example}\n```\n",
        *(part for name, stored in configs.items() for part in _section(name, stored)),
        appendix,
    ]
    body = "\n".join(parts)
    hashes = f"manifest {short_hash(manifest.encode(configs))}, card {short_hash(body)}"
    return f"{body}<!-- Written by unified_factuality: {hashes} -->\n"


def _languages(configs: dict[str, Stored]) -> dict[str, list[str]]:
    """The Hub takes plain ISO 639 codes under `language`, and tags such as zh-TW only under `language_bcp47`."""
    tags = {stored.recipe.configs[name].language for name, stored in configs.items()}
    plain = {tag.partition("-")[0] for tag in tags}
    header = {"language": sorted(code for code in plain if len(code) <= 3)}  # format 1 could hold a name, as `german`
    if tags - plain:
        header["language_bcp47"] = sorted(tags - plain)
    return header


def _licence_id(configs: dict[str, Stored]) -> str:
    """The Hub's id of the licence that all configs share. An invented sample is not under its corpus's."""
    ids = {None if stored.sample else stored.recipe.licence.hub_id for stored in configs.values()}
    return (ids.pop() if len(ids) == 1 else None) or "other"


def escaped(text: object) -> str:
    """Text that stays text in Markdown, in a table too."""
    return re.sub(r"([\\`*\[\]<>|&#]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(str(text).split()))


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    names = list(header)
    return "".join(f"| {' | '.join(map(escaped, row))} |\n" for row in (names, ["---"] * len(names), *rows))


def _section(name: str, stored: Stored) -> Iterator[str]:
    recipe, config = stored.recipe, stored.recipe.configs[name]
    yield f"## `{name}`\n"
    if stored.caveat:
        yield f"**This copy: {escaped(stored.caveat)}.**\n"
    sentences = (f"{recipe.title or name}.", config.description, recipe.credit, recipe.note)
    yield escaped(" ".join(sentences)) + "\n"
    licence = recipe.licence
    yield f"Licence of the annotations: {escaped(licence.annotations)}. Of the text: {escaped(licence.text)}.\n"
    if licence.terms == "non-commercial":
        yield "**For non-commercial use only.**\n"
    counts = [
        (key, stored.counts.get(key, 0), config.published.get(key, "")) for key in stored.counts | config.published
    ]
    counts += [(f"left out: {reason}", count, "") for reason, count in stored.left_out.items()]
    yield table(("count", "here", "published"), counts)
    yield _mapping(recipe)
    yield f"Digest: `{stored.digest}`." + (f" Downloaded from {escaped(stored.source)}.\n" if stored.source else "\n")
    if recipe.citation:
        yield "".join(f"    {line}\n" for line in recipe.citation.strip().splitlines())


def _mapping(recipe: CorpusRecipe) -> str:
    labels = recipe.labels
    header = "native value (first match)" if labels.facets else "native value"
    rows = [(native, f"{score:+g}" if score else "0") for native, score in labels.scores.items()]
    if labels.numbers:
        rows.append(("a number", "unchanged"))
    return table((header, "score"), rows)


def files_named_by(card: str) -> set[str]:
    """The Parquet files in a card's header: those that `datasets` loads."""
    header = card.partition("\n---")[0]
    return {match[1] for match in re.finditer(rf"^ +path: ({manifest.PARQUET})$", header, re.MULTILINE)}
