"""What a reader works with: it opens a draft per document and fills it with native ids and labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.readers.files import File, words
from unified_factuality.readers.scale import Scale, Value
from unified_factuality.schema.labels import inference_of
from unified_factuality.schema.recipes import CorpusRecipe, Origin, checksum
from unified_factuality.schema.records import (
    SPLIT_NAMES,
    Attribute,
    Document,
    Evidence,
    Judgement,
    Mention,
    Sentence,
    Span,
    Split,
)
from unified_factuality.schema.spans import span_text, token_spans, tokens_under
from unified_factuality.text.languages import base_language, language_code
from unified_factuality.textfiles import field_name

_SKIP_HINT = "With --skip-faulty, faulty items are left out and listed."


@dataclass(frozen=True)
class ReadOptions:
    """What the user said where the files are silent."""

    language: str | None = None
    split: Split | None = None
    fields: dict[str, str] = field(default_factory=dict)
    encoding: str | None = None
    skip_faulty: bool = False

    def renamed(self, row: dict[str, Any]) -> dict[str, Any]:
        """A row whose keys are `field_name`s, with the user's fields under our names."""
        if not self.fields:
            return row
        theirs = {field_name(name): ours for ours, name in self.fields.items()}
        return {theirs.get(key, key): value for key, value in row.items() if key in theirs or key not in self.fields}


@dataclass(frozen=True, slots=True)
class ReadDocument:
    """A finished document, and where it and each of its mentions came from.

    `numbered`: its native id only counts rows, and starts again in each split.
    """

    document: Document
    split: Split | None
    file: File
    line: int | None
    mention_lines: Sequence[int | None] = ()
    numbered: bool = False


@dataclass(frozen=True)
class FaultyItem:
    """A row, mention or document that was repaired or left out, with the number of `mentions` that were lost.

    `config` is None while the reader cannot tell it.
    """

    config: str | None
    file: Path
    line: int | None
    cause: str
    mentions: int


class Pin(NamedTuple):
    """The config whose source has a file with this checksum, and its name there."""

    config: str
    name: str


@dataclass
class Reading:
    """One recipe's pass over its files. What goes into the report is kept per config.

    A file that gives no document is an error, unless its reader calls it `redundant` or lists it as `passed_over`.
    """

    recipe: CorpusRecipe
    options: ReadOptions
    inputs: defaultdict[str, dict[File, None]] = field(default_factory=lambda: defaultdict(dict))
    left_out: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    tallies: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    faulty_items: list[FaultyItem] = field(default_factory=list)
    redundant: set[File] = field(default_factory=set)
    passed_over: list[File] = field(default_factory=list)
    origins: defaultdict[str, set[Origin]] = field(default_factory=lambda: defaultdict(set))
    _pins_found: dict[File, Pin | None] = field(default_factory=dict)

    @cached_property
    def _pins(self) -> dict[str, Pin]:
        return {
            pinned: Pin(config, name)
            for config, settings in self.recipe.configs.items()
            for source in settings.sources
            for name, pinned in source.files.items()
        }

    def pin(self, file: File) -> Pin | None:
        if file not in self._pins_found:
            kinds = {pinned.partition(":")[0] for pinned in self._pins}
            checksums = [checksum(file.path, kind) for kind in kinds]
            self._pins_found[file] = next((self._pins[found] for found in checksums if found in self._pins), None)
        return self._pins_found[file]

    @cached_property
    def scale(self) -> Scale:
        return Scale(self.recipe.labels)

    def value(self, native: object, file: File, line: int | None) -> Value:
        if value := self.scale.value(native):
            return value
        raise UserError(f"unknown label {native!r}; expected {self.scale.expected}", file.path, line)

    def judgement(
        self, native: object, file: File, line: int | None, *, source: Sequence[str] = (), annotator: str | None = None
    ) -> Judgement:
        return Judgement(tuple(source), annotator, *self.value(native, file, line))

    def faulty(self, error: UserError, file: File, *, mentions: int = 1, config: str | None = None) -> None:
        """Lists an item that the caller then leaves out with its `mentions`, or raises if the user should mend it.

        Nobody can be asked to mend a pinned file.
        """
        if not (self.options.skip_faulty or self.recipe.skip_faulty or self.pin(file)):
            hint = error.hint or ""
            if _SKIP_HINT not in hint:
                hint = f"{hint} {_SKIP_HINT}".strip()
            raise UserError(error.cause, error.file or file.path, error.line, hint) from error
        self.faulty_items.append(FaultyItem(config, file.shown, error.line, error.cause, mentions))

    @contextmanager
    def item(self, file: File, *, mentions: int = 1, config: str | None = None) -> Iterator[None]:
        """A block that reads one item. A `UserError` ends the block and makes the item `faulty`."""
        try:
            yield
        except UserError as error:
            self.faulty(error, file, mentions=mentions, config=config)

    def config(self, file: File, language: str | None = None, variant: str | None = None) -> str | None:
        """The config for a document: a pinned file's, else by its own language, the user's, or one in its path."""
        configs = {c.language: name for name, c in self.recipe.configs.items() if c.variant == variant}
        if len(configs) < 2:
            return next(iter(configs.values()), None)
        if pin := self.pin(file):
            return pin.config
        language = language or self.options.language
        names = [language] if language else [w for name in (file.path.stem, *file.folders[:2]) for w in words(name)]
        for name in names:
            with suppress(UserError):  # most words of a path are no language
                code = name if name in configs else language_code(name)
                if config := configs.get(code) or configs.get(base_language(code)):
                    return config
        cause = f"{self.recipe.corpus} has no language {language!r}" if language else "cannot tell the language"
        raise UserError(cause, file.path, hint=f"Its languages are {', '.join(configs)}; name one with --language.")

    def split(self, file: File, by_name: bool = True) -> Split | None:
        """The split of a file's documents: the user's word, else a pinned file's, else its name's or folder's."""
        config = next(iter(self.recipe.configs.values()))
        pin = self.pin(file)
        own_name = file.path.stem if by_name else ""
        for name in (self.options.split or "", pin.name if pin else "", own_name, *file.folders[:1]):
            if len(found := {SPLIT_NAMES[word] for word in words(name) if word in SPLIT_NAMES}) == 1:
                return found.pop()
        if config.splits == "released":
            hint = "Name the file or its folder train, dev or test, or pass --split."
            raise UserError("cannot tell which split this is", file.path, hint=hint)
        return None


class Draft:
    """A document being read. `language` is the code that the file gives it, if any."""

    def __init__(
        self,
        reading: Reading,
        native_id: str,
        file: File,
        line: int | None,
        *,
        language: str | None = None,
        variant: str | None = None,
        split: Split | None = None,
        label: object = None,
    ) -> None:
        config = reading.config(file, language, variant)
        if config is None:
            raise UserError("the recipe has no config without a variant", file.path)
        self.config = config
        self.id = f"{config}/{split}/{native_id}" if split else f"{config}/{native_id}"
        self.sentences: list[Sentence] = []
        self._reading, self._native_id, self._file, self._line, self._split = reading, native_id, file, line, split
        self.language = reading.recipe.configs[config].language
        if language and len(reading.recipe.configs) == 1:
            self.language = language
        self._value = (None, None, None) if label is None else reading.value(label, file, line)
        self._mentions: list[Mention] = []
        self._lines: list[int | None] = []
        self._offsets: tuple[int, list[Span]] = (-1, [])
        reading.inputs[config][file] = None

    def leave_out(self, reason: str, count: int = 1, sentence: int | None = None) -> None:
        """Counts mentions that the corpus gives no usable value. The `sentence` that loses one is not exhaustive."""
        if count:
            self._reading.left_out[self.config][reason] += count
            self.mark_incomplete(sentence)

    def faulty(self, cause: str, line: int | None, sentence: int | None = None, mentions: int = 1) -> None:
        """`Reading.faulty` for a part of this document."""
        error = UserError(cause, self._file.path, line)
        self._reading.faulty(error, self._file, mentions=mentions, config=self.config)
        self.mark_incomplete(sentence)

    def mark_incomplete(self, sentence: int | None) -> None:
        if sentence is not None:
            self.sentences[sentence] = replace(self.sentences[sentence], exhaustive=False)

    def token_spans(self, sentence: int) -> list[Span]:
        if self._offsets[0] != sentence:
            self._offsets = sentence, token_spans(self.sentences[sentence])
        return self._offsets[1]

    def mention(
        self,
        native_id: str,
        sentence: int,
        label: object,
        line: int | None,
        *,
        spans: Sequence[Span] = (),
        tokens: Sequence[int] = (),
        word: str | None = None,
        attributes: Iterable[tuple[str, str]] = (),
        judgements: Iterable[Judgement] = (),
        evidence: Iterable[Evidence] = (),
    ) -> None:
        """Adds a mention by its spans or by its ascending tokens.

        `label` is a native value, or a finished `Value`. `word` is what the source says stands there.
        """
        try:
            score, name, native = label if isinstance(label, tuple) else self._reading.value(label, self._file, line)
        except UserError as error:
            self.faulty(error.cause, line, sentence)
            return
        if tokens:
            spans = _joined(tokens, self.token_spans(sentence))
        elif self.sentences[sentence].tokens:
            tokens = tokens_under(spans, self.token_spans(sentence))
        text = span_text(self.sentences[sentence].text, spans)
        if word is not None and word.split() != text.split():
            text = word  # for the checks to refuse
        mention = Mention(
            id=f"{self.id}/{native_id}",
            sentence=sentence,
            spans=tuple(spans),
            tokens=tuple(tokens),
            text=text,
            score=score,
            label=name,
            native_label=native,
            inference_label=inference_of(name, self._value[1]) if name and self._value[1] else None,
            attributes=tuple([Attribute(*pair) for pair in attributes]),
            judgements=tuple(judgements),
            evidence=tuple(evidence),
        )
        self._mentions.append(mention)
        self._lines.append(line)

    def finish(
        self, event: str | None = None, numbered: bool = False, evidence: Iterable[Evidence] = ()
    ) -> ReadDocument:
        score, label, native_label = self._value
        document = Document(
            id=self.id,
            native_id=self._native_id,
            corpus=self._reading.recipe.corpus,
            language=self.language,
            sentences=tuple(self.sentences),
            mentions=tuple(self._mentions),
            event=event,
            score=score,
            label=label,
            native_label=native_label,
            evidence=tuple(evidence),
        )
        return ReadDocument(document, self._split, self._file, self._line, self._lines, numbered)


def _joined(tokens: Sequence[int], offsets: Sequence[Span]) -> list[Span]:
    """A span for each run of neighbouring tokens."""
    spans: list[Span] = []
    previous = None
    for token in tokens:
        if previous == token - 1:
            spans[-1] = Span(spans[-1].start, offsets[token].end)
        else:
            spans.append(offsets[token])
        previous = token
    return spans
