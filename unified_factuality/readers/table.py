"""A user's own corpus as a table, with a row for each mention or for each rating of one."""

import re
from collections.abc import Collection, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from unified_factuality import progress
from unified_factuality.errors import UserError
from unified_factuality.readers.columns import RENAMING_HINT, WANTED, columns_of, missing_fields
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File, split_in, splits_by_name
from unified_factuality.readers.grouping import grouped
from unified_factuality.readers.scale import Value, commonest
from unified_factuality.readers.table_rows import Row, Source, refuse_class_indices
from unified_factuality.schema.labels import LABELS, label_of
from unified_factuality.schema.recipes import OWN_LABELS
from unified_factuality.schema.records import Judgement, Sentence, Span
from unified_factuality.tablefiles import read_tables
from unified_factuality.text.fingerprints import short_hash
from unified_factuality.textfiles import number

SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", ".xlsm", ".xls")


def recognises(file: File) -> bool:
    if file.suffix == ".txt":  # as Excel names tab-separated text
        return sum(line.count(b"\t") >= 2 for line in file.head.splitlines()) >= 2
    if file.suffix == ".json":
        return re.match(rb"\s*\[\s*\{|\s*\{.*\}\s*\n\s*\{", file.head.removeprefix(b"\xff\xfe")) is not None
    return file.suffix in SUFFIXES


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    return _Corpus(files, reading).documents()


class _Corpus:
    """Gathers the rows of all tables into documents."""

    def __init__(self, files: Sequence[File], reading: Reading) -> None:
        self._files, self._reading = files, reading
        self._sources: list[Source] = []
        self._ties: list[str] = []

    def documents(self) -> Iterator[ReadDocument]:
        reading = self._reading
        groups = grouped(self._keyed_rows())  # has read every row once it returns the first group
        for count, (_, rows) in enumerate(groups):
            if count == 0 and not reading.inputs and all(s.has_null_classes for s in self._sources):
                reading.recipe = replace(reading.recipe, labels=replace(reading.recipe.labels, classes=False))
            yield self._document(rows, rows[0].document or str(count))
        for config in reading.inputs:
            reading.origins[config].update(*(source.origins for source in self._sources))
        if self._ties:
            progress.say(
                f"The annotators' classes tie on {len(self._ties):,} of the mentions, first in {self._ties[0]}."
                " These get the mean of the tied classes, and the attribute `tie`."
            )

    def _open_sources(self) -> Iterator[Source]:
        options = self._reading.options
        chosen = self._reading.recipe.fields | options.fields

        def is_header(names: Collection[str]) -> bool:
            return not missing_fields(columns_of(names, chosen))

        for file, named_split in splits_by_name(self._files).items():
            for table in read_tables(file.path, is_header, WANTED, options.encoding, RENAMING_HINT):
                split = options.split or split_in(table.sheet or "") or named_split
                self._sources.append(Source(len(self._sources), file, table, split, self._reading))
                yield self._sources[-1]

    def _keyed_rows(self) -> Iterator[tuple[str, Row]]:
        first = None
        for row in (row for source in self._open_sources() for row in source.rows()):
            first = first or row
            if (row.split is None) != (first.split is None):
                hint = "Give each row a split, or name each file or its folder train, dev or test."
                raise self._error(row if first.split else first, "the row has no split, but others have", hint)
            if (row.document is None) != (first.document is None):
                raise self._error(row if first.document else first, "the row has no document, but others have")
            if row.document:
                yield f"document {row.document}", row
            else:
                yield f"{row.split} {short_hash(_spaced_alike(row.text))}", row
        if self._reading.recipe.labels == OWN_LABELS:
            refuse_class_indices(self._sources)

    def _error(self, row: Row, cause: str, hint: str | None = None) -> UserError:
        return self._sources[row.source].table.error(cause, row.number, hint)

    def _document(self, rows: list[Row], native_id: str) -> ReadDocument:
        top, reading = rows[0], self._reading
        source = self._sources[top.source]
        texts: list[str] = []
        sentences: dict[str, int] = {}
        mentions: dict[str, tuple[int, list[Row]]] = {}
        for row in rows:
            if row.split != top.split:
                raise self._error(row, f"the document {row.document} is in two splits: {top.split} and {row.split}")
            sentence = sentences.setdefault(_spaced_alike(row.text), len(sentences))
            if sentence == len(texts):
                texts.append(row.text)
            elif row.text != texts[sentence]:
                _move_span(row, texts[sentence])
            name = f"{sentence}.{row.start}-{row.end}"
            if row.mention_id:  # FactBank can have two mentions on one span
                name += f".{row.mention_id.rpartition('/')[2]}"
            mentions.setdefault(name, (sentence, []))[1].append(row)
        draft = Draft(reading, native_id, source.file, top.number, language=top.language, split=top.split)
        if top.split is None and reading.recipe.configs[draft.config].splits == "released":
            hint = "Add a split column, name the file train, dev or test, or pass --split."
            raise self._error(top, "the row has no split", hint)
        for index, text in enumerate(texts):
            exhaustive = reading.recipe.exhaustive and text not in source.faulty_texts
            draft.sentences.append(Sentence(str(index), text, exhaustive=exhaustive))
        for name, (sentence, its_rows) in mentions.items():
            try:
                self._add_mention(draft, name, sentence, its_rows)
            except UserError as error:
                reading.faulty(error, self._sources[its_rows[0].source].file, config=draft.config)
                draft.sentences[sentence] = Sentence(str(sentence), texts[sentence])
        for index in {row.source for row in rows}:
            reading.inputs[draft.config][self._sources[index].file] = None
        return draft.finish()

    def _add_mention(self, draft: Draft, name: str, sentence: int, rows: list[Row]) -> None:
        values, repeats = self._values_by_annotator(rows, draft.config)
        value = values.pop(None, None)
        attributes = _joined_attributes(rows)
        judgements = [Judgement((), annotator, *values[annotator]) for annotator in sorted(filter(None, values))]
        if value is None:
            if not values:
                raise self._error(rows[0], "the row has neither a score nor a label")
            value, tie = self._agreed(list(values.values()), rows[0])
            if tie:
                attributes.append(("tie", tie))
                self._reading.tallies[draft.config]["ties between classes"] += 1
                source = self._sources[rows[0].source]
                self._ties.append(f"{source.table.place(rows[0].number)} of {source.file.path.name}")
        row = rows[0]
        if row.judgements:
            judgements += self._exported_judgements(row, row.judgements)
        spans = [Span(row.start, row.end)]
        draft.mention(name, sentence, value, row.number, spans=spans, attributes=attributes, judgements=judgements)
        if repeats:
            draft.leave_out("a repeated row", repeats)

    def _values_by_annotator(self, rows: list[Row], config: str) -> tuple[dict[str | None, Value], int]:
        """A mention's values, its own under None, and how many of its rows only repeat an earlier one."""
        values: dict[str | None, Value] = {}
        origins: dict[str | None, Row] = {}
        repeats = 0
        for row in rows:
            given: dict[str | None, Value] = {annotator: self._value(cell, row) for annotator, cell in row.ratings}
            if own := self._own_value(row):
                given[row.annotator] = own
            if not given:
                self._reading.tallies[config]["rows without a value"] += 1
            elif given.keys() <= values.keys():
                repeats += 1
            for annotator, value in given.items():
                if values.setdefault(annotator, value) != value:
                    raise self._conflict(row, origins[annotator], annotator)
                origins.setdefault(annotator, row)
        if None in values and len(values) > 1 and not rows[0].ratings:
            raise self._error(origins[None], "the row has no annotator, but others for the same mention have")
        return values, repeats

    def _conflict(self, row: Row, earlier: Row, annotator: str | None) -> UserError:
        source = self._sources[earlier.source]
        place = source.table.place(earlier.number)
        if source.file != self._sources[row.source].file:
            place += f" of {source.file.shown}"
        if annotator:
            return self._error(row, f"{place} gives the same mention another value from {annotator}")
        hint = "If these are several annotators, pass --field annotator=COLUMN, or =sheet, =file or =folder."
        return self._error(row, f"{place} gives the same mention another value", hint)

    def _value(self, cell: object, row: Row) -> Value:
        scale = self._reading.scale
        if (value := scale.value(cell)) is None:
            raise self._error(row, f"unknown label {cell!r}; expected {scale.expected}")
        if not -3 <= value[0] <= 3:
            hint = 'Put the scores on that scale, or map them in a --recipe: [labels.scores] "7" = 3, and so on.'
            raise self._error(row, f"the score {value[0]:g} is outside [-3, +3]", hint)
        return value

    def _own_value(self, row: Row) -> Value | None:
        if row.score is None:
            return None if row.label is None else self._value(row.label, row)
        value = self._value(row.score, row)
        if row.label is not None:
            self._check_label(row, value[0])
        return value

    def _check_label(self, row: Row, score: float) -> None:
        """A label beside a score must be its class. A recipe's own label names may cut the scale elsewhere."""
        its_class = label_of(score)
        if number(row.label) in (score, LABELS.index(its_class)):  # `datasets` writes a class as its index
            return
        other, _, native = self._value(row.label, row)
        is_number = native == repr(other)
        if is_number or (native in OWN_LABELS.scores and label_of(other) != its_class):
            raise self._error(row, f"the score {score:g} is in the class {its_class}, not {row.label}")

    def _agreed(self, values: list[Value], row: Row) -> tuple[Value, str | None]:
        """The mean of ratings, or of those in the commonest class if all are classes; and the classes that tie."""
        scale = self._reading.scale
        are_labels = bool(self._sources[row.source].label_columns) and row.score is None
        # A recipe's "1" is a point of a rating scale in a column of scores, and a class in a column of labels.
        if any(native == repr(score) or (number(native) is not None and not are_labels) for score, _, native in values):
            return scale.mean(values), None
        classes = commonest(values)
        tie = " ".join(classes) if len(classes) > 1 else None
        return scale.mean([value for members in classes.values() for value in members]), tie

    def _exported_judgements(self, row: Row, cell: str) -> list[Judgement]:
        try:
            return msgspec.json.decode(cell, type=list[Judgement])
        except msgspec.DecodeError as error:
            raise self._error(row, f"the judgements are not as `uf export` writes them: {error}") from error


def _spaced_alike(text: str) -> str:
    """Rows whose texts differ only in white space are of one sentence. Case and punctuation can change a value."""
    return " ".join(text.split())


def _move_span(row: Row, text: str) -> None:
    """Onto the same characters of a text that is spaced otherwise."""
    places = [place for place, character in enumerate(text) if not character.isspace()]
    before, through = (len("".join(row.text[:offset].split())) for offset in (row.start, row.end))
    row.start, row.end = places[before], places[through - 1] + 1


def _joined_attributes(rows: list[Row]) -> list[tuple[str, str]]:
    """Those that all of a mention's rows share, then the others, each under the name of its annotator."""
    if len(rows) == 1:
        return rows[0].attributes
    shared = [pair for pair in rows[0].attributes if all(pair in row.attributes for row in rows)]
    others = {
        (f"{row.annotator}.{name}" if row.annotator else name, value)
        for row in rows
        for name, value in row.attributes
        if (name, value) not in shared
    }
    return shared + sorted(others)
