"""Keeps freed memory in the process while a network runs on a CPU.

glibc hands large freed blocks back to the system, so each step would fault in its gradients and activations anew.
"""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # malloc.h
_LARGEST_BLOCK = 32 * 2**20  # the most that mallopt takes, and where glibc's own threshold climbs to
_NEVER = -1


@contextmanager
def reusing_memory() -> Iterator[None]:
    """At its end the memory is handed back, and the thresholds are those that glibc reaches by itself."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_BLOCK)
    libc.mallopt(_M_TRIM_THRESHOLD, _NEVER)
    try:
        yield
    finally:
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_BLOCK)
        libc.malloc_trim(0)
