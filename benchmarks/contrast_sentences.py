"""Model-written sentences that teach the constructions which the corpora lack.

    python benchmarks/contrast_sentences.py zh      # prints one sentence for each frame

Each folder of benchmarks/contrasts/ is one language. Its README.md has the notation and the scale.
"""

import random
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from unified_factuality.schema.labels import label_of
from unified_factuality.schema.records import Attribute, Document, Mention, Sentence, Span

FOLDER = Path(__file__).with_name("contrasts")
LANGUAGES = tuple(sorted(path.name for path in FOLDER.iterdir() if path.is_dir()))
SURROUNDED = 0.3
WITHOUT_APOSTROPHES = 0.2
WITHOUT_FULL_STOP = 0.06
IN_LOWER_CASE = 0.04

_CHOICE = re.compile(r"<([^<>]*)>")
_SLOT = re.compile(r"\{([a-z]+)(\d?)(?:\.(\w+))?(?::(-?[\d.]+))?\}")
_EVENT = re.compile(r"\[([^\[\]:]+)(?::(-?[\d.]+))?\]")

Filler = dict[str, str]


@dataclass
class ContrastSet:
    """Frames with their kinds, the tables that fill their slots, and the clauses that may stand around a statement."""

    frames: list[tuple[str, str]] = field(default_factory=list)
    tables: dict[str, list[Filler]] = field(default_factory=lambda: defaultdict(list))
    surroundings: list[str] = field(default_factory=list)


def read_set(name: str) -> ContrastSet:
    found = ContrastSet()
    for path in sorted((FOLDER / name).glob("*.txt")):
        for section in path.read_text(encoding="utf-8").split("\n## ")[1:]:
            heading, *lines = (line for line in section.splitlines() if line and not line.startswith("#"))
            if heading == "surroundings":
                found.surroundings += lines
            elif heading.startswith("table "):
                tables, _, columns = heading.removeprefix("table ").partition(": ")
                rows = [dict(zip(columns.split("; "), line.split("; "), strict=True)) for line in lines]
                for table in tables.split(", "):
                    found.tables[table] += rows
            else:
                found.frames += [(heading, line) for line in lines]
    return found


def _choose(text: str, rng: random.Random) -> str:
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
    return text


def _fill(frame: str, tables: dict[str, list[Filler]], rng: random.Random) -> str:
    """The frame with its choices made and its slots filled. Slots of one name share a row of their table."""
    rows: dict[str, Filler] = {}

    def filled(slot: re.Match[str]) -> str:
        table, number, column, score = slot.groups()
        if table + number not in rows:
            rows[table + number] = {name: _choose(cell, rng) for name, cell in rng.choice(tables[table]).items()}
        row = rows[table + number]
        cell = row[column] if column else next(iter(row.values()))
        return _EVENT.sub(lambda event: f"[{event[1]}:{event[2] or score or 3}]", cell)

    return _SLOT.sub(filled, _choose(frame, rng))


def _as_typed(marked: str, rng: random.Random) -> str:
    """The sentence with a capital, and now and then as it is typed in a hurry."""
    marked = re.sub(r"\w", lambda letter: letter[0].upper(), " ".join(marked.split()), count=1)
    if rng.random() < WITHOUT_APOSTROPHES:
        marked = marked.replace("n't", "nt")
    if rng.random() < WITHOUT_FULL_STOP:
        marked = marked.rstrip(".。")
    if rng.random() < IN_LOWER_CASE:
        marked = marked.lower()
    return marked


def marked_sentences(name: str, per_frame: int, seed: int) -> dict[str, str]:
    """Each different sentence, with its events in brackets, and its kind."""
    contrasts, rng = read_set(name), random.Random(seed)
    kinds = {}
    for kind, frame in contrasts.frames:
        for _ in range(per_frame):
            for twin in _fill(frame, contrasts.tables, rng).split(" // "):
                if contrasts.surroundings and twin.endswith((".", "。")) and rng.random() < SURROUNDED:
                    around = _fill(rng.choice(contrasts.surroundings), contrasts.tables, rng)
                    kinds[_as_typed(around.replace("…", twin[:-1]), rng)] = kind
                else:
                    kinds[_as_typed(twin, rng)] = kind
    return kinds


def _document(marked: str, kind: str, name: str, number: int) -> Document:
    document_id = f"contrasts_{name}/{number}"
    text, end, mentions = "", 0, list[Mention]()
    for event in _EVENT.finditer(marked):
        text += marked[end : event.start()]
        score = float(event[2] or 3)
        mentions.append(
            Mention(
                id=f"{document_id}/{len(mentions)}",
                sentence=0,
                spans=(Span(len(text), len(text) + len(event[1])),),
                tokens=(),
                text=event[1],
                score=score,
                label=label_of(score),
                attributes=(Attribute("kind", kind), Attribute("origin", "model-written")),
            )
        )
        text += event[1]
        end = event.end()
    sentence = Sentence(id="0", text=text + marked[end:], exhaustive=True)
    return Document(document_id, str(number), "contrasts", name, (sentence,), tuple(mentions))


def contrast_documents(name: str = "en", per_frame: int = 4, seed: int = 0) -> list[Document]:
    """A document for each sentence of one of `LANGUAGES`, with every event in it scored.

    Each frame is filled `per_frame` times. Another seed gives the same frames with other fillers.
    """
    sentences = marked_sentences(name, per_frame, seed)
    return [_document(marked, kind, name, number) for number, (marked, kind) in enumerate(sentences.items())]


if __name__ == "__main__":
    print(*marked_sentences(sys.argv[1], per_frame=1, seed=0), sep="\n")
