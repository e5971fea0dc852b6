"""Span JSON Lines, as Jiang and de Marneffe (2021) prepared them: spans count whitespace-separated tokens."""

from collections.abc import Iterator, Sequence

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Sentence
from unified_factuality.textfiles import json_lines

SUFFIXES = (".jsonl",)


class _Target(msgspec.Struct):
    span1: tuple[int, int]
    label: float | str | None = None
    span_text: str | None = None


class _Item(msgspec.Struct):
    text: str
    targets: list[_Target]
    idx: int | str | None = None
    file_idx: int | str | None = None
    uID: int | str | None = None


def recognises(file: File) -> bool:
    head = file.head
    return head.lstrip().startswith(b"{") and b'"targets"' in head and b'"span1"' in head


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    for file in files:
        split = reading.split(file)
        for position, (line, row) in enumerate(json_lines(file.path, reading.options.encoding)):
            with reading.item(file):
                try:
                    item = msgspec.convert(row, _Item, strict=False)
                except msgspec.ValidationError as error:
                    raise UserError(str(error), file.path, line) from error
                native_id = next(str(n) for n in (item.uID, item.file_idx, item.idx, position) if n is not None)
                draft = Draft(reading, native_id, file, line, split=split)
                _fill(draft, item, line, reading.recipe.exhaustive, native_id in reading.recipe.known_faults)
                yield draft.finish(numbered=item.uID is None)


def _fill(draft: Draft, item: _Item, line: int, exhaustive: bool, may_lack_text: bool) -> None:
    tokens = tuple(item.text.split())
    draft.sentences.append(Sentence("0", " ".join(tokens), tokens, exhaustive=exhaustive))
    for target in item.targets:
        first, end = target.span1
        if target.label is None:
            draft.leave_out("no label", sentence=0)
        elif not 0 <= first < end <= len(tokens):
            draft.faulty(f"the span [{first}, {end}) is outside the {len(tokens)} tokens", line, sentence=0)
        else:
            name = str(first) if end == first + 1 else f"{first}-{end}"
            word = None if may_lack_text and not target.span_text else target.span_text
            draft.mention(name, 0, target.label, line, tokens=range(first, end), word=word)
