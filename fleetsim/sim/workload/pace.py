"""How fast a job runs in its present condition, and what its time is lost to."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from fleetsim.models.step_time import Kinds, StepCondition, exposed_s, means
from fleetsim.scenario.jobs import Job
from fleetsim.sim.workload_books import JobTime

_T = TypeVar("_T")


class Cases(NamedTuple, Generic[_T]):
    """A job's workers as they would be with one loss after another, and with no offsets at all."""

    healthy: _T
    straggling: _T
    with_slow_copies: _T
    actual: _T
    """Unlike the first three, with the offsets in force and not the best ones."""
    unstaggered: _T


class Throttling(NamedTuple):
    """Shares: of a job's hosts, and of its dynamic power."""

    hosts: float = 0.0
    spared_at_peak: float = 0.0
    spared: float = 0.0
    """Over the computing time, of which slower hosts have more."""


@dataclass(frozen=True, slots=True)
class Pace:
    """The mean step, and the shares into which running time splits."""

    condition: StepCondition
    step_h: float
    healthy_step_h: float
    useful: float
    slow_network: float
    stragglers: float
    stale_offsets: float
    computing: float
    """The share in which an accelerator draws busy power."""
    allreduce_s: float
    saved_h: float
    """How much longer the step would be with no offsets. Below 0 where they do harm."""
    throttling: Throttling


def pace_of(
    spec: Job, cases: Cases[Kinds], allreduce_s: float, healthy_allreduce_s: float, throttling: Throttling
) -> Pace:
    compute_s, jitter = spec.compute_s, spec.jitter
    actual, computing = means(jitter, cases.actual)
    healthy, straggling, with_slow_copies, _, unstaggered = [
        actual if kinds == cases.actual else means(jitter, kinds).slowest for kinds in cases
    ]
    # Rounding, and offsets that are best for the medians only, must not make a loss negative.
    with_slow_copies = min(with_slow_copies, actual)
    straggling = min(straggling, with_slow_copies)
    healthy = min(healthy, straggling)
    exposed = exposed_s(allreduce_s, compute_s, spec.overlap)
    healthy_exposed = min(exposed, exposed_s(healthy_allreduce_s, compute_s, spec.overlap))
    step_s = compute_s * actual + exposed
    return Pace(
        condition=StepCondition(compute_s, jitter, cases.actual, exposed),
        step_h=step_s / 3600,
        healthy_step_h=(compute_s * healthy + healthy_exposed) / 3600,
        useful=(compute_s * healthy + healthy_exposed) / step_s,
        slow_network=(compute_s * (with_slow_copies - straggling) + (exposed - healthy_exposed)) / step_s,
        stragglers=compute_s * (straggling - healthy) / step_s,
        stale_offsets=compute_s * (actual - with_slow_copies) / step_s,
        computing=min(1.0, compute_s * computing / step_s),
        allreduce_s=allreduce_s,
        saved_h=compute_s * (unstaggered - actual) / 3600,
        throttling=throttling,
    )


def book_running(time: JobTime, accelerator_h: float, pace: Pace, corrupt: bool) -> None:
    held = time.held
    if corrupt:
        held["corrupted"] += accelerator_h
    else:
        held["useful"] += accelerator_h * pace.useful
        if pace.slow_network or pace.stragglers or pace.stale_offsets:
            held["slow_network"] += accelerator_h * pace.slow_network
            held["stragglers"] += accelerator_h * pace.stragglers
            held["stale_offsets"] += accelerator_h * pace.stale_offsets
    book_computing(time, accelerator_h, pace)


def book_computing(time: JobTime, accelerator_h: float, pace: Pace) -> None:
    time.computing += accelerator_h * pace.computing
    if pace.throttling.hosts:
        time.spared += accelerator_h * pace.computing * pace.throttling.spared
        time.throttled += accelerator_h * pace.throttling.hosts
