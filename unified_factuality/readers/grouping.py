"""Groups the rows of a table by document, in whatever order they come, without holding them in memory."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

T = TypeVar("T")


def grouped(pairs: Iterable[tuple[str, T]]) -> Iterator[tuple[str, list[T]]]:
    """Each key with its values, both in order of first appearance."""
    order: dict[str, int] = {}
    with closing(sqlite3.connect("")) as database:  # a private temporary file
        database.execute("create table runs (position, key, run)")
        for key, run in groupby(pairs, itemgetter(0)):
            position = order.setdefault(key, len(order))
            values = pickle.dumps([value for _, value in run])
            database.execute("insert into runs values (?, ?, ?)", (position, key, values))
        stored = database.execute("select key, run from runs order by position, rowid")
        for key, found in groupby(stored, itemgetter(0)):
            yield key, [value for _, run in found for value in pickle.loads(run)]
