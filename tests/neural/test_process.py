import platform
import subprocess
import sys

import pytest

# In a process of its own, whose heap nothing else has used.
CODE = """
import resource
from unified_factuality.models.neural.process import keep_freed_memory

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    blocks = [b"x" * 2**24 for _ in range(16)]
    del blocks
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

faults()
before = faults()
keep_freed_memory()
faults()
print(before, faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators are left alone")
def test_freed_memory_is_kept_once_a_program_asks():
    before, after = map(int, subprocess.check_output([sys.executable, "-c", CODE]).split())
    assert after < before / 10
