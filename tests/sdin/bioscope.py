"""The rule by which the English cue list takes its `BioScope` rows."""

from collections import Counter
from pathlib import Path

from lxml import etree

from unified_factuality.models.document.cues import folded_words


def reliable_cues(folder: Path) -> set[tuple[str, str]]:
    """Strings marked as a cue of one kind at least twice, and in at least half of their occurrences."""
    trees = [etree.parse(path) for path in sorted(folder.glob("*.xml"))]

    def text_of(element) -> str:
        return " ".join(folded_words("".join(element.itertext())))

    marked = Counter((text_of(cue), cue.get("type")) for tree in trees for cue in tree.iter("cue"))
    text = " ".join(text_of(sentence) for tree in trees for sentence in tree.iter("sentence"))
    return {cue for cue, times in marked.items() if times >= 2 and 2 * times >= text.count(f" {cue[0]} ")}
