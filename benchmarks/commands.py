"""What a whole command costs, from its start to its report. It needs Linux or macOS."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

MB_A_UNIT = 1e-6 if sys.platform == "darwin" else 1024e-6
"""Of `ru_maxrss`."""


class Usage(NamedTuple):
    wall_s: float
    processor_s: float
    peak_mb: float


def usage_of(words: list[str], folder: str) -> Usage:
    started_s, argv = time.perf_counter(), [sys.executable, "-m", "fleetsim", *words]
    with subprocess.Popen(argv, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"fleetsim {' '.join(words)} failed")
    return Usage(time.perf_counter() - started_s, used.ru_utime + used.ru_stime, used.ru_maxrss * MB_A_UNIT)
