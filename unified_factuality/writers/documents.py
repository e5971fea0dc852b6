"""JSON Lines in our own schema, which holds everything."""

from collections.abc import Sequence

import msgspec

from unified_factuality.schema.records import Document


def jsonl_bytes(documents: Sequence[Document]) -> bytes:
    lines = msgspec.json.Encoder().encode_lines(documents)
    for separator in "\x85\u2028\u2029":  # JSON allows them bare, but `str.splitlines` cuts there
        lines = lines.replace(separator.encode(), rb"\u%04x" % ord(separator))
    return lines
