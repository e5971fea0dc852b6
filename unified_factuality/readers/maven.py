"""MAVEN-FACT: JSON Lines with a document a line, whose events are coreference chains of labelled mentions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import Draft, ReadDocument, Reading
from unified_factuality.readers.files import File
from unified_factuality.schema.records import Evidence, Sentence
from unified_factuality.schema.spans import token_spans
from unified_factuality.text.fingerprints import fingerprint
from unified_factuality.textfiles import lines

SUFFIXES = (".jsonl",)


class _Mention(msgspec.Struct):
    id: str | int
    trigger_word: str
    sent_id: int
    offset: tuple[int, int]
    factuality: str | None = None
    evidence_word: Any = None
    evidence_offset: Any = None


class _Chain(msgspec.Struct):
    id: str | int
    mention: list[Any]
    type: str | None = None


class _Document(msgspec.Struct):
    id: str | int
    tokens: list[list[str]]
    sentences: list[str] = []
    events: list[_Chain] = []


def recognises(file: File) -> bool:
    """MAVEN's other releases share the layout, and have no factuality. A first line can be longer than `head`."""
    if file.suffix != ".jsonl" or b'"native_id"' in file.head:
        return False
    with file.path.open("rb") as stream:
        start = stream.read(2**20)
    return all(key in start for key in (b'"trigger_word"', b'"sent_id"', b'"factuality"'))


def read(files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]:
    for file in files:
        if not recognises(file) and file.path.stem.lower().startswith("test"):
            reading.passed_over.append(file)  # its labels are not released
            continue
        split = reading.split(file)
        for line, text in lines(file.path, encoding=reading.options.encoding):
            if text.isspace():
                continue
            with reading.item(file, mentions=text.count('"factuality"')):
                try:
                    document = msgspec.json.decode(text, type=_Document, strict=False)
                except (msgspec.DecodeError, RecursionError) as error:
                    raise UserError(f"the line is not a document: {error}", file.path, line) from error
                draft = Draft(reading, str(document.id), file, line, split=split)
                _add_sentences(draft, document, reading.recipe.exhaustive)
                _add_mentions(draft, document, line)
                yield draft.finish()


def _add_sentences(draft: Draft, document: _Document, exhaustive: bool) -> None:
    """With the untokenised text where the tokens spell it, which they do not if the tokeniser changed a quote."""
    for index, raw_tokens in enumerate(document.tokens):
        tokens = tuple(raw_tokens)
        sentence = Sentence(str(index), " ".join(tokens), tokens, exhaustive=exhaustive)
        if index < len(document.sentences) and "".join(document.sentences[index].split()) == "".join(tokens):
            with suppress(ValueError):
                untokenised = msgspec.structs.replace(sentence, text=" ".join(document.sentences[index].split()))
                token_spans(untokenised)
                sentence = untokenised
        draft.sentences.append(sentence)


def _add_mentions(draft: Draft, document: _Document, line: int) -> None:
    mentions = []
    for chain in document.events:
        for raw in chain.mention:
            try:
                mentions.append((msgspec.convert(raw, _Mention, strict=False), chain))
            except msgspec.ValidationError as error:
                draft.faulty(f"a mention of {chain.id}: {error}", line)
    for mention, chain in sorted(mentions, key=lambda pair: (pair[0].sent_id, pair[0].offset)):
        index, (first, end) = mention.sent_id, mention.offset
        if not 0 <= index < len(draft.sentences):
            draft.faulty(f"the mention {mention.id} is in sentence {index}, which the document lacks", line)
            continue
        tokens = draft.sentences[index].tokens
        if not 0 <= first < end <= len(tokens) or not _is_same(" ".join(tokens[first:end]), mention.trigger_word):
            draft.faulty(f"the offset of {mention.id} does not hold its word {mention.trigger_word!r}", line, index)
        elif not mention.factuality:
            draft.leave_out("no factuality", sentence=index)
        else:
            attributes = [("event_id", str(chain.id))]
            if chain.type:
                attributes.append(("event_type", chain.type))
            draft.mention(
                str(mention.id),
                index,
                mention.factuality,
                line,
                tokens=range(first, end),
                attributes=attributes,
                evidence=_evidence(draft, mention, line),
            )


def _is_same(found: str, stated: str) -> bool:
    return found == stated or fingerprint(found) == fingerprint(stated)


def _evidence(draft: Draft, mention: _Mention, line: int) -> list[Evidence]:
    """None of it where it is faulty: the mention's label still holds."""
    if not mention.evidence_offset:
        return []
    evidence, found = [], []
    try:
        for sentence, token in msgspec.convert(mention.evidence_offset, list[tuple[int, int]], strict=False):
            if sentence < 0 or token < 0:
                raise IndexError
            span = draft.token_spans(sentence)[token]
            evidence.append(Evidence(sentence, span.start, span.end))
            found.append(draft.sentences[sentence].tokens[token])
        stated = msgspec.convert(mention.evidence_word or found, list[str])
        if sorted(map(fingerprint, found)) == sorted(map(fingerprint, stated)) and all(found):
            return evidence
    except (msgspec.ValidationError, IndexError):
        pass
    draft.faulty(f"the evidence of {mention.id} is not at its offsets, so the mention has none", line, mentions=0)
    return []
