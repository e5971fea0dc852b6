"""The CoNLL of Stanovsky et al. (2017): index, token, score, then optionally POS, head, relation and lemma."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from unified_factuality import limits
from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Sentence
from unified_factuality.textfiles import lines

SUFFIXES = (".conll",)
Block = list[tuple[int, list[str]]]  # a sentence's rows, each with its line

_FIRST_ROW = re.compile(rb"(?:\s|#[^\r\n]*+)*+0\t[^\t\r\n]+\t")


def recognises(file: File) -> bool:
    return file.suffix == ".conll" or bool(_FIRST_ROW.match(file.head))


def blocks(path: Path, encoding: str | None = None) -> Iterator[Block]:
    return (_checked(block, path) for block in _unchecked_blocks(path, encoding))


def _unchecked_blocks(path: Path, encoding: str | None) -> Iterator[Block]:
    block: Block = []
    for line, text in lines(path, encoding=encoding):
        if not (text := text.strip()):
            if block:
                yield block
            block = []
        elif text[0] != "#":
            cells = text.split("\t")
            block.append((line, [cell.strip() for cell in cells] if " " in text else cells))
            if len(block) > limits.SENTENCE_CHARACTERS:
                cause = f"a sentence is past the limit of {limits.SENTENCE_CHARACTERS:,} characters"
                raise UserError(cause, path, line)
    if block:
        yield block


def _checked(block: Block, path: Path) -> Block:
    for index, (line, cells) in enumerate(block):
        if len(cells) < 3:
            raise UserError(f"the row has {len(cells)} tab-separated columns, and needs 3 or more", path, line)
        if cells[0] != str(index):
            raise UserError(f"the token's index is {cells[0]!r}, where {index} is next", path, line)
    return block


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    for file in files:
        split, width = reading.split(file), 0
        for index, block in enumerate(_unchecked_blocks(file.path, reading.options.encoding)):
            events = [(token, line, cells[2]) for token, (line, cells) in enumerate(block) if _is_event(cells)]
            with reading.item(file, mentions=len(events)):
                _checked(block, file.path)
                width = width or len(block[0][1])
                draft = Draft(reading, str(index), file, block[0][0], split=split)
                draft.sentences.append(_sentence(block, width, file, reading.recipe.exhaustive))
                for token, line, score in events:
                    draft.mention(str(token), 0, score, line, tokens=[token])
                yield draft.finish(numbered=True)


def _is_event(cells: list[str]) -> bool:
    return len(cells) > 2 and cells[2] != "_"


def _sentence(block: Block, width: int, file: File, exhaustive: bool) -> Sentence:
    for line, cells in block:
        if len(cells) != width:
            raise UserError(f"the row has {len(cells)} columns, and the file's first has {width}", file.path, line)
        if "" in cells:
            raise UserError(f"column {cells.index('') + 1} is empty", file.path, line)
    _, tokens, _, *rest = zip(*[cells for _, cells in block], strict=True)
    columns = [() if set(column) == {"_"} else column for column in rest]
    pos, heads, relations, lemmas = [*columns, (), (), (), ()][:4]
    for (line, _), head in zip(block, heads, strict=False):
        if not (head.isdecimal() and float(head) < len(block)):
            raise UserError(f"the head {head!r} is not the index of a token in its sentence", file.path, line)
    return Sentence("0", " ".join(tokens), tokens, lemmas, pos, tuple(map(int, heads)), relations, exhaustive)
