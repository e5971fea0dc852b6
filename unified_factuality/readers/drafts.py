"""What a reader works with: it opens a draft per document and fills it with native ids and labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from unified_factuality.errors import UserError
from unified_factuality.readers.files import File, words
from unified_factuality.readers.scale import Scale, Value
from unified_factuality.schema.labels import inference_of
from unified_factuality.schema.recipes import CorpusRecipe
from unified_factuality.schema.records import SPLIT_NAMES, Attribute, Document, Mention, Sentence, Span, Split
from unified_factuality.schema.spans import span_text, token_spans, tokens_under
from unified_factuality.textfiles import field_name

_LANGUAGES = {"english": "en", "chinese": "zh", "cn": "zh", "spanish": "es", "italian": "it", "dutch": "nl"}


def language_code(name: str) -> str:
    first = (words(name) or [""])[0]
    return _LANGUAGES.get(first, first)


@dataclass(frozen=True)
class Options:
    """What the user said where the files are silent."""

    language: str | None = None
    split: Split | None = None
    fields: dict[str, str] = field(default_factory=dict)

    def renamed(self, row: dict[str, Any]) -> dict[str, Any]:
        """A row whose keys are `field_name`s, with the user's fields under our names."""
        if not self.fields:
            return row
        theirs = {field_name(name): ours for ours, name in self.fields.items()}
        return {theirs.get(key, key): value for key, value in row.items() if key in theirs or key not in self.fields}


@dataclass(frozen=True, slots=True)
class Entry:
    """A finished document, and where it and each of its mentions came from.

    `numbered`: its native id only counts rows, and starts again in each split.
    """

    document: Document
    split: Split | None
    file: File
    line: int | None
    mention_lines: Sequence[int | None] = ()
    numbered: bool = False


@dataclass
class Reading:
    """One recipe's pass over its files. Tallies are kept per config, for the report."""

    recipe: CorpusRecipe
    options: Options
    inputs: defaultdict[str, dict[File, None]] = field(default_factory=lambda: defaultdict(dict))
    left_out: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    tallies: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @cached_property
    def scale(self) -> Scale:
        return Scale(self.recipe.labels)

    def value(self, native: object, file: File, line: int | None) -> Value:
        if value := self.scale.value(native):
            return value
        raise UserError(f"unknown label {native!r}; expected {self.scale.expected}", file.path, line)

    def config(self, file: File, language: str | None = None, variant: str | None = None) -> str | None:
        """The config for a document. Its language is its own, else the user's, else the one in the file's path."""
        configs = {c.language: name for name, c in self.recipe.configs.items() if c.variant == variant}
        if len(configs) < 2:
            return next(iter(configs.values()), None)
        named = (language_code(word) for name in (file.path.stem, *file.folders[:2]) for word in words(name))
        language = language or self.options.language or next((code for code in named if code in configs), None)
        if language in configs:
            return configs[language]
        cause = f"{self.recipe.corpus} has no language {language!r}" if language else "cannot tell the language"
        raise UserError(cause, file.path, hint=f"Its languages are {', '.join(configs)}; name one with --language.")

    def split(self, file: File, by_name: bool = True) -> Split | None:
        """The split of a file's documents: the user's word, else a pinned file's, else its name's or folder's."""
        config = next(iter(self.recipe.configs.values()))
        pinned = [name for s in config.sources for name, check in s.files.items() if check.endswith(file.sha256)]
        for name in (self.options.split or "", *pinned, *[file.path.stem] * by_name, *file.folders[:1]):
            if len(found := {SPLIT_NAMES[word] for word in words(name) if word in SPLIT_NAMES}) == 1:
                return found.pop()
        if config.splits == "released":
            hint = "Name the file or its folder train, dev or test, or pass --split."
            raise UserError("cannot tell which split this is", file.path, hint=hint)
        return None


class Draft:
    """A document being read."""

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
        self._value = (None, None, None) if label is None else reading.value(label, file, line)
        self._mentions: list[Mention] = []
        self._lines: list[int | None] = []
        self._offsets: tuple[int, list[Span]] = (-1, [])
        reading.inputs[config][file] = None

    def leave_out(self, reason: str, count: int = 1) -> None:
        if count:
            self._reading.left_out[self.config][reason] += count

    def _token_spans(self, sentence: int) -> list[Span]:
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
    ) -> None:
        """Adds a mention by its spans or by its ascending tokens. `word` is what the source says stands there."""
        if tokens:
            offsets, joined = self._token_spans(sentence), list[Span]()
            for at, token in enumerate(tokens):
                follows = at and token == tokens[at - 1] + 1
                joined.append(Span(joined.pop().start, offsets[token].end) if follows else offsets[token])
            spans = joined
        elif self.sentences[sentence].tokens:
            tokens = tokens_under(spans, self._token_spans(sentence))
        text = span_text(self.sentences[sentence].text, spans)
        if word is not None and word.split() != text.split():
            text = word  # for the checks to refuse
        score, name, native = self._reading.value(label, self._file, line)
        inference = inference_of(name, self._value[1]) if name and self._value[1] else None
        rest = tuple([Attribute(*pair) for pair in attributes])
        mention_id = f"{self.id}/{native_id}"
        self._mentions.append(
            Mention(mention_id, sentence, tuple(spans), tuple(tokens), text, score, name, native, inference, rest)
        )
        self._lines.append(line)

    def finish(self, event: str | None = None, numbered: bool = False) -> Entry:
        recipe = self._reading.recipe
        header = self.id, self._native_id, recipe.corpus, recipe.configs[self.config].language
        document = Document(*header, tuple(self.sentences), tuple(self._mentions), event, *self._value)
        return Entry(document, self._split, self._file, self._line, self._lines, numbered)
