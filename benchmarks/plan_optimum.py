"""How often `plan` finds the exact optimum, and what it spends beside a full grid.

    python -m benchmarks.plan_optimum [--seeds 20] [--case N]

A full grid gives every choice the same replicates, and takes the best whose 95% bound meets the limit. To be
right 9 times in 10, it needs at least as many as make the optimum pass that often. That number is found by
resampling replicates of the optimum. It favors the grid, which must also pass no choice that fails.
"""

import argparse
import statistics

import numpy as np
from joblib import Parallel, delayed

import fleetsim
from benchmarks.plan_cases import CASES, Case
from fleetsim.scenario.loading import to_data
from fleetsim.scenario.overrides import Override
from fleetsim.studies.plan.requirements import Requirement
from fleetsim.studies.topology import resolve_scenario


def grid_replicates(case: Case, pool: int = 2000) -> int:
    """For each choice."""
    requirement, random = Requirement.parse(case.requirement), np.random.default_rng(0)
    scenario = resolve_scenario(
        to_data(case.scenario(999, replicates=pool)), map(Override, case.vary, case.optimum)
    )
    values = fleetsim.simulate(scenario).replicates[requirement.metric].to_numpy()
    if requirement.share is None:
        values = values - values.mean() + case.exact(*case.optimum)
    else:
        passes = np.arange(pool) < pool * case.exact(*case.optimum)
        values = requirement.limit + requirement.sign * np.where(passes, 1.0, -1.0)
    count = 2
    while sum(requirement.slack(random.choice(values, count)).low >= 0 for _ in range(400)) < 360:
        count += 1 + count // 20
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--case", type=int, help="counted from 1; all by default")
    args = parser.parse_args()
    print(
        "| Case | Choices | Right | Under the limit | Replicates | Full grid | Ratio |\n" + "|---" * 7 + "|"
    )
    for number, (name, case) in enumerate(CASES.items(), 1):
        if args.case not in (None, number):
            continue
        plans = Parallel(-1)(delayed(case.plan)(seed) for seed in range(args.seeds))
        picks = [tuple(plan["choice"].values()) for plan in plans if plan["feasible"]]
        spent = statistics.fmean(plan["replicates_spent"] for plan in plans)
        grid = grid_replicates(case) * len(case.choices)
        right, under = picks.count(case.optimum), sum(case.exact(*pick) < case.near for pick in picks)
        counts = f"{len(case.choices)} | {right} of {args.seeds} | {under} | {spent:,.0f} | {grid:,}"
        print(f"| {name} | {counts} | 1/{grid / spent:.1f} |", flush=True)


if __name__ == "__main__":
    main()
