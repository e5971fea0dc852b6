"""CAT's CoNLL export, in which Dutch MEANTIME is public: number, token, event, certainty, polarity and time."""

import re
from collections import defaultdict
from collections.abc import Iterator

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Sentence
from unified_factuality.textfiles import lines

LAST_ANNOTATED_SENTENCE = 5

_FIRST_ROW = re.compile(rb"(?:\s|#[^\r\n]*+)*+1\t[^\t\r\n]+(?:\t *(?:_|[BI]-\w+-\d+) *){4}\s")
_TAG = re.compile(r"[BI]-(\w+)-(\d+)", re.IGNORECASE)


def recognises(file: File) -> bool:
    return bool(_FIRST_ROW.match(file.head)) and b"\tB-E-" in file.head


def document(file: File, reading: Reading) -> ReadDocument:
    # The name begins with the id of the English original.
    draft = Draft(reading, re.split(r"[_.]", file.path.name)[0], file, None)
    for index, rows in enumerate(_sentences(file, reading.options.encoding)):
        tokens = tuple(cells[1] for _, cells in rows)
        exhaustive = index <= LAST_ANNOTATED_SENTENCE
        draft.sentences.append(Sentence(str(index), " ".join(tokens), tokens, exhaustive=exhaustive))
        # A mention can come in pieces, and its B- tag is not always on the first.
        mentions: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for token, (line, cells) in enumerate(rows):
            if set(cells[2:]) == {"_"}:
                continue
            tags = [tag for cell in cells[2:] if (tag := _TAG.fullmatch(cell))]
            if len(tags) < 4 or len({tag[2] for tag in tags}) > 1:
                draft.faulty(f"the tags {' '.join(cells[2:])} are not those of one mention", line, index)
                continue
            _, certainty, polarity, time = (tag[1] for tag in tags)
            mentions[tags[0][2], f"{polarity} {certainty} {time}"].append(token)
        for (native_id, label), positions in mentions.items():
            draft.mention(native_id, index, label, rows[positions[0]][0], tokens=positions)
    if not draft.sentences:
        raise UserError("the file has no tokens", file.path)
    return draft.finish()


def _sentences(file: File, encoding: str | None) -> Iterator[list[tuple[int, list[str]]]]:
    """The rows of each sentence, each with its line."""
    rows: list[tuple[int, list[str]]] = []
    for line, text in lines(file.path, encoding=encoding):
        cells = [cell.strip() for cell in text.strip().split("\t")]
        if cells == [""]:
            if rows:
                yield rows
            rows = []
        elif not cells[0].startswith("#"):
            if len(cells) != 6 or "" in cells or not cells[0].isdecimal():
                cause = "the row is not a number, a token and four tags, separated by tabs"
                raise UserError(cause, file.path, line)
            rows.append((line, cells))
    if rows:
        yield rows
