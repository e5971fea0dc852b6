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


def blocks(path: Path) -> Iterator[Block]:
    block: Block = []
    for line, text in lines(path):
        if not (text := text.strip()):
            if block:
                yield _checked(block, path)
            block = []
        elif text[0] != "#":
            cells = text.split("\t")
            block.append((line, [cell.strip() for cell in cells] if " " in text else cells))
            if len(block) > limits.SENTENCE_CHARACTERS:
                raise UserError(
                    f"a sentence is past the limit of {limits.SENTENCE_CHARACTERS:,} characters", path, line
                )
    if block:
        yield _checked(block, path)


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
        for index, block in enumerate(blocks(file.path)):
            width = width or len(block[0][1])
            draft = Draft(reading, str(index), file, block[0][0], split=split)
            draft.sentences.append(_sentence(block, width, file, reading.recipe.exhaustive))
            for token, (line, cells) in enumerate(block):
                if cells[2] != "_":
                    draft.mention(str(token), 0, cells[2], line, tokens=[token])
            yield draft.finish(numbered=True)


def _sentence(block: Block, width: int, file: File, exhaustive: bool) -> Sentence:
    for line, cells in block:
        if len(cells) != width:
            raise UserError(f"the row has {len(cells)} columns, and the file's first has {width}", file.path, line)
        if "" in cells:
            raise UserError(f"column {cells.index('') + 1} is empty", file.path, line)
    _, tokens, _, *rest = zip(*[cells for _, cells in block], strict=True)
    pos, heads, relations, lemmas = [() if set(column) == {"_"} else column for column in [*rest, *[()] * 4][:4]]
    for (line, _), head in zip(block, heads, strict=False):
        if not (head.isdecimal() and float(head) < len(block)):
            raise UserError(f"the head {head!r} is not the index of a token in its sentence", file.path, line)
    return Sentence("0", " ".join(tokens), tokens, lemmas, pos, tuple(map(int, heads)), relations, exhaustive)
