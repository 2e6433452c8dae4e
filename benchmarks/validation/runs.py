"""Runs of the product through its public interface, and estimates from their results."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy import stats

import fleetsim
from benchmarks.validation.comparison import Estimate

HEALTHY = ("faults=null", "run.days=1", "run.warmup_days=0", "run.replicates=2")
"""Overrides that leave nothing to chance."""


@dataclass(frozen=True)
class Runner:
    """Runs on one core, with the scenario's own seed."""

    scale: float = 1
    """On days and replicates. Tests set it far below 1."""

    def shipped(self, name: str, *overrides: str) -> fleetsim.Result:
        return self.simulate(fleetsim.load_scenario(name, overrides))

    def built(self, **sections: Any) -> fleetsim.Result:
        return self.simulate(fleetsim.Scenario.model_validate(sections))

    def simulate(self, scenario: fleetsim.Scenario | fleetsim.Federation) -> fleetsim.Result:
        run = scenario.run
        sized = {
            "days": run.days * self.scale,
            "warmup_days": run.warmup_days * self.scale,
            "replicates": max(2, round(run.replicates * self.scale)),
            "workers": 1,
        }
        return fleetsim.simulate(scenario.model_copy(update={"run": run.model_copy(update=sized)}))

    def crashing_job(
        self, job: dict[str, Any], rate_per_1000_host_days: float, days: float
    ) -> fleetsim.Result:
        """Hosts crash at one constant rate and are noticed at once. The job never lacks a spare."""
        return self.built(
            run={"days": days, "replicates": 40},
            fleet={"hosts": job["hosts"] * job.get("count", 1) + 16},
            faults={"crash": {"rate_per_1000_host_days": rate_per_1000_host_days, "fixed_by": {"mend": 1}}},
            repair={"remedies": {"mend": {"time_h": 0.1}}},
            jobs={"train": job},
        )


def metric(result: fleetsim.Result, name: str, factor: float = 1) -> Estimate:
    entry = result.summary["metrics"][name]
    return Estimate(*(factor * entry[field] for field in ("mean", "low", "high")))


def mean_of(values: "pd.Series[float]") -> Estimate:
    """Of a figure worked out for each replicate, with Student's interval."""
    mean = float(values.mean(skipna=False))
    margin = float(stats.t.ppf(0.975, len(values) - 1) * values.std() / math.sqrt(len(values)))
    return Estimate(mean, mean - margin, mean + margin)


def rise_pct(before: fleetsim.Result, after: fleetsim.Result, column: str) -> Estimate:
    """Paired by replicate, since both runs meet the same faults."""
    return mean_of(100 * (after.replicates[column] / before.replicates[column] - 1))
