"""Keeps freed memory in the process while a network runs.

glibc hands large freed blocks back to the system, so each layer or step would fault its tensors in anew.
"""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # malloc.h
_LARGEST_BLOCK = 32 * 2**20  # the most that mallopt takes, and where glibc's own threshold climbs to
_NEVER = -1
_GLIBC = platform.libc_ver()[0] == "glibc"
_outermost = Lock()


@contextmanager
def reusing_memory() -> Iterator[None]:
    """It may be nested. glibc cannot report its thresholds, so they end as the ones that it reaches by itself."""
    if not (_GLIBC and _outermost.acquire(blocking=False)):
        yield
        return
    libc = ctypes.CDLL(None)
    try:
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_BLOCK)
        libc.mallopt(_M_TRIM_THRESHOLD, _NEVER)
        yield
    finally:
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_BLOCK)
        libc.malloc_trim(0)
        _outermost.release()
