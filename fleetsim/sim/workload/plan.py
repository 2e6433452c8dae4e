"""What is fixed about a named job for a whole run."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from fleetsim.models.checkpoints import Cycle, best_interval_h
from fleetsim.models.rates import strikes_per_h
from fleetsim.models.sampling import Sampler, sampler
from fleetsim.models.step_time import Floats
from fleetsim.policies.degraded import DegradedPolicy
from fleetsim.policies.drain import DrainPolicy
from fleetsim.policies.offsets import OffsetsPolicy
from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.effects import course_of, loss_of, stops_jobs
from fleetsim.scenario.geometry import Footprint, footprint_of
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.playbooks import symptom_of
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import job_entry
from fleetsim.sim.streams import Streams, label
from fleetsim.sim.workload.collective import Collective

_Policy = TypeVar("_Policy")


class Chosen(NamedTuple, Generic[_Policy]):
    key: str
    name: str
    make: Callable[[], _Policy]
    """Each job has a policy of its own."""


class JobPolicies(NamedTuple):
    degraded: Chosen[DegradedPolicy]
    offsets: Chosen[OffsetsPolicy]
    drain: Chosen[DrainPolicy]


@dataclass(frozen=True, eq=False)
class JobPlan:
    name: str
    spec: Job
    scenario: Scenario
    footprint: Footprint
    accelerators: int
    cycle: Cycle | None
    """None for ideal checkpoints, which cost nothing and lose nothing."""
    restart_min: Sampler
    restart_label: int
    policies: JobPolicies
    collective: Collective
    streams: Streams
    speeds: Callable[[int], Floats]
    """Given the workers a host, a standard normal for each in the fleet. Drawn once, when first needed."""
    crashes_per_h: float
    """Like `clears_per_h`, a long-run rate that operators would know from their records."""
    clears_per_h: dict[str, float]
    """By symptom."""


def plan_jobs(
    scenario: Scenario, log: FaultLog, policies: dict[str, JobPolicies], streams: Streams
) -> list[JobPlan]:
    @cache
    def speeds(per_host: int) -> Floats:
        return streams.generator("speed", per_host).standard_normal((scenario.fleet.hosts, per_host))

    bursts, clears_per_h = _bursts(scenario, log), _clears_per_h(scenario)
    plans = []
    for name, spec in scenario.jobs.items():
        footprint = footprint_of(scenario, job_entry(scenario, name))
        crashes_per_h = _crashes_per_h(scenario, footprint.hosts, bursts)
        plans.append(
            JobPlan(
                name=name,
                spec=spec,
                scenario=scenario,
                footprint=footprint,
                accelerators=footprint.accelerators(scenario.fleet.accelerators_per_host),
                cycle=_cycle(spec, crashes_per_h),
                restart_min=sampler(spec.restart_min),
                restart_label=label("restart", name),
                policies=policies[f"jobs.{name}"],
                collective=Collective(scenario, spec, footprint),
                streams=streams,
                speeds=speeds,
                crashes_per_h=crashes_per_h,
                clears_per_h=clears_per_h,
            )
        )
    return plans


def _cycle(spec: Job, crashes_per_h: float) -> Cycle | None:
    write_h = spec.checkpoint_write_s / 3600
    match spec.checkpoint_min:
        case "ideal":
            return None
        case "never":
            return Cycle(math.inf, write_h)
        case "auto":
            interval_h = best_interval_h(crashes_per_h, write_h)
            return Cycle(interval_h, write_h) if interval_h else None
        case minutes:
            return Cycle(minutes / 60, write_h)


def _bursts(scenario: Scenario, log: FaultLog) -> Counter[int]:
    """How often each number of logged outages starts within a minute, and so stops a job only once."""
    sizes: list[int] = []
    first_h = -math.inf
    for start_h in sorted(o.start_h for o in log.outages if o.start_h < scenario.run.days * 24):
        if start_h > first_h + 1 / 60:
            first_h = start_h
            sizes.append(0)
        sizes[-1] += 1
    return Counter(sizes)


def _crashes_per_h(scenario: Scenario, hosts: int, bursts: Counter[int]) -> float:
    misses = 1 - hosts / scenario.fleet.hosts
    replayed = sum(count * (1 - misses**size) for size, count in bursts.items()) / (scenario.run.days * 24)
    stopping = [
        f for f in scenario.faults if any(stops_jobs(scenario, stage) for stage in course_of(scenario, f))
    ]
    return replayed + sum(strikes_per_h(scenario, fault, hosts) for fault in stopping)


def _clears_per_h(scenario: Scenario) -> dict[str, float]:
    """Slow faults that share a symptom cannot be told apart, so the longest-lived one speaks for all."""
    rates: dict[str, float] = {}
    for name, mode in scenario.faults.items():
        if not loss_of(scenario, name).whole_host:
            rate = 0.0 if mode.clears_h is None else 1 / max(mean_of(mode.clears_h), 1e-9)
            symptom = symptom_of(scenario, name)
            rates[symptom] = min(rate, rates.get(symptom, math.inf))
    return rates
