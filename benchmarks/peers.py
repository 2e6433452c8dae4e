"""fleetsim beside a textbook SimPy model and Ciw, on a case that all three can run.

    uv run python -m benchmarks.peers

Hosts crash at a constant rate and wait for a crew that is always on duty; repairs are exponential. All start
healthy. The answer is the mean number of hosts down, which a birth-death chain also gives. Exits with 1 if
a simulator's mean is over 4 standard errors from the chain's.
"""

import argparse
import random
import statistics
import sys
from collections.abc import Generator
from functools import partial
from typing import NamedTuple

import ciw
import numpy as np
import simpy
from scipy.linalg import expm

import fleetsim
from benchmarks.yardstick import in_timeouts

RATE_PER_HOST_H, REPAIR_H = 4 / 24_000, 24.0


class Case(NamedTuple):
    hosts: int
    technicians: int
    hours: float


def with_fleetsim(case: Case, seed: int) -> float:
    fix = {"time_h": {"dist": "exponential", "mean": REPAIR_H}, "technician": True}
    scenario = fleetsim.Scenario.model_validate(
        {
            "run": {"days": case.hours / 24, "replicates": 1, "seed": seed},
            "fleet": {"hosts": case.hosts},
            "faults": {
                "crash": {"rate_per_1000_host_days": RATE_PER_HOST_H * 24_000, "fixed_by": {"fix": 1}}
            },
            "repair": {"remedies": {"fix": fix}, "shifts": {"always": {"technicians": case.technicians}}},
        }
    )
    return case.hosts * (1 - fleetsim.simulate(scenario).summary["metrics"]["availability"]["mean"])


def with_simpy(case: Case, seed: int) -> float:
    """A process a host."""
    env, rng, down_h = simpy.Environment(), random.Random(seed), 0.0
    crew = simpy.Resource(env, case.technicians)

    def host() -> Generator[simpy.Event, None, None]:
        nonlocal down_h
        while True:
            yield env.timeout(rng.expovariate(RATE_PER_HOST_H))
            down_h += case.hours - env.now
            with crew.request() as technician:
                yield technician
                yield env.timeout(rng.expovariate(1 / REPAIR_H))
            down_h -= case.hours - env.now

    for _ in range(case.hosts):
        env.process(host())
    env.run(case.hours)
    return down_h / case.hours


def with_ciw(case: Case, seed: int) -> float:
    """One queue at the crew. Crashes arrive at the whole fleet's rate, less those of hosts already down.

    The other way, a closed network with a node for serving hosts, has Ciw look at every host at each event.
    """

    def is_down_already(down: int, **_: object) -> float:
        return down / case.hosts

    ciw.seed(seed)
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(case.hosts * RATE_PER_HOST_H)],
        service_distributions=[ciw.dists.Exponential(1 / REPAIR_H)],
        number_of_servers=[case.technicians],
        baulking_functions=[is_down_already],
    )
    run = ciw.Simulation(network, tracker=ciw.trackers.SystemPopulation())
    run.simulate_until_max_time(case.hours)
    shares = run.statetracker.state_probabilities(observation_period=(0, case.hours))
    return sum(down * share for down, share in shares.items())


def by_the_chain(case: Case) -> float:
    """Over the run, from nobody down. The last row of the generator adds up the hosts down."""
    down = np.arange(case.technicians + 200)
    chain = np.diag((case.hosts - down[:-1]) * RATE_PER_HOST_H, 1)
    chain += np.diag(np.minimum(down[1:], case.technicians) / REPAIR_H, -1)
    chain -= np.diag(chain.sum(axis=1))
    with_sum = np.block([[chain, down[:, None]], [np.zeros(len(down) + 1)]])
    return float(expm(with_sum * case.hours)[0, -1] / case.hours)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--days", type=float, default=365)
    parser.add_argument("--replicates", type=int, default=20)
    args, all_agree = parser.parse_args(), True
    with_fleetsim(Case(8, 1, 24), 0)  # Pays for the imports.
    for case in (Case(2_048, 10, args.days * 24), Case(20_480, 90, args.days * 24)):
        exact, seeds, ours = by_the_chain(case), range(case.hosts, case.hosts + args.replicates), None
        print(f"{case.hosts:,} hosts, {case.technicians} technicians: {exact:.2f} hosts down by the chain")
        for model in (with_fleetsim, with_simpy, with_ciw):
            timed = in_timeouts(partial(list, map(partial(model, case), seeds)))
            mean, error = statistics.mean(timed.value), statistics.stdev(timed.value) / len(seeds) ** 0.5
            ours = ours or timed.timeouts
            all_agree &= abs(mean - exact) <= 4 * error
            print(
                f"  {model.__name__.removeprefix('with_'):9}{mean:6.2f}, standard error {error:.2f}; "
                f"{timed.timeouts / ours:.2f} of fleetsim's time"
            )
    return int(not all_agree)


if __name__ == "__main__":
    sys.exit(main())
