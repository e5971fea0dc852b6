"""The readers, by the name that recipes use."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from unified_factuality.readers import (
    brat,
    cat,
    columns,
    conll,
    dlef,
    dlef_v2,
    documents,
    factbank,
    maven,
    spans,
    table,
    umr,
    xmi,
)
from unified_factuality.readers.drafts import ReadDocument, Reading
from unified_factuality.readers.files import File


class Reader(Protocol):
    @property
    def SUFFIXES(self) -> tuple[str, ...]:
        """Files with these endings are its to read or refuse, once the corpus is known."""

    def recognises(self, file: File) -> bool: ...

    def read(self, files: Sequence[File], reading: Reading) -> Iterator[ReadDocument]: ...


# In the order in which they are asked: the loosest tests come last.
READERS: dict[str, Reader] = {
    "factbank": factbank,
    "brat": brat,
    "cat": cat,
    "dlef": dlef,
    "xmi": xmi,
    "umr": umr,
    "documents": documents,
    "maven": maven,
    "spans": spans,
    "conll": conll,
    "dlef_v2": dlef_v2,
    "table": table,
}
# The others are shared between corpora, so a checksum, a folder or the user has to say which one it is.
NAME_THEIR_CORPUS = ("factbank", "brat", "cat", "dlef", "maven")
FIELDS = {
    "brat": brat.FIELDS,
    "table": columns.FIELDS,
    "xmi": xmi.FIELDS,
    "dlef_v2": tuple(name for names in dlef_v2.FIELDS.values() for name in names),
}
