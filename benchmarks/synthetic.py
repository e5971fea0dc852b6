"""Generated documents in each native format, for benchmarks and round-trip tests. No score on them is a result."""

import csv
import json
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from unified_factuality.readers.files import SAMPLE_MARK
from unified_factuality.schema.labels import LABEL_SCORES, Label

_MARK = SAMPLE_MARK.decode()
_XML = f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- {_MARK} -->\n'
_CLASSES: tuple[Label, ...] = ("CT+", "CT+", "CT+", "PS+", "CT-", "PS-", "Uu")
_CAT = {
    "CT+": ("POS", "CERTAIN", "NON_FUTURE"),
    "CT-": ("NEG", "CERTAIN", "NON_FUTURE"),
    "PS+": ("POS", "POSSIBLE", "NON_FUTURE"),
    "PS-": ("NEG", "CERTAIN", "FUTURE"),
    "Uu": ("POS", "UNDERSPECIFIED", "FUTURE"),
}


@dataclass(frozen=True)
class Line:
    """A sentence: its words, and the class of each word that is an event."""

    words: Sequence[str]
    events: dict[int, Label]


@dataclass(frozen=True)
class Text:
    number: int
    lines: Sequence[Line]
    label: Label

    @property
    def split(self) -> str:
        return ("test", "dev", *["train"] * 8)[self.number % 10]


def texts(documents: int, sentences: int, words: int, events: float, chinese: bool = False) -> Iterator[Text]:
    """`sentences` a document and `words` a sentence; on average, `events` a sentence."""
    rng = random.Random(0)
    letters = [chr(0x4E00 + at) for at in range(2500)] if chinese else "abcdefghiklmnoprstuvw"
    vocabulary = ["".join(rng.choices(letters, k=rng.randint(1, 2 if chinese else 8))) for _ in range(20_000)]
    for number in range(documents):
        counts = [min(words, int(events + rng.random())) for _ in range(sentences)]
        places = [sorted(rng.sample(range(words), count)) for count in counts]
        lines = [Line(rng.choices(vocabulary, k=words), {at: rng.choice(_CLASSES) for at in each}) for each in places]
        yield Text(number, lines, rng.choice(_CLASSES))


def _append(folder: Path, pieces: Iterable[tuple[str, str]]) -> None:
    """Writes each piece to the end of the file that it names."""
    with ExitStack() as stack:
        files = {}
        for name, piece in pieces:
            if name not in files:
                files[name] = stack.enter_context((folder / name).open("w", encoding="utf-8"))
            files[name].write(piece)


def dlef(documents: Iterable[Text], folder: Path, chinese: bool = False) -> None:
    letter, gap, name = ("C", "", "chinese.xml") if chinese else ("E", " ", "english.xml")
    with (folder / name).open("w", encoding="utf-8") as file:
        file.write(f"{_XML}<corpus><documents>\n")
        for text in documents:
            file.write(f'<document id="{letter}D{text.number}" document_level_value="{text.label}">\n')
            for index, line in enumerate(text.lines):
                words = [escape(word) for word in line.words]
                if index % 3 == 2:
                    words.append(f"-EOP-{gap}.")
                for at, label in line.events.items():
                    words[at] = f'<event id="{letter}E{index}.{at}" sentence_level_value="{label}">{words[at]}</event>'
                if chinese:
                    words[len(words) // 2] += "，"
                file.write(f'<sentence id="{letter}S{text.number}.{index}">{gap.join(words)}</sentence>\n')
            file.write("</document>\n")
        file.write("</documents></corpus>\n")


def dlef_v2(documents: Iterable[Text], folder: Path) -> None:
    def row(text: Text) -> str:
        sentences = [" ".join(line.words) for line in text.lines]
        fields = {"note": _MARK, "id": f"ED{text.number}", "event": sentences[0], "label": text.label}
        return json.dumps(fields | {"sentences": sentences}) + "\n"

    _append(folder, (("english.jsonl", row(text)) for text in documents))


def cat(documents: Iterable[Text], folder: Path) -> None:
    for text in documents:
        tokens, mentions = list[str](), list[str]()
        for index, line in enumerate(text.lines):
            for at, word in enumerate(line.words):
                t_id = len(tokens) + 1
                tokens.append(f'<token number="{at}" sentence="{index}" t_id="{t_id}">{escape(word)}</token>\n')
                if at in line.events:
                    values = 'polarity="{}" certainty="{}" time="{}"'.format(*_CAT[line.events[at]])
                    anchor = f'<token_anchor t_id="{t_id}"/>'
                    mentions.append(f'<EVENT_MENTION m_id="{t_id}" {values}>{anchor}</EVENT_MENTION>\n')
        body = f"{''.join(tokens)}<Markables>\n{''.join(mentions)}</Markables>"
        content = f'{_XML}<Document doc_id="d{text.number}" lang="en">\n{body}</Document>\n'
        (folder / f"{text.number}.xml").write_text(content, "utf-8")


def conll(documents: Iterable[Text], folder: Path) -> None:
    def pieces() -> Iterator[tuple[str, str]]:
        for text in documents:
            yield f"{text.split}.conll", f"# {_MARK}\n"
            for line in text.lines:
                scores = {at: LABEL_SCORES[label] for at, label in line.events.items()}
                rows = (
                    f"{at}\t{word}\t{scores.get(at, '_')}\tVB\t{at // 2}\t{'ccomp' if at else 'ROOT'}\t{word}\n"
                    for at, word in enumerate(line.words)
                )
                yield f"{text.split}.conll", "".join(rows) + "\n"

    _append(folder, pieces())


def spans(documents: Iterable[Text], folder: Path) -> None:
    def row(line: Line) -> str:
        events = line.events.items()
        targets = [{"span1": [at, at + 1], "span_text": line.words[at], "label": LABEL_SCORES[c]} for at, c in events]
        return json.dumps({"note": _MARK, "targets": targets, "text": " ".join(line.words)}) + "\n"

    _append(folder, ((f"{text.split}.jsonl", row(line)) for text in documents for line in text.lines))


def _placed(line: Line, start: int = 0) -> Iterator[tuple[int, int, str, Label]]:
    for at, word in enumerate(line.words):
        if at in line.events:
            yield start, start + len(word), word, line.events[at]
        start += len(word) + 1


def brat(documents: Iterable[Text], folder: Path) -> None:
    for text in documents:
        offset, content, notes = 0, [], [f"#1\tAnnotatorNotes T1\t{_MARK}\n"]
        for line in text.lines:
            for start, end, word, label in _placed(line, offset):
                n = len(notes)
                notes.append(f"T{n}\tEVENT {start} {end}\t{word}\nA{n}\tFactuality T{n} {LABEL_SCORES[label]}\n")
            content.append(" ".join(line.words) + "\n\n")
            offset += len(content[-1])
        (folder / text.split).mkdir(exist_ok=True)
        _append(folder / text.split, [(f"{text.number}.txt", "".join(content)), (f"{text.number}.ann", "".join(notes))])


def factbank(documents: Iterable[Text], folder: Path) -> None:
    def row(*cells: object) -> str:
        quoted = (
            c if isinstance(c, int) else "'" + str(c).replace("\\", "\\\\").replace("'", "\\'") + "'" for c in cells
        )
        return "|||".join(map(str, quoted)) + "\n"

    def pieces() -> Iterator[tuple[str, str]]:
        yield "fb_factValue.txt", ""
        for text in documents:
            name = f"{_MARK}_{text.number}.tml"
            for index, line in enumerate(text.lines):
                for at, word in enumerate(line.words):
                    event, label = f"e{index}_{at}", line.events.get(at)
                    yield (
                        "tokens_tml.txt",
                        row(name, index, at, word, *(("EVENT", event, "B") if label else ("", "", "O"))),
                    )
                    if label:
                        yield "fb_factValue.txt", row(name, index, "f1", event, "ei1", "s0", word, "AUTHOR", label)

    _append(folder, pieces())


def maven(documents: Iterable[Text], folder: Path) -> None:
    def row(text: Text) -> str:
        mentions = []
        for index, line in enumerate(text.lines):
            for at, label in line.events.items():
                place = {
                    "id": f"{index}.{at}",
                    "trigger_word": line.words[at],
                    "sent_id": index,
                    "offset": [at, at + 1],
                }
                evidence = {} if label == "CT+" else {"evidence_word": line.words[:1], "evidence_offset": [[index, 0]]}
                mentions.append({**place, "factuality": label, **evidence})
        chains = [{"id": f"E{n}", "type": "Action", "mention": mentions[n : n + 2]} for n in range(0, len(mentions), 2)]
        tokens = [line.words for line in text.lines]
        document = {"id": f"d{text.number}", "title": _MARK, "tokens": tokens, "sentences": list(map(" ".join, tokens))}
        return json.dumps(document | {"events": chains}) + "\n"

    _append(folder, (("train.jsonl" if text.split == "train" else "valid.jsonl", row(text)) for text in documents))


def table(documents: Iterable[Text], folder: Path) -> None:
    with (folder / "notes.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerows([[_MARK], ["document", "text", "start", "end", "label"]])
        for text in documents:
            for line in text.lines:
                sentence = " ".join(line.words)
                writer.writerows((text.number, sentence, start, end, label) for start, end, _, label in _placed(line))


# The writer of each format, with the config that it becomes and the options that say so
FORMATS: dict[str, tuple[Callable[[Iterable[Text], Path], None], str, dict[str, str]]] = {
    "brat": (brat, "uw_native", {}),
    "cat": (cat, "meantime", {}),
    "conll": (conll, "uw", {"corpus": "uw"}),
    "dlef": (dlef, "dlef_en", {}),
    "dlef_v2": (dlef_v2, "dlef_v2_en", {"corpus": "dlef_v2"}),
    "factbank": (factbank, "factbank", {}),
    "maven": (maven, "maven_fact", {}),
    "spans": (spans, "rp", {"corpus": "rp"}),
    "table": (table, "mine", {"name": "mine"}),
}
