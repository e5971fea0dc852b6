"""Settings of the whole process. Nothing here imports torch."""

import ctypes
import os
import platform

from unified_factuality.errors import UserError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # malloc.h


def forced_precision() -> str:
    """`no` (fp32), `bf16`, or empty to let the hardware decide. The variable is the one that Accelerate reads."""
    precision = os.environ.get("ACCELERATE_MIXED_PRECISION", "")
    if precision not in ("", "no", "bf16"):
        raise UserError(f"ACCELERATE_MIXED_PRECISION must be no or bf16, not {precision!r}")
    return precision


def keep_freed_memory() -> None:
    """Stops glibc from handing freed blocks back to the system, which makes each training step fault them in anew.

    It cannot be undone, so only a program's own entry point may call it.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)  # both are the most that mallopt takes
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
