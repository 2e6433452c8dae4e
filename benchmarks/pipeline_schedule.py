"""The closed form of the four-stage pipeline beside schedules that are timed port by port.

uv run python -m benchmarks.pipeline_schedule
"""

from collections import Counter

import numpy as np

from fleetsim.models.allreduce import pipeline
from tests.twin.pipeline_schedule import four_stages, stars
from tests.twin.transfers import tick_times

NICS, FLEETS = 8, 100
CASES = [(8, [1]), (8, [4]), (32, [1]), (32, [4]), (32, [6]), (32, [4, 4]), (32, [1, 2, 4]), (16, [4] * 4)]


def times(hosts, nics_down, segments):
    slowdowns = [NICS / (NICS - down) for down in nics_down] + [1.0] * (hosts - len(nics_down))
    timed = (sum(tick_times(make(slowdowns, segments), slowdowns)) for make in (four_stages, stars))
    return pipeline(Counter(slowdowns), 1.0, segments).bandwidth_s, *timed


def main():
    print("Times are in units of the data's time through one healthy port, with no latency.")
    print(
        f"{'hosts':>5}  {'NICs down, of 8':16}{'segments':>9}"
        f"{'closed form':>13}{'four stages':>13}{'stars':>9}"
    )
    for hosts, nics_down in CASES:
        for segments in (8, 64):
            closed, staged, starred = times(hosts, nics_down, segments)
            print(f"{hosts:5}  {nics_down!s:16}{segments:9}{closed:13.4f}{staged:13.4f}{starred:9.4f}")

    print(f"\nOver the closed form, on {FLEETS} random fleets of 4 to 16 hosts with two or more degraded:")
    for segments in (3, 8, 64):
        rng = np.random.default_rng(0)
        fleets = [
            (hosts, rng.integers(1, 7, rng.integers(2, hosts))) for hosts in rng.integers(4, 17, FLEETS)
        ]
        closed, staged, starred = np.array([times(*fleet, segments) for fleet in fleets]).T
        for name, over in (("four stages", staged / closed - 1), ("stars", starred / closed - 1)):
            print(f"{segments:3} segments, {name:12}{over.min():+8.2%} to{over.max():+8.2%}")


if __name__ == "__main__":
    main()
