"""CPU time of a call and of a process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_ENOUGH_SECONDS = 0.1


def seconds(call: Callable[[], object]) -> float:
    """The quickest of as many calls as fill a tenth of a second. Warm a slow starter up first."""
    times: list[float] = []
    while sum(times) < _ENOUGH_SECONDS:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def cost(*arguments: object) -> tuple[float, int]:
    """CPU seconds and peak bytes of one Python process, with those that it waits for."""
    words = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(words, env=ONE_THREAD, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(words)} failed:\n{errors.read()}")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit
