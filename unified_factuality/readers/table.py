"""A user's own corpus as a table, with a row for each mention or for each rating of one."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec.structs import replace

from unified_factuality import progress
from unified_factuality.errors import UserError
from unified_factuality.readers.columns import FIELDS, RENAMING_HINT, WANTED, columns_of, missing_fields
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File, split_in, splits_by_name
from unified_factuality.readers.grouping import grouped
from unified_factuality.readers.scale import Value, commonest
from unified_factuality.readers.triggers import MISCOUNTED, trigger_span
from unified_factuality.schema.labels import LABELS, label_of
from unified_factuality.schema.recipes import OWN_LABELS, UNSTATED_LANGUAGE
from unified_factuality.schema.records import Judgement, Sentence, Span, Split, split_named
from unified_factuality.tablefiles import FORMULA, Table, read_tables
from unified_factuality.text.fingerprints import short_hash
from unified_factuality.text.languages import language_code, language_of
from unified_factuality.textfiles import field_name, is_blank, number

__all__ = ["FIELDS", "SUFFIXES", "read", "recognises"]

SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx", ".xlsm", ".xls")
_NO_RATING = ("na", "n/a", "#n/a", "nan", "null", "-", "–", "—")
_EXPORT_COLUMNS = ("judgements", "terms", "sample")


class _Row(msgspec.Struct, array_like=True, gc=False):
    """A row whose text and span are checked. Its values are still cells: what they mean can depend on all rows."""

    source: int
    number: int
    document: str | None
    split: Split | None
    language: str | None
    text: str
    start: int
    end: int
    mention_id: str | None
    score: Any
    label: Any
    ratings: list[tuple[str, Any]]  # annotator, cell
    annotator: str | None
    judgements: str | None
    attributes: list[tuple[str, str]]


def recognises(file: File) -> bool:
    if file.suffix == ".txt":  # as Excel names tab-separated text
        return re.search(rb"\t.*\t.*[\r\n].*\t.*\t", file.head) is not None
    if file.suffix == ".json":
        return re.match(rb"\s*\[\s*\{|\s*\{.*\}\s*\n\s*\{", file.head.removeprefix(b"\xff\xfe")) is not None
    return file.suffix in SUFFIXES


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    return _Corpus(files, reading).documents()


class _Source:
    """A file or a sheet, and where each field is in it."""

    def __init__(self, index: int, file: File, table: Table, split: Split | None, reading: Reading) -> None:
        self.index, self.file, self.table, self.split = index, file, table, split
        self.is_export = "mention_id" in table.names
        self._has_labels = False
        self.terms: set[str] = set()
        self._reading = reading
        places = {"file": file.path.stem, "folder": file.folders[0], "sheet": table.sheet}
        chosen = reading.options.fields
        columns = columns_of(table.names, chosen)
        self._constants = {}
        for field, name in chosen.items():
            if name and field not in columns and not (len(name.split(",")) > 1 and "ratings" in columns):
                if field not in ("annotator", "document") or not places.get(field_name(name)):
                    raise self._lacks(f"the column {name!r} that --field {field} names")
                self._constants[field] = places[field_name(name)]
        if missing := missing_fields(columns):
            raise self._lacks(" and ".join(missing))
        self.columns = {field: names[0] for field, names in columns.items() if field != "ratings"}
        spelled = dict(zip(table.names, table.columns, strict=True))
        self._raters = {name: spelled[name].strip() for name in columns.get("ratings", ())}
        known = {*self.columns.values(), *self._raters, *(_EXPORT_COLUMNS if self.is_export else ())}
        self._attributes = sorted(set(table.names) - known)

    @property
    def is_export_without_classes(self) -> bool:
        has_columns = "label" in self.columns and "native_label" in self.table.names
        return self.is_export and has_columns and not self._has_labels

    def _lacks(self, what: str) -> UserError:
        cause = f"the table lacks {what}; its columns are {', '.join(filter(None, self.table.columns))}"
        return UserError(cause, self.file.path, hint=RENAMING_HINT)

    def rows(self) -> Iterator[_Row]:
        labels = set()
        for place, cells in self.table.rows():
            try:
                row = self._row(place, _unguarded(cells, self.columns) if self.is_export else cells)
            except UserError as error:
                located = self.table.error(error.cause, place, error.hint)
                if error.hint == MISCOUNTED and "trigger" not in self.columns:
                    raise located from error  # never skipped: other rows may hold the wrong words by the same count
                self._reading.faulty(located, self.file)
                continue
            if row.label is not None:
                self._has_labels = True
                if row.score is None:
                    labels.add(str(row.label))
            yield row
        if self._reading.recipe.labels == OWN_LABELS:
            self._refuse_class_indices(labels)

    def _row(self, place: int, cells: dict[str, Any]) -> _Row:
        fields = {field: cells[name] for field, name in self.columns.items() if name in cells} | self._constants
        text = fields.get("text")
        if text is None or isinstance(text, list | dict):
            raise UserError(f"the row has no text; its fields are {', '.join(cells)}")
        text = str(text)
        span = trigger_span(text, fields.get("trigger"), fields.get("start"), fields.get("end"))
        margin = len(text) - len(text.lstrip())
        if self.is_export and "terms" in cells:
            self.terms.add(str(cells["terms"]).strip().lower())
        return _Row(
            self.index,
            place,
            _text_of(fields.get("document")),
            split_named(fields["split"]) if "split" in fields else self.split,
            _language(str(fields["language"])) if "language" in fields else None,
            text.strip(),
            span.start - margin,
            span.end - margin,
            _text_of(cells.get("mention_id")),
            fields.get("score"),
            fields.get("label"),
            [(annotator, cells[name]) for name, annotator in self._raters.items() if _is_rating(cells.get(name))],
            _text_of(fields.get("annotator")),
            _text_of(cells.get("judgements")) if self.is_export else None,
            [(name, str(cells[name]).strip()) for name in self._attributes if name in cells],
        )

    def _refuse_class_indices(self, labels: set[str]) -> None:
        values = {number(label) for label in labels}
        indices = sorted(int(value) for value in values if value is not None and value.is_integer() and value >= -1)
        if values and len(indices) == len(values):
            column = self.columns["label"]
            shown = ", ".join(map(str, indices[:8]))
            cause = f"the column {column!r} holds only {shown}, which may be scores from -3 to 3 or class indices"
            hint = (
                f"For scores, pass --field score={column}. For class indices, write the classes' names"
                f' ({", ".join(LABELS)}), or map them in a --recipe: [labels.scores] "0" = 3, and so on.'
            )
            raise UserError(cause, self.file.path, hint=hint)


_language = lru_cache(maxsize=256)(language_code)


def _text_of(cell: object) -> str | None:
    return None if cell is None else str(cell).strip()


def _is_rating(cell: object) -> bool:
    return not is_blank(cell) and str(cell).strip().lower() not in _NO_RATING


def _unguarded(cells: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
    """A row of `uf export`, without the apostrophes that keep its cells from being formulas."""
    plain = dict(cells)
    for name, cell in cells.items():
        if isinstance(cell, str) and cell.startswith("'") and FORMULA.match(cell, 1):
            plain[name] = cell[1:]
    if plain.get(columns["text"]) != cells.get(columns["text"]):
        for name in (columns.get("start", ""), columns.get("end", "")):
            if (offset := number(cells.get(name))) is not None:
                plain[name] = offset - 1
    return plain


class _Corpus:
    """Gathers the rows of all tables into documents."""

    def __init__(self, files: Sequence[File], reading: Reading) -> None:
        self._files, self._reading = files, reading
        self._sources: list[_Source] = []
        self._sample_texts: list[str] = []
        self._ties: list[str] = []
        self._language: str | None = None
        self._is_multilingual = False

    def documents(self) -> Iterator[ReadDocument]:
        groups = grouped(self._keyed_rows())  # has read every row once it returns the first group
        for count, (_, rows) in enumerate(groups):
            if count == 0:
                self._restore_export_settings()
                self._find_language()
            yield self._document(rows, rows[0].document or str(count))
        if self._ties:
            progress.say(
                f"The annotators' classes tie on {len(self._ties):,} of the mentions, first in {self._ties[0]}."
                " These get the mean of the tied classes, and the attribute `tie`."
            )

    def _open_sources(self) -> Iterator[_Source]:
        options = self._reading.options

        def is_header(names: Collection[str]) -> bool:
            return not missing_fields(columns_of(names, options.fields))

        for file, named_split in splits_by_name(self._files).items():
            for table in read_tables(file.path, is_header, WANTED, options.encoding, RENAMING_HINT):
                split = options.split or split_in(table.sheet or "") or named_split
                self._sources.append(_Source(len(self._sources), file, table, split, self._reading))
                yield self._sources[-1]

    def _keyed_rows(self) -> Iterator[tuple[str, _Row]]:
        first, next_sample = None, 0
        for count, row in enumerate(row for source in self._open_sources() for row in source.rows()):
            first = first or row
            if (row.split is None) != (first.split is None):
                hint = "Give each row a split, or name each file or its folder train, dev or test."
                raise self._error(row if first.split else first, "the row has no split, but others have", hint)
            if (row.document is None) != (first.document is None):
                raise self._error(row if first.document else first, "the row has no document, but others have")
            if count == next_sample:  # every early row, and ever fewer of the later ones
                self._sample_texts.append(row.text)
                next_sample += 1 + count // 10
            yield f"document {row.document}" if row.document else f"{row.split} {short_hash(row.text)}", row

    def _error(self, row: _Row, cause: str, hint: str | None = None) -> UserError:
        return self._sources[row.source].table.error(cause, row.number, hint)

    def _restore_export_settings(self) -> None:
        """What `uf export` recorded of its corpus: terms that restrict it, and that it has no classes."""
        recipe = self._reading.recipe
        stated = {recipe.licence.terms}.union(*(source.terms for source in self._sources))
        if strict := [terms for terms in ("restricted", "non-commercial") if terms in stated]:
            recipe = replace(recipe, licence=replace(recipe.licence, terms=strict[0]))
        if all(source.is_export_without_classes for source in self._sources):
            recipe = replace(recipe, labels=replace(recipe.labels, classes=False))
        self._reading.recipe = recipe

    def _find_language(self) -> None:
        """One sentence says little of its language, so the table's is taken, unless rows differ in theirs."""
        stated = [config.language for config in self._reading.recipe.configs.values()]
        if stated == [UNSTATED_LANGUAGE] and not all("language" in source.columns for source in self._sources):
            self._language = language_of(" ".join(self._sample_texts))
            self._is_multilingual = any(language_of(t, self._language) != self._language for t in self._sample_texts)

    def _document(self, rows: list[_Row], native_id: str) -> ReadDocument:
        top, reading = rows[0], self._reading
        source = self._sources[top.source]
        sentences: dict[str, int] = {}
        mentions: dict[str, list[_Row]] = {}
        for row in rows:
            if row.split != top.split:
                raise self._error(row, f"the document {row.document} is in two splits: {top.split} and {row.split}")
            name = f"{sentences.setdefault(row.text, len(sentences))}.{row.start}-{row.end}"
            if row.mention_id:  # FactBank can have two mentions on one span
                name += f".{row.mention_id.rpartition('/')[2]}"
            mentions.setdefault(name, []).append(row)
        language = top.language or self._language
        if self._is_multilingual and not top.language:
            language = language_of(" ".join(sentences), language)
        draft = Draft(reading, native_id, source.file, top.number, language=language, split=top.split)
        if top.split is None and reading.recipe.configs[draft.config].splits == "released":
            hint = "Add a split column, name the file train, dev or test, or pass --split."
            raise self._error(top, "the row has no split", hint)
        draft.sentences += [
            Sentence(str(i), text, exhaustive=reading.recipe.exhaustive) for text, i in sentences.items()
        ]
        for name, its_rows in mentions.items():
            row = its_rows[0]
            try:
                self._add_mention(draft, name, sentences[row.text], its_rows)
            except UserError as error:
                reading.faulty(error, self._sources[row.source].file, config=draft.config)
                draft.sentences[sentences[row.text]] = Sentence(str(sentences[row.text]), row.text)
        for index in {row.source for row in rows}:
            reading.inputs[draft.config][self._sources[index].file] = None
        return draft.finish()

    def _add_mention(self, draft: Draft, name: str, sentence: int, rows: list[_Row]) -> None:
        values, repeats = self._values_by_annotator(rows)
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
        draft.leave_out("a repeated row", repeats)

    def _values_by_annotator(self, rows: list[_Row]) -> tuple[dict[str | None, Value], int]:
        """A mention's values, its own under None, and how many of its rows only repeat an earlier one."""
        values: dict[str | None, Value] = {}
        origins: dict[str | None, _Row] = {}
        repeats = 0
        for row in rows:
            given: dict[str | None, Value] = {annotator: self._value(cell, row) for annotator, cell in row.ratings}
            if own := self._own_value(row):
                given[row.annotator] = own
            if given and given.keys() <= values.keys():
                repeats += 1
            for annotator, value in given.items():
                if values.setdefault(annotator, value) != value:
                    raise self._conflict(row, origins[annotator], annotator)
                origins.setdefault(annotator, row)
        if None in values and len(values) > 1 and not rows[0].ratings:
            raise self._error(origins[None], "the row has no annotator, but others for the same mention have")
        return values, repeats

    def _conflict(self, row: _Row, earlier: _Row, annotator: str | None) -> UserError:
        source = self._sources[earlier.source]
        place = source.table.place(earlier.number)
        if source.file != self._sources[row.source].file:
            place += f" of {source.file.shown}"
        if annotator:
            return self._error(row, f"{place} gives the same mention another value from {annotator}")
        hint = "If these are several annotators, pass --field annotator=COLUMN, or =sheet, =file or =folder."
        return self._error(row, f"{place} gives the same mention another value", hint)

    def _value(self, cell: object, row: _Row) -> Value:
        scale = self._reading.scale
        if (value := scale.value(cell)) is None:
            raise self._error(row, f"unknown label {cell!r}; expected {scale.expected}")
        if not -3 <= value[0] <= 3:
            hint = 'Put the scores on that scale, or map them in a --recipe: [labels.scores] "7" = 3, and so on.'
            raise self._error(row, f"the score {value[0]:g} is outside [-3, +3]", hint)
        return value

    def _own_value(self, row: _Row) -> Value | None:
        cells = [cell for cell in (row.score, row.label) if cell is not None]
        if row.annotator:
            cells = list(filter(_is_rating, cells))
        if not cells:
            return None
        value = self._value(cells[0], row)
        if len(cells) == 2:
            score, its_class = value[0], label_of(value[0])
            if number(row.label) not in (score, LABELS.index(its_class)):  # `datasets` writes a class as its index
                other, _, native = self._value(row.label, row)
                is_ours = native in OWN_LABELS.scores
                if (is_ours and label_of(other) != its_class) or native == repr(other):
                    raise self._error(row, f"the score {score:g} is in the class {its_class}, not {row.label}")
        return value

    def _agreed(self, values: list[Value], row: _Row) -> tuple[Value, str | None]:
        """The mean of ratings, or of those in the commonest class if all are classes; and the classes that tie."""
        scale = self._reading.scale
        are_labels = "label" in self._reading.options.fields or "label" in self._sources[row.source].columns
        if row.score is not None:
            are_labels = False
        # A recipe's "1" is a point of a rating scale in a column of scores, and a class in a column of labels.
        if any(native == repr(score) or (number(native) is not None and not are_labels) for score, _, native in values):
            return scale.mean(values), None
        classes = commonest(values)
        tie = " ".join(classes) if len(classes) > 1 else None
        return scale.mean([value for members in classes.values() for value in members]), tie

    def _exported_judgements(self, row: _Row, cell: str) -> list[Judgement]:
        try:
            return msgspec.json.decode(cell, type=list[Judgement])
        except msgspec.DecodeError as error:
            raise self._error(row, f"the judgements are not as `uf export` writes them: {error}") from error


def _joined_attributes(rows: list[_Row]) -> list[tuple[str, str]]:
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
