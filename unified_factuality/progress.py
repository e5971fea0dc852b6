"""Progress bars with time left, on a terminal's stderr only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Event
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


_hidden = Event()


def hide() -> None:
    """No more bars from this process."""
    _hidden.set()


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    return Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, speed_estimate_period=86400
    )


@contextmanager
def bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances the bar. Bars nest."""
    if _hidden.is_set() or not sys.stderr.isatty():
        yield lambda amount: None
        return
    display = _display()
    task = display.add_task(description, total=total)
    display.start()
    try:
        yield lambda amount: display.advance(task, amount)
    finally:
        display.remove_task(task)
        if not display.tasks:
            display.stop()


def say(message: str) -> None:
    """A message for the user that is no part of a command's output."""
    print(message, file=sys.stderr, flush=True)
