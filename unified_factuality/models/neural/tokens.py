"""Text to an encoder's token ids. It needs neither torch nor transformers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tokenizers import Tokenizer

from unified_factuality.schema.records import Span

Rows = Sequence[Sequence[int]]

LONGEST = 512  # attention's cost is quadratic, so longer sentences are windowed even where the encoder takes them
_SURROGATES = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Tokens:
    """A whole text's tokens, however many, without special tokens. `starts` and `ends` count characters."""

    ids: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]

    def under(self, span: Span) -> range:
        """The tokens that a span touches; empty if the tokenizer dropped its characters."""
        return range(bisect_right(self.ends, span.start), bisect_left(self.starts, span.end))


class Tokeniser:
    """`prefix` and `suffix` are the special tokens around a sequence, and `room` the most tokens of text between them.

    `definition` is the content of a tokenizer.json, and `positions` the longest sequence that the encoder takes.
    """

    def __init__(self, definition: str, positions: int) -> None:
        self.definition, self.positions = definition, positions
        self._splitter = Tokenizer.from_str(definition)
        self._splitter.no_padding()
        self._splitter.no_truncation()
        probe = self._splitter.encode("a")
        text = [at for at, special in enumerate(probe.special_tokens_mask) if not special]
        self.prefix: list[int] = probe.ids[: text[0]]
        self.suffix: list[int] = probe.ids[text[-1] + 1 :]
        self.room = min(LONGEST, positions) - len(self.prefix) - len(self.suffix)

    def tokenise(self, texts: Sequence[str]) -> list[Tokens]:
        """Equal texts are tokenised once. "[SEP]" or "<pad>" in a text is text."""
        if not self._splitter.encode_special_tokens:  # set here, as a copy or a pickle forgets it
            self._splitter.encode_special_tokens = True
        tokens = {}
        for text in dict.fromkeys(texts):
            found = self._splitter.encode(_SURROGATES.sub("\ufffd", text), add_special_tokens=False)
            tokens[text] = Tokens(found.ids, [start for start, _ in found.offsets], [end for _, end in found.offsets])
        return [tokens[text] for text in texts]

    def wrap(self, ids: Sequence[int]) -> list[int]:
        """Adds the special tokens to at most `room` ids."""
        return [*self.prefix, *ids, *self.suffix]

    def window(self, tokens: Tokens, around: int = 0, room: int | None = None) -> list[int]:
        """A sequence to encode: the text, or if it is longer than `room`, the part centred on the token `around`."""
        room = min(room or self.room, self.room)
        start = max(0, min(around - room // 2, len(tokens.ids) - room))
        return self.wrap(tokens.ids[start : start + room])


def runs_of(sizes: Iterable[int], budget: int) -> Iterator[slice]:
    """Cuts a sequence into runs whose sizes add up to at most `budget`, or that hold one item."""
    start = stop = total = 0
    for size in sizes:
        if stop > start and total + size > budget:
            yield slice(start, stop)
            start, total = stop, 0
        stop, total = stop + 1, total + size
    if stop > start:
        yield slice(start, stop)
