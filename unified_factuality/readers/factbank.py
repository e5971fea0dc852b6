"""FactBank 1.0: the author's view of each event, and the variant that the 2017 code made."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple, TypeVar

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.readers.grouping import grouped
from unified_factuality.schema.records import Judgement, Sentence, Split
from unified_factuality.text.fingerprints import fingerprint
from unified_factuality.textfiles import lines

SUFFIXES = ()
_FACTS, _TOKENS, _TAGS = "fb_factValue.txt", "tokens_tml.txt", "tokens_ling.txt"
_LEAST_CERTAIN_FIRST = ("PS-", "PS+", "PR-", "PR+", "CT-", "CT+")
_FIELD = r" *+(?:'((?:[^'\\]++|\\.)*+)'|([^|']*+)) *+"
_ESCAPE = re.compile(r"\\(['\"\\])")


class Fact(NamedTuple):
    line: int
    file: str
    sentence: int
    fv_id: str
    event: str
    instance: str
    source_id: str
    word: str
    source: str
    value: str


class Token(NamedTuple):
    line: int
    file: str
    sentence: int
    position: int
    text: str
    tag: str
    tag_id: str
    tag_place: str

    @property
    def event(self) -> str | None:
        return self.tag_id if self.tag.upper() == "EVENT" else None


class Tagged(NamedTuple):
    line: int
    file: str
    sentence: int
    position: int
    text: str
    pos: str


Row = TypeVar("Row", Fact, Token, Tagged)
Facts = dict[str, dict[tuple[int, str], list[Fact]]]  # by file, then by sentence and event


def recognises(file: File) -> bool:
    named = file.path.name.lower() in (_FACTS.lower(), _TOKENS, _TAGS, "sentences.txt")
    return named and (b"|||" in file.head or file.path.name.lower() != "sentences.txt")


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    seen = set()
    reading.redundant.update(files)  # whichever of them the user gave, the tables beside it are read
    for file in files:
        facts_file, tokens_file, tags_file = (file.beside(name) for name in (_FACTS, _TOKENS, _TAGS))
        if facts_file is None or tokens_file is None:
            missing = _TOKENS if facts_file else _FACTS
            raise UserError(f"{missing} is not beside it", file.path, hint="Give FactBank's whole data/annotation.")
        if (release := (facts_file.sha256, tokens_file.sha256)) in seen:
            continue
        seen.add(release)
        facts, values = _facts(facts_file, reading)
        for config in reading.recipe.configs:
            reading.tallies[config].update(values)
            reading.inputs[config].update(dict.fromkeys(filter(None, (facts_file, tokens_file, tags_file))))
        yield from _by_author(facts, facts_file, tokens_file, tags_file, reading)
        if reading.config(facts_file, variant="2017"):
            yield from _as_in_2017(facts, tokens_file, reading)


def _rows(file: File, kind: type[Row], encoding: str | None) -> Iterator[Row]:
    """The rows of a table: `|||` between fields, integers bare, strings in single quotes."""
    names = kind._fields[1:]
    pattern = re.compile(r"\|\|\|".join([_FIELD] * len(names)))
    integers = [at for at, name in enumerate(names) if kind.__annotations__[name] is int]
    for line, text in lines(file.path, encoding=encoding):
        if not (text := text.strip()):
            continue
        if not (match := pattern.fullmatch(text)):
            count = text.count("|||") + 1
            cause = f"has {count} fields, not {len(names)}" if count != len(names) else "has an unpaired quotation mark"
            raise UserError(f"the row {cause}", file.path, line)
        groups = match.groups("")
        cells: list[Any] = [(quoted or bare).strip() for quoted, bare in zip(groups[::2], groups[1::2], strict=True)]
        if "\\" in text:
            cells = [_ESCAPE.sub(r"\1", cell) for cell in cells]
        for at in integers:
            try:
                cells[at] = int(cells[at])
            except ValueError as error:
                raise UserError(f"the {names[at]} {cells[at]!r} is not an integer", file.path, line) from error
        yield kind(line, *cells)


def _facts(file: File, reading: Reading) -> tuple[Facts, Counter[str]]:
    """Rows with their values in standard spelling, or empty where they have none."""
    facts: Facts = defaultdict(lambda: defaultdict(list))
    values: Counter[str] = Counter()
    for fact in _rows(file, Fact, reading.options.encoding):
        value = "" if fact.value.upper() in ("", "NA") else reading.value(fact.value, file, fact.line)[2]
        values[f"rows of all sources {value or 'without a value'}"] += 1
        facts[fact.file][fact.sentence, fact.event].append(fact._replace(value=value))
    return facts, values


def _by_author(
    facts: Facts, facts_file: File, tokens_file: File, tags_file: File | None, reading: Reading
) -> Iterator[ReadDocument]:
    encoding = reading.options.encoding
    tags = _rows(tags_file, Tagged, encoding) if tags_file else ()
    unread = dict(facts)
    all_rows = chain[Token | Tagged](_rows(tokens_file, Token, encoding), tags)
    for name, rows in grouped((row.file, row) for row in all_rows):
        tokens = sorted((row for row in rows if isinstance(row, Token)), key=lambda row: (row.sentence, row.position))
        if not tokens:
            raise UserError(f"{name} has no tokens in {_TOKENS}", (tags_file or tokens_file).path, rows[0].line)
        pos = {(row.sentence, row.position, row.text): row.pos for row in rows if isinstance(row, Tagged)}
        draft = Draft(reading, name.removesuffix(".tml"), facts_file, None)
        events = dict(unread.pop(name, {}))
        if not events and any(token.event for token in tokens):  # the 2017 variant would call them all Uu
            raise UserError(f"{name} has events, but no row here", facts_file.path, hint="Is the table cut off?")
        for number, run in groupby(tokens, lambda token: token.sentence):
            for event, indices in _add_sentence(draft, list(run), pos, tokens_file).items():
                _add_mentions(draft, indices, events.pop((number, event), []), facts_file, reading)
        _report_unplaced(events, facts_file, reading)
        yield draft.finish()
    for events in unread.values():
        _report_unplaced(events, facts_file, reading)


def _report_unplaced(events: dict[tuple[int, str], list[Fact]], file: File, reading: Reading) -> None:
    for fact, *_ in events.values():
        cause = f"the event {fact.event} ({fact.word!r}) is not in sentence {fact.sentence} of {fact.file} in {_TOKENS}"
        reading.faulty(UserError(cause, file.path, fact.line), file, config=reading.config(file))


def _add_sentence(
    draft: Draft, rows: list[Token], pos: dict[tuple[int, int, str], str], file: File
) -> dict[str, list[int]]:
    """Gives the tokens of each of its events."""
    tokens: list[Token] = []
    events: defaultdict[str, list[int]] = defaultdict(list)
    for row in rows:
        if not tokens or tokens[-1].position != row.position:
            tokens.append(row)
        elif tokens[-1].text != row.text:
            raise UserError(f"token {row.position} of this sentence is also {tokens[-1].text!r}", file.path, row.line)
        if row.event is not None and len(tokens) - 1 not in events[row.event]:
            events[row.event].append(len(tokens) - 1)
    texts = tuple(token.text for token in tokens)
    tags = tuple(pos.get((token.sentence, token.position, token.text), "") for token in tokens)
    name = str(rows[0].sentence)
    draft.sentences.append(Sentence(name, " ".join(texts), texts, pos=tags if all(tags) else (), exhaustive=True))
    return events


def _add_mentions(draft: Draft, tokens: list[int], facts: list[Fact], file: File, reading: Reading) -> None:
    """For one event of the last sentence, from the rows of all its sources."""
    sentence = len(draft.sentences) - 1
    words = " ".join(draft.sentences[sentence].tokens[token] for token in tokens)
    for fact in facts:
        if not _one_begins_the_other(fact.word, words):
            draft.faulty(f"the event {fact.event} is {words!r} in {_TOKENS}, not {fact.word!r}", fact.line, sentence)
            return
    views = _author_views(draft, facts)
    if not views:
        draft.mark_incomplete(sentence)
    for name, fact in views:
        same = [other for other in facts if name == fact.event or other.instance == fact.instance]
        instances = [("instance", instance) for instance in dict.fromkeys(other.instance for other in same)]
        judgements = _judgements(fact, same, file, reading)
        draft.mention(name, sentence, fact.value, fact.line, tokens=tokens, attributes=instances, judgements=judgements)


def _one_begins_the_other(first: str, second: str) -> bool:
    shorter, longer = sorted((fingerprint(first), fingerprint(second)), key=len)
    return longer.startswith(shorter)


def _judgements(author: Fact, facts: list[Fact], file: File, reading: Reading) -> list[Judgement]:
    """The author's and the nested sources'. FactBank names a chain from the inside out: `he_officials_AUTHOR`."""
    judgements = [reading.judgement(author.value, file, author.line)]
    for fact in facts:
        if fact.source != "AUTHOR" and fact.value:
            chain_of_sources = fact.source.removesuffix("_AUTHOR").split("_")[::-1]
            judgements.append(reading.judgement(fact.value, file, fact.line, source=chain_of_sources))
    return list(dict.fromkeys(judgements)) if len(judgements) > 1 else []


def _author_views(draft: Draft, facts: list[Fact]) -> list[tuple[str, Fact]]:
    """One row where the author's rows for an event agree, else one per instance."""
    authors = [fact for fact in facts if fact.source == "AUTHOR"]
    valued = [fact for fact in authors if fact.value]
    if not authors:
        draft.leave_out("no row by the author")
    draft.leave_out("the author's value is empty or NA", len(authors) - len(valued))
    groups: defaultdict[str, list[Fact]] = defaultdict(list)
    agree = len({fact.value for fact in valued}) == 1
    for fact in valued:
        groups[fact.event if agree else f"{fact.event}.{fact.instance}"].append(fact)
    views = []
    for name, group in groups.items():
        if len({fact.value for fact in group}) > 1:
            draft.leave_out("the author's rows for one instance disagree", len(group))
        else:
            draft.leave_out("a repeated row by the author", len(group) - 1)
            views.append((name, group[0]))
    return views


def _as_in_2017(facts: Facts, tokens_file: File, reading: Reading) -> Iterator[ReadDocument]:
    """Keeps that code's faults, since published scores rest on them. converters/factbank/README.md lists them."""
    import numpy as np

    def runs() -> Iterator[tuple[list[Token], str | None]]:
        """Each run of one sentence id, and why it is dropped, if it is."""
        tokens = _rows(tokens_file, Token, reading.options.encoding)
        found = (list(run) for _, run in groupby(tokens, lambda token: token.sentence))
        for run, following in pairwise(chain(found, [[]])):
            short = "in a sentence of three tokens or fewer" if len(run) <= 3 else None
            yield run, short if following else "in the table's last sentence"

    count = sum(dropped is None for _, dropped in runs())
    train, validation = round(0.68 * count), round(0.25 * count)
    ranks = iter(np.argsort(np.random.RandomState(42).permutation(count)).tolist())
    repeats: Counter[str] = Counter()
    for run, dropped in runs():
        events = [(index, token) for index, token in enumerate(run) if token.event is not None]
        if dropped:
            reading.left_out[reading.config(tokens_file, variant="2017") or ""][dropped] += len(events)
            continue
        rank = next(ranks)
        split: Split = "train" if rank < train else "validation" if rank < train + validation else "test"
        native_id = f"{run[0].file.removesuffix('.tml')}.{run[0].sentence}"
        repeats[native_id] += 1
        if repeats[native_id] > 1:  # its rows are not all together
            native_id += f".{repeats[native_id]}"
        draft = Draft(reading, native_id, tokens_file, run[0].line, variant="2017", split=split)
        texts = tuple(token.text for token in run)
        draft.sentences.append(Sentence(str(run[0].sentence), " ".join(texts), texts))
        for index, token in events:
            values = {fact.value for fact in facts.get(token.file, {}).get((token.sentence, token.tag_id), ())}
            value = next((value for value in _LEAST_CERTAIN_FIRST if value in values), "Uu")
            draft.mention(str(index), 0, value, token.line, tokens=[index])
        yield draft.finish()
