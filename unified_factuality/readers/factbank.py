"""FactBank 1.0: the author's view of each event, and the variant that the 2017 code made."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.factbank_tables import Fact, Tagged, Token, table
from unified_factuality.readers.files import File
from unified_factuality.readers.grouping import grouped
from unified_factuality.schema.records import Judgement, Sentence, Split
from unified_factuality.text.fingerprints import fingerprint

SUFFIXES = ()
_FACTS, _TOKENS, _TAGS = "fb_factValue.txt", "tokens_tml.txt", "tokens_ling.txt"
_LEAST_CERTAIN_FIRST = ("PS-", "PS+", "PR-", "PR+", "CT-", "CT+")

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


def _facts(file: File, reading: Reading) -> tuple[Facts, Counter[str]]:
    """Rows with their values in standard spelling, or empty where they have none."""
    facts: Facts = defaultdict(lambda: defaultdict(list))
    values: Counter[str] = Counter()
    for fact in table(file, Fact, reading.options.encoding):
        value = "" if fact.value.upper() in ("", "NA") else reading.value(fact.value, file, fact.line)[2]
        values[f"rows of all sources {value or 'without a value'}"] += 1
        facts[fact.file][fact.sentence, fact.event].append(fact._replace(value=value))
    return facts, values


def _by_author(
    facts: Facts, facts_file: File, tokens_file: File, tags_file: File | None, reading: Reading
) -> Iterator[ReadDocument]:
    encoding = reading.options.encoding
    tags = table(tags_file, Tagged, encoding) if tags_file else ()
    unread = dict(facts)
    for name, rows in grouped(
        (row.file, row) for row in chain[Token | Tagged](table(tokens_file, Token, encoding), tags)
    ):
        tokens = sorted((row for row in rows if isinstance(row, Token)), key=lambda row: (row.sentence, row.position))
        if not tokens:
            raise UserError(f"{name} has no tokens in {_TOKENS}", (tags_file or tokens_file).path, rows[0].line)
        pos = {(row.sentence, row.position, row.text): row.pos for row in rows if isinstance(row, Tagged)}
        draft = Draft(reading, name.removesuffix(".tml"), facts_file, None)
        events = dict(unread.pop(name, {}))
        if not events and any(token.event for token in tokens):  # the 2017 variant would call them all Uu
            raise UserError(f"{name} has events, but no row here", facts_file.path, hint="Is the table cut off?")
        for _, run in groupby(tokens, lambda token: token.sentence):
            _sentence(draft, list(run), events, pos, facts_file, tokens_file, reading)
        _report_unplaced(events, facts_file, reading)
        yield draft.finish()
    for events in unread.values():
        _report_unplaced(events, facts_file, reading)


def _report_unplaced(events: dict[tuple[int, str], list[Fact]], file: File, reading: Reading) -> None:
    for fact, *_ in events.values():
        cause = f"the event {fact.event} ({fact.word!r}) is not in sentence {fact.sentence} of {fact.file} in {_TOKENS}"
        reading.faulty(UserError(cause, file.path, fact.line), file, config=reading.config(file))


def _sentence(
    draft: Draft,
    rows: list[Token],
    events: dict[tuple[int, str], list[Fact]],
    pos: dict[tuple[int, int, str], str],
    facts_file: File,
    tokens_file: File,
    reading: Reading,
) -> None:
    """Adds a sentence and its mentions, and takes their rows out of `events`."""
    tokens: list[Token] = []
    places: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for row in rows:
        if not tokens or tokens[-1].position != row.position:
            tokens.append(row)
        elif tokens[-1].text != row.text:
            raise UserError(
                f"token {row.position} of this sentence is also {tokens[-1].text!r}", tokens_file.path, row.line
            )
        if row.event is not None:
            places[row.event][len(tokens) - 1] = None
    texts = tuple(token.text for token in tokens)
    mentions, exhaustive = [], True
    for event, at in places.items():
        found = events.pop((rows[0].sentence, event), [])
        words = " ".join(texts[index] for index in at)
        if wrong := [fact for fact in found if not _one_begins_the_other(fact.word, words)]:
            draft.faulty(f"the event {event} is {words!r} in {_TOKENS}, not {wrong[0].word!r}", wrong[0].line)
            views = []
        else:
            views = _author_views(draft, found)
        if not views:
            exhaustive = False
        mentions += [(mention_id, fact, list(at), found) for mention_id, fact in views]
    tags = tuple(pos.get((token.sentence, token.position, token.text), "") for token in tokens)
    draft.sentences.append(
        Sentence(str(rows[0].sentence), " ".join(texts), texts, pos=tags if all(tags) else (), exhaustive=exhaustive)
    )
    for mention_id, fact, indices, found in mentions:
        same = [other for other in found if mention_id == fact.event or other.instance == fact.instance]
        rest = [("instance", instance) for instance in dict.fromkeys(other.instance for other in same)]
        index = len(draft.sentences) - 1
        draft.mention(
            mention_id,
            index,
            fact.value,
            fact.line,
            tokens=indices,
            attributes=rest,
            judgements=_judgements(fact, same, facts_file, reading),
        )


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
        tokens = table(tokens_file, Token, reading.options.encoding)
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
