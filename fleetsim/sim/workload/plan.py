"""What is fixed about a named job for a whole run."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from fleetsim.models.checkpoints import Cycle, best_interval_h
from fleetsim.models.sampling import Sampler, sampler
from fleetsim.policies.degraded import DegradedPolicy
from fleetsim.readers.outages import FaultLog
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.geometry import Footprint, footprint_of
from fleetsim.scenario.jobs import Job
from fleetsim.scenario.schema import Scenario, always_crashes, symptom_of
from fleetsim.sim.streams import label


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
    make_policy: Callable[[], DegradedPolicy]
    crashes_per_h: float
    """Like `clears_per_h`, a long-run rate that operators would know from their records."""
    clears_per_h: dict[str, float]
    """By symptom."""


def plan_jobs(
    scenario: Scenario, log: FaultLog, policies: dict[str, Callable[[], DegradedPolicy]]
) -> list[JobPlan]:
    host_crashes_per_h, clears_per_h = _host_crashes_per_h(scenario, log), _clears_per_h(scenario)
    plans = []
    for name, spec in scenario.jobs.items():
        footprint = footprint_of(scenario, name)
        crashes_per_h = footprint.hosts * host_crashes_per_h
        plans.append(
            JobPlan(
                name=name,
                spec=spec,
                scenario=scenario,
                footprint=footprint,
                accelerators=footprint.hosts * scenario.fleet.accelerators_per_host,
                cycle=_cycle(spec, crashes_per_h),
                restart_min=sampler(spec.restart_min),
                restart_label=label("restart", name),
                make_policy=policies[name],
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


def _host_crashes_per_h(scenario: Scenario, log: FaultLog) -> float:
    end_h = scenario.run.days * 24
    replayed = sum(outage.start_h < end_h for outage in log.outages) / (scenario.fleet.hosts * end_h)
    faults = scenario.faults
    return replayed + sum(faults[name].rate_per_host_h for name in faults if always_crashes(scenario, name))


def _clears_per_h(scenario: Scenario) -> dict[str, float]:
    """Slow faults that share a symptom cannot be told apart, so the longest-lived one speaks for all."""
    rates: dict[str, float] = {}
    for name, mode in scenario.faults.items():
        if mode.effect != "crash":
            rate = 0.0 if mode.clears_h is None else 1 / max(mean_of(mode.clears_h), 1e-9)
            symptom = symptom_of(scenario, name)
            rates[symptom] = min(rate, rates.get(symptom, math.inf))
    return rates
