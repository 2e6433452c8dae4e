"""A million accelerators, ten times the horizon, and a second worker.

    uv run python -m benchmarks.scale

Each run has a process of its own, whose peak resident memory is reported. Exits with 1 if a bound is
missed. It needs Linux or macOS.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import fleetsim
from benchmarks.commands import MB_A_UNIT, Usage, usage_of
from benchmarks.fault_cost import faults_met, plain
from benchmarks.yardstick import in_timeouts

MOST_MB, MOST_OVER_PLAIN, MOST_TIME_GROWTH, MOST_MEMORY_GROWTH = 500, 4, 11, 1.2
_ONE = ["run.replicates=1", "run.workers=1"]


class Cost(NamedTuple):
    faults: float
    timeouts: float
    peak_mb: float


def _cost(scenario: fleetsim.Scenario) -> Cost:
    faults_met(plain(64, 10))  # Pays for the imports.
    timed = in_timeouts(lambda: faults_met(scenario))
    return Cost(timed.value, timed.timeouts, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MB_A_UNIT)


def cost_apart(scenario: fleetsim.Scenario) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_cost, scenario).result()


def command(*words: str) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        return usage_of(list(words), folder)


def million(days: float) -> bool:
    words = [*_ONE, f"run.days={days}", f"run.warmup_days={round(days * 32 / 365)}"]
    wall_s, _, peak_mb = command("scenario=million", *words)
    print(f"million, {days:g} days and their warm-up: {wall_s:.0f} s of wall time, {peak_mb:.0f} MB")
    # The faults of a warm-up are not counted, so it is left out.
    full = cost_apart(fleetsim.load_scenario("million", [*words, "run.warmup_days=0"]))
    large, small = (cost_apart(plain(hosts, round(days * 55))) for hosts in (131_072, 2_048))
    each, over_large, over_small = (cost.timeouts / cost.faults for cost in (full, large, small))
    print(f"  {full.faults:,.0f} faults at {each:.0f} timeouts each")
    print(f"  over a plain fault: {each / over_large:.2f} at 131,072 hosts, {each / over_small:.2f} at 2,048")
    return peak_mb < MOST_MB and each <= MOST_OVER_PLAIN * min(over_large, over_small)


def horizon(name: str, days: float) -> bool:
    runs = [[*_ONE, f"run.days={span}", "run.warmup_days=0"] for span in (days, 10 * days)]
    short, long = (cost_apart(fleetsim.load_scenario(name, words)) for words in runs)
    short_mb, long_mb = (command(f"scenario={name}", *words).peak_mb for words in runs)
    slower, larger = long.timeouts / short.timeouts, long_mb / short_mb
    print(
        f"{name}, {10 * days:g} days over {days:g}: {slower:.1f} times the time, {larger:.2f} the command's "
        f"memory ({long_mb:.0f} MB), {long.peak_mb / short.peak_mb:.2f} that of simulate() alone"
    )
    return slower <= MOST_TIME_GROWTH and larger <= MOST_MEMORY_GROWTH


def second_worker(name: str, days: float, replicates: int) -> None:
    words = [f"scenario={name}", f"run.days={days}", f"run.replicates={replicates}"]
    one_s, two_s = (command(*words, f"run.workers={workers}").wall_s for workers in (1, 2))
    print(f"{name}, {replicates} replicates: two workers are {one_s / two_s:.2f} times as fast as one")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--days", type=float, default=365, help="in place of a year")
    days = parser.parse_args().days
    met = [million(days), horizon("million", days / 10), horizon("gpu_cluster", days)]
    second_worker("gpu_cluster", days, max(2, round(days / 18)))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
