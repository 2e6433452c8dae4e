"""The processor time and the peak memory of reading a long table of outages.

    uv run python -m benchmarks.fault_log_reading

Each log is read in a process of its own. Exits with 1 if a million rows take over 700 MB, or over 15 times
the time of 100,000. It needs Linux, whose peak is counted in KiB.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from fleetsim.readers.fault_log import read_fault_log

ROWS, MOST_MB, MOST_GROWTH = 1_000_000, 700, 15
SPELLINGS: dict[str, Callable[[int], str]] = {
    "hours": lambda seconds: f"{seconds / 3600:.4f}",
    "ISO dates": lambda seconds: (datetime(2024, 1, 1) + timedelta(seconds=seconds)).isoformat(),
    "ISO with a zone": lambda seconds: SPELLINGS["ISO dates"](seconds) + "+02:00",
}


def measure(rows: int, spell: Callable[[int], str]) -> tuple[float, float]:
    draw = Random(0).randrange
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("host,start,end,cause\n")
        for _ in range(rows):
            start = draw(365 * 86_400)
            times = f"{spell(start)},{spell(start + draw(40_000))}"
            file.write(f"node-{draw(100_000):06},{times},cause {draw(20)}\n")
        file.flush()
        seconds, megabytes = subprocess.check_output([sys.executable, __file__, file.name]).split()
    return float(seconds), float(megabytes)


def main() -> int:
    missed = False
    for name, spell in SPELLINGS.items():
        (small_s, _), (large_s, megabytes) = measure(ROWS // 10, spell), measure(ROWS, spell)
        print(
            f"{name:16} {ROWS // 10:,} rows: {small_s:.1f} s   "
            f"{ROWS:,} rows: {large_s:.1f} s, {megabytes:.0f} MB"
        )
        missed |= megabytes > MOST_MB or large_s > MOST_GROWTH * small_s
    return int(missed)


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(main())
    before = time.process_time()
    read_fault_log(Path(sys.argv[1]).read_bytes(), sys.argv[1])
    print(time.process_time() - before, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)
