"""Mends a document that fails the checks where that is safe, and else leaves out as little of it as it can."""

from collections.abc import Container

from msgspec.structs import replace

from unified_factuality.errors import UserError
from unified_factuality.readers.drafts import ReadDocument, Reading
from unified_factuality.schema.checks import faults
from unified_factuality.schema.records import Document


def checked(read: ReadDocument, reading: Reading) -> Document | None:
    """The document without faults, or None if it must be left out. Raises if the user should mend the file."""
    document = read.document
    found = list(faults(document))
    if not found:
        return document

    def report(cause: str, position: int | None = None, mentions: int = 0) -> None:
        line = read.mention_lines[position] if position is not None and read.mention_lines else read.line
        reading.faulty(UserError(cause, read.file.path, line), read.file, mentions=mentions, config=document.config)

    # What is still wrong once all ids are unique cannot be repaired.
    renamed = _with_unique_ids(document)
    beyond_repair = list(faults(renamed))
    for fault in beyond_repair:
        if fault.field != "mentions":
            report(fault.cause, mentions=len(document.mentions))
            return None
    dropped = {fault.position: fault.cause for fault in beyond_repair}
    seen = set()
    for position, mention in enumerate(document.mentions):
        if mention in seen:
            dropped[position] = f"the mention {mention.id!r} occurs twice"
        seen.add(mention)
    for fault in found:
        if fault.field != "mentions":
            report(fault.cause)
        elif fault.position not in dropped:
            report(fault.cause, fault.position)
    for at, cause in dropped.items():
        report(cause, at, mentions=1)
    incomplete = {mention.sentence for position, mention in enumerate(document.mentions) if position in dropped}
    sentences = [replace(s, exhaustive=False) if i in incomplete else s for i, s in enumerate(renamed.sentences)]
    mentions = [mention for position, mention in enumerate(renamed.mentions) if position not in dropped]
    return replace(renamed, sentences=tuple(sentences), mentions=tuple(mentions))


def unused_suffix(name: str, taken: Container[str]) -> str:
    """What makes a repeated id unique: nothing, then `~2`, `~3` and so on."""
    suffix, number = "", 1
    while name + suffix in taken:
        number += 1
        suffix = f"~{number}"
    return suffix


def with_suffix(document: Document, suffix: str) -> Document:
    new_id = document.id + suffix
    mentions = [replace(mention, id=new_id + mention.id.removeprefix(document.id)) for mention in document.mentions]
    return replace(document, id=new_id, native_id=document.native_id + suffix, mentions=tuple(mentions))


def _with_unique_ids(document: Document) -> Document:
    unique = {}
    for field in ("sentences", "mentions"):
        parts: dict[str, object] = {}
        for part in getattr(document, field):
            new_id = part.id + unused_suffix(part.id, parts)
            parts[new_id] = replace(part, id=new_id)
        unique[field] = tuple(parts.values())
    return replace(document, **unique)
