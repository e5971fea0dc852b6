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
        for position, (line, row) in enumerate(json_lines(file.path)):
            try:
                item = msgspec.convert(row, _Item, strict=False)
            except msgspec.ValidationError as error:
                raise UserError(str(error), file.path, line) from error
            native_id = next(str(n) for n in (item.uID, item.file_idx, item.idx, position) if n is not None)
            draft = Draft(reading, native_id, file, line, split=split)
            tokens = tuple(item.text.split())
            targets = [target for target in item.targets if target.label is not None]
            draft.leave_out("no label", len(item.targets) - len(targets))
            exhaustive = reading.recipe.exhaustive and len(targets) == len(item.targets)
            draft.sentences.append(Sentence("0", " ".join(tokens), tokens, exhaustive=exhaustive))
            for target in targets:
                first, end = target.span1
                if not 0 <= first < end <= len(tokens):
                    raise UserError(f"the span [{first}, {end}) is outside the {len(tokens)} tokens", file.path, line)
                known = target.span_text == "" and native_id in reading.recipe.known_faults
                name = str(first) if end == first + 1 else f"{first}-{end}"
                word = None if known else target.span_text
                draft.mention(name, 0, target.label, line, tokens=range(first, end), word=word)
            yield draft.finish(numbered=item.uID is None)
