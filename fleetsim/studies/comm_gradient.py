"""The gradient that gives a scenario's job a wanted share of its step in exposed AllReduce.

The step comes from runs of the job alone on healthy hosts, so it has all that the simulator puts into one.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from fleetsim.errors import InputError, suggest
from fleetsim.models.step_time import exposed_s
from fleetsim.scenario.base import MAX_VALUE
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.policy import Policy
from fleetsim.scenario.run import Run
from fleetsim.scenario.schema import Scenario, headline_job
from fleetsim.sim.replicate import run_replicate
from fleetsim.studies.inputs import Preparer

_UNDISTURBED = {"count": 1, "steps": None, "stress": 1.0, "poison": None, "checkpoint_min": "ideal"}


class _Step(NamedTuple):
    mean_s: float
    allreduce_s: float


def gradients_for(scenario: Scenario, job: str | None, shares: Iterable[float]) -> dict[str, Any]:
    """The keys that `--scenario` adds to the JSON of `fleetsim comm`."""
    name = _job_name(scenario, job)
    alone, warnings = _Alone(scenario, name), []
    if scenario.jobs[name].overlap:
        warnings.append(
            f"jobs.{name}.overlap hides part of the AllReduce. A slower fabric stretches that part too, so "
            "the job will slow by more than the formula says. With an overlap of 0 the two agree."
        )
    gradients = []
    for share in shares:
        gbyte = float(f"{alone.gradient_gbyte(share):.6g}")
        gradients.append(
            {
                "comm_fraction": share,
                "gradient_gbyte": gbyte,
                "step_mean_s": alone.step(gbyte).mean_s,
                "override": f"jobs.{name}.gradient_gbyte={gbyte:g}",
            }
        )
    return {"job": name, "gradients": gradients, "warnings": warnings}


def _job_name(scenario: Scenario, job: str | None) -> str:
    name = headline_job(scenario) if job is None else job
    if name is None:
        raise InputError("--scenario: has nothing under jobs, so there is no gradient to set.")
    if name not in scenario.jobs:
        raise InputError(f"--job: there is no '{name}' in jobs. {suggest(name, scenario.jobs)}")
    return name


class _Alone:
    def __init__(self, scenario: Scenario, name: str) -> None:
        self._scenario, self._name, self._spec = scenario, name, scenario.jobs[name]
        self.step = cache(self._step)

    def gradient_gbyte(self, share: float) -> float:
        from scipy.optimize import brentq

        cannot = f"--scenario: jobs.{self._name} cannot spend {100 * share:.4g}% of its step in AllReduce"
        if share == 1:
            raise InputError(f"{cannot}, since it also computes.")
        spec, empty = self._spec, self.step(0.0)
        least_s = exposed_s(empty.allreduce_s, spec.compute_s, spec.overlap)
        wanted_s = (empty.mean_s - least_s) * share / (1 - share)
        if wanted_s < least_s:
            raise InputError(f"{cannot}: latency alone takes {100 * least_s / empty.mean_s:.4g}%.")
        if wanted_s == least_s:
            return 0.0
        allreduce_s = wanted_s + spec.overlap * spec.compute_s
        most_s = self.step(MAX_VALUE).allreduce_s
        if most_s < allreduce_s:
            why = "no gradient is large enough" if most_s else "it has no peer to reduce with over a link"
            raise InputError(f"{cannot}: {why}.")
        return float(
            brentq(lambda gbyte: self.step(gbyte).allreduce_s - allreduce_s, 0, MAX_VALUE, rtol=1e-8)
        )

    def _step(self, gradient_gbyte: float) -> _Step:
        whole = self._scenario
        job = Job.like(self._spec, **_UNDISTURBED, gradient_gbyte=gradient_gbyte)
        alone = Scenario(
            run=Run(days=1, replicates=1, seed=whole.run.seed),
            fleet=whole.fleet,
            network=whole.network,
            jobs={self._name: job},
            policy=Policy(offsets=whole.policy.offsets),
        )
        figures = run_replicate(Preparer().prepare(alone).setup, 0).figures
        return _Step(figures["metrics", "step_mean_s"], figures["metrics", "allreduce_mean_s"])
