"""What one fault costs, in bare SimPy timeouts, at two fleet sizes.

    uv run python -m benchmarks.fault_cost

The scenario has one crash mode, one remedy and one checkpointing job on 97% of the hosts. Both sizes
run for as long as it takes to meet the same number of faults. Set-up and the final figures are
included. Exits with 1 if a crash costs more than 100 timeouts, or twice as much in the large fleet.

With --slow, the faults are stragglers that last 12 hours and that the job keeps. That has no bound.
Nor has --offsets, which gives the job shared input links, lasting speeds and adaptive offsets.
"""

import argparse
import statistics
import sys

import fleetsim
from benchmarks.yardstick import in_timeouts

SIZES = (2_048, 131_072)
MOST_TIMEOUTS, MOST_GROWTH = 100, 2
RATE_PER_1000_HOST_DAYS = 4
OFFSETS = {
    "speed_spread": 0.03,
    "copy_us": 25_000,
    "workers_per_link": 4,
    "timing_noise": 0.005,
    "policy": {"offsets": "adaptive"},
}


def plain(hosts: int, faults: int, seed: int = 0, kind: str = "crash") -> fleetsim.Scenario:
    """Give each timed run a seed of its own, since drawn faults are cached."""
    job = {"hosts": hosts * 97 // 100, "jitter": 0.01, "gradient_gbyte": 100}
    job |= OFFSETS if kind == "offsets" else {}
    slow = {"effect": "straggle", "slowdown": 1.2, "clears_h": 12}
    effect = slow if kind == "slow" else {"fixed_by": {"fix": 1}}
    return fleetsim.Scenario.model_validate(
        {
            "run": {"days": faults / (hosts * RATE_PER_1000_HOST_DAYS / 1000), "replicates": 1, "seed": seed},
            "fleet": {"hosts": hosts},
            "faults": {"fault": {"rate_per_1000_host_days": RATE_PER_1000_HOST_DAYS, **effect}},
            "repair": {"remedies": {"fix": {"time_h": {"dist": "exponential", "mean": 24}}}},
            # Short enough that the large job, with a crash every 3 minutes, still gets to run and write.
            "jobs": {"train": {**job, "checkpoint_min": 1, "checkpoint_write_s": 2, "restart_min": 0.5}},
        }
    )


def faults_met(scenario: fleetsim.Scenario) -> float:
    return float(fleetsim.simulate(scenario).summary["metrics"]["faults"]["mean"])


def timeouts_a_fault(scenario: fleetsim.Scenario) -> float:
    timed = in_timeouts(lambda: faults_met(scenario))
    return timed.timeouts / timed.value


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=20_000, help="in each run")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--slow", dest="kind", action="store_const", const="slow", default="crash")
    parser.add_argument("--offsets", dest="kind", action="store_const", const="offsets")
    args = parser.parse_args()
    faults_met(plain(SIZES[0], 100, kind=args.kind))  # Pays for the imports.
    rounds = [
        [timeouts_a_fault(plain(hosts, args.faults, hosts + seed, args.kind)) for hosts in SIZES]
        for seed in range(args.rounds)
    ]
    medians = []
    for hosts, costs in zip(SIZES, zip(*rounds, strict=True), strict=True):
        medians.append(statistics.median(costs))
        print(f"{hosts:>7,} hosts: {medians[-1]:.0f} timeouts a fault ({min(costs):.0f} to {max(costs):.0f})")
    growth = medians[1] / medians[0]
    print(f"large over small: {growth:.2f}")
    return int(args.kind == "crash" and (medians[0] > MOST_TIMEOUTS or growth > MOST_GROWTH))


if __name__ == "__main__":
    sys.exit(main())
