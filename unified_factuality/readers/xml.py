"""XML that never expands outside entities or reaches the network, with faults as user errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from lxml import etree

from unified_factuality.errors import UserError
from unified_factuality.readers.files import File

Element: TypeAlias = Any  # the stubs type attribute values as str or bytes; they are str

_SAFE: dict[str, Any] = {
    "resolve_entities": "internal",
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
}


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    with open(os.fsencode(file.path), "rb") as stream:  # noqa: PTH123  (lxml fails on a name that is not UTF-8)
        try:
            yield stream
        except etree.XMLSyntaxError as error:
            raise UserError(f"malformed XML: {error.msg}", file.path, error.lineno or 1) from error


def root_of(file: File) -> Element:
    with _opened(file) as stream:
        return etree.fromstring(stream.read(), etree.XMLParser(**_SAFE))


def opening_of(file: File) -> Element:
    """The root with its attributes, from as little of the file as it takes."""
    parser = etree.XMLPullParser(events=("start",), **_SAFE)
    with _opened(file) as stream:
        while chunk := stream.read(512):
            parser.feed(chunk)
            for _, root in parser.read_events():
                return root
        return parser.close()


def elements(file: File) -> Iterator[Element]:
    """Each element as it ends."""
    with _opened(file) as stream:
        for _, element in etree.iterparse(stream, **_SAFE):
            yield element


def release(element: Element) -> None:
    """Frees an element that has been read, and all before it, so that memory stays flat."""
    element.clear()
    while element.getprevious() is not None:
        del element.getparent()[0]
