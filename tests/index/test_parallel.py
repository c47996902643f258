"""Work that is spread over the cores and then given up."""

import subprocess
import sys

_STOP_EARLY = """
import time
from ccr.parallel import in_parallel

for attempt in range(40):
    batches = in_parallel(lambda item: bytes(8 << 20) if item < 6 else time.sleep(600), range(100))
    next(batches)
    time.sleep(attempt / 4000)
    batches.close()
"""


def test_stopping_waits_neither_for_a_slow_item_nor_for_a_result_that_is_half_sent(home):
    assert subprocess.run([sys.executable, "-c", _STOP_EARLY], env=home.env, timeout=120).returncode == 0
