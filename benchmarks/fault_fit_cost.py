"""The processor time and the peak memory of `calibrate faults` on a long log, check and plots included.

    uv run python -m benchmarks.fault_fit_cost

Exits with 1 if a million outages take over 1 GB, or over 15 times the time of 100,000.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.commands import usage_of
from benchmarks.fault_fit_recovery import FLEETS
from benchmarks.simulated_logs import as_table
from fleetsim.models.outage_sampler import draw_outages
from fleetsim.scenario.merging import merge
from fleetsim.scenario.validation import validate

OUTAGES, MOST_MB, MOST_GROWTH = 1_000_000, 1000, 15
OUTAGES_A_HOST = {"plain": 1.8, "bursty": 2.4}
"""A little under what each fleet has in its year."""


def write_log(file: Path, fleet: str, hosts: int) -> int:
    scenario = validate(merge(FLEETS[fleet], {"fleet": {"hosts": hosts}}))
    outages = draw_outages(scenario, np.random.default_rng(0))
    file.write_text(as_table(outages, list(scenario.faults)))
    return len(outages.hosts)


def measure(fleet: str, outages: int) -> tuple[float, float]:
    hosts = round(outages / OUTAGES_A_HOST[fleet])
    # Another process writes the log, since a child's peak starts from its parent's.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as pool:
        rows = pool.submit(write_log, Path(folder, "log.csv"), fleet, hosts).result()
        words = ["calibrate", "faults", "log.csv", "--hosts", str(hosts), "--out", "fitted.yaml"]
        _, seconds, megabytes = usage_of(words, folder)
    print(f"{fleet:8}{rows:10,} outages: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)
    return seconds, megabytes


def main() -> int:
    missed = False
    for fleet in OUTAGES_A_HOST:
        (small_s, _), (large_s, megabytes) = measure(fleet, OUTAGES // 10), measure(fleet, OUTAGES)
        print(f"{fleet:8}ten times the log takes {large_s / small_s:.1f} times as long")
        missed |= megabytes > MOST_MB or large_s > MOST_GROWTH * small_s
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
