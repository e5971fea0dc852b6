import platform
import subprocess
import sys

import pytest

# In a process of its own, whose heap nothing else has used.
CODE = """
import resource
from unified_factuality.models.neural.memory import reusing_memory

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    blocks = [b"x" * 2**24 for _ in range(16)]
    del blocks
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

with reusing_memory():
    with reusing_memory():
        first = faults()
    faults()
    again = faults()
faults()
print(first, again, faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators are left alone")
def test_memory_is_kept_until_the_outermost_block_ends():
    first, again, after = map(int, subprocess.check_output([sys.executable, "-c", CODE]).split())
    assert again < first / 10 < after
