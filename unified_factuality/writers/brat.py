"""brat standoff, as UW has it: X.txt and X.ann, with a Factuality attribute on each event."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, count

from unified_factuality.schema.records import Document, Mention, Span
from unified_factuality.schema.spans import span_text
from unified_factuality.text.fingerprints import short_hash

_ONE_LINE = str.maketrans(dict.fromkeys("\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029\ufeff", " "))
_NAME = re.compile(r"[A-Za-z0-9_-]+")
_VALUE = re.compile(r"[^\s|,]+")  # annotation.conf separates with these
_UNSAFE_IN_A_FILE_NAME = re.compile(r"^[.-]|[^\w.,%+=@ -]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))", re.IGNORECASE)


def brat_folder(documents: Iterable[Document], prefix: str = "") -> Iterator[tuple[str, str]]:
    """The name and text of each file of one folder. A name is `prefix` and the document's native id."""
    taken: set[str] = set()
    kinds: set[str] = set()
    values: defaultdict[str, set[str]] = defaultdict(set)
    for document in documents:
        stem = _UNSAFE_IN_A_FILE_NAME.sub("_", name := prefix + document.native_id)
        if stem != name or len(stem.encode()) > 200 or stem.casefold() in taken:
            stem = f"{stem[:40]}-{short_hash(document.id)}"
        taken.add(stem.casefold())
        # A blank line ends a sentence, whatever its last character.
        text = "\n\n".join(sentence.text.translate(_ONE_LINE) for sentence in document.sentences) + "\n"
        yield f"{stem}.txt", text
        yield f"{stem}.ann", "".join(_annotations(document, text))
        for kind, attributes in map(_described, document.mentions):
            kinds.add(kind)
            for attribute, value in attributes:
                values[attribute].add(value)
    # Without this, brat marks every type and value as unknown.
    rules = [f"{name}\tArg:<ENTITY>, Value:{'|'.join(sorted(found))}" for name, found in sorted(values.items())]
    yield (
        "annotation.conf",
        "\n".join(["[entities]", *sorted(kinds), "[relations]", "[events]", "[attributes]", *rules, ""]),
    )
    yield "tools.conf", "[options]\nSentences\tsplitter:newline\n"


def _described(mention: Mention) -> tuple[str, list[tuple[str, str]]]:
    """A mention's type, and those of its attributes that brat can hold: one word for each name."""
    rest = {a.name: a.value for a in mention.attributes or () if _NAME.fullmatch(a.name) and _VALUE.fullmatch(a.value)}
    kind = rest.pop("type") if _NAME.fullmatch(rest.get("type", "")) else "Event"
    return kind, [("Factuality", repr(mention.score)), *(p for p in rest.items() if p[0].lower() != "factuality")]


def _annotations(document: Document, text: str) -> Iterator[str]:
    starts = [0, *accumulate(len(sentence.text) + 2 for sentence in document.sentences)]
    names = [mention.id.removeprefix(f"{document.id}/") for mention in document.mentions]
    if not all(re.fullmatch(r"T\d+", name) for name in names):
        names = [f"T{number + 1}" for number in range(len(names))]
    numbers = count(1)
    for name, mention in zip(names, document.mentions, strict=True):
        spans = [Span(starts[mention.sentence] + s.start, starts[mention.sentence] + s.end) for s in mention.spans]
        kind, attributes = _described(mention)
        yield f"{name}\t{kind} {';'.join(f'{s.start} {s.end}' for s in spans)}\t{span_text(text, spans)}\n"
        yield from (f"A{next(numbers)}\t{attribute} {name} {value}\n" for attribute, value in attributes)
