"""What one job of a replayed log costs, at two lengths of log, with a short queue and with a long one.

    uv run python -m benchmarks.job_cost

Each run is a process of its own that reads a CSV log and replays it on 2,048 hosts of 8 accelerators,
with crashes, two priorities, preemption and backfill, until every job has finished. Reading and the final
figures are included. The long queue comes from thirty times as much work as the fleet can do, so that
most of the log is waiting when its last job arrives. Sizes are powers of two, or in the last case any.
Exits with 1 if a job of the long log costs more than 1.5 times one of the short log, if a run takes 1 GB,
or if a job does not finish.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import fleetsim

HOSTS, PER_HOST = 2048, 8
MOST_GROWTH, MOST_MB = 1.5, 1000
MEAN_RUN_H = 2.0


class Case(NamedTuple):
    load: float
    sizes: np.ndarray
    exponent: float

    @property
    def weights(self) -> np.ndarray:
        return self.sizes**-self.exponent / (self.sizes**-self.exponent).sum()

    def full_load_h(self, jobs: int) -> float:
        return float(jobs * (self.sizes @ self.weights) * MEAN_RUN_H / (HOSTS * PER_HOST))


CASES = {
    "short queue": Case(0.7, 2 ** np.arange(12), 1.0),
    "long queue": Case(30.0, 2 ** np.arange(12), 1.0),
    "long queue, any size": Case(30.0, np.arange(1, 2049), 2.0),
}


class Cost(NamedTuple):
    job_s: float
    peak_mb: float
    completed: float
    waiting: float


def write_log(file: Path, jobs: int, case: Case) -> None:
    rng = np.random.default_rng(0)
    columns = (
        np.sort(rng.uniform(0, case.full_load_h(jobs) / case.load * 3600, jobs)),
        rng.exponential(MEAN_RUN_H * 3600, jobs),
        rng.choice(case.sizes, jobs, p=case.weights),
        rng.random(jobs) < 0.1,
    )
    np.savetxt(file, np.column_stack(columns), "%d", ",", header="submit,duration,gpus,priority", comments="")


def replay(file: Path, jobs: int, case: Case) -> Cost:
    scenario = {
        "run": {"days": case.full_load_h(jobs) / 24 / 0.6 + 3, "replicates": 1},
        "fleet": {"hosts": HOSTS, "accelerators_per_host": PER_HOST},
        "faults": {"crash": {"rate_per_1000_host_days": 5, "fixed_by": {"fix": 1}}},
        "repair": {"remedies": {"fix": {"time_h": {"dist": "exponential", "mean": 12}}}},
        "queue": {
            "file": str(file),
            "time_unit": "seconds",
            "classes": {"logged": {"checkpoint_min": 30, "restart_min": 5}},
        },
        "scheduler": {"preempt_after_h": 2},
    }
    simulate, checked = fleetsim.simulate, fleetsim.Scenario.model_validate(scenario)
    started_s = time.process_time()
    result = simulate(checked)
    job_s = (time.process_time() - started_s) / jobs
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    completed = result.summary["metrics"]["jobs_completed"]["mean"]
    return Cost(job_s, peak_mb, completed, result.daily["jobs_waiting"].max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int, default=1_000_000, help="in the long log; the short has a tenth")
    jobs, passed = parser.parse_args().jobs, True
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "jobs.csv")
        for name, case in CASES.items():
            costs = []
            for count in (jobs // 10, jobs):
                write_log(file, count, case)
                with multiprocessing.get_context("spawn").Pool(1) as pool:
                    costs.append(cost := pool.apply(replay, (file, count, case)))
                print(
                    f"{name}, {count:>9,} jobs: {cost.job_s * 1e6:.0f} us a job, {cost.peak_mb:.0f} MB, "
                    f"{cost.completed:,.0f} completed, {cost.waiting:,.0f} waiting on the busiest day",
                    flush=True,
                )
                passed &= cost.peak_mb < MOST_MB and cost.completed == count
            growth = costs[1].job_s / costs[0].job_s
            print(f"{name}, long log over short: {growth:.2f} (at most {MOST_GROWTH})", flush=True)
            passed &= growth <= MOST_GROWTH
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
