"""The edge between a job and its policy for slow hosts. Only knowledge crosses it."""

import math
from typing import get_args

from fleetsim.policies.degraded import DegradedChoice, DegradedPolicy, DegradedView
from fleetsim.policies.registry import consult
from fleetsim.scenario.draws import mean_of
from fleetsim.sim.capacity.placement import Move, Site
from fleetsim.sim.workload.impairments import expected_step_s
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.progress import Progress
from fleetsim.sim.workload.suspects import Suspect
from fleetsim.sim.workload.tenancy import Tenancy


def evicted_by(move: Move | None, tenancy: Tenancy) -> set[int]:
    """The known slow hosts that the move would take out of the job."""
    suspects = set(tenancy.suspects)
    if move is None:
        return set()
    return suspects if isinstance(move, Site) else suspects.intersection(move.leaving)


def view_of(
    plan: JobPlan, tenancy: Tenancy, progress: Progress, leaving: set[int], now_h: float, restarting_h: float
) -> DegradedView:
    """An eviction during a restart only wastes `restarting_h`, the part of it that is done."""
    suspects = sorted(tenancy.suspects.values())
    rates = sorted({rate for suspect in suspects for rate in suspect.fading}, reverse=True)
    staying = [suspect for suspect in suspects if suspect.host not in leaving]

    def step_h(hosts: list[Suspect], clears_per_h: float) -> float:
        left = list(filter(None, [suspect.once_cleared_above(clears_per_h) for suspect in hosts]))
        return (
            expected_step_s(plan, tenancy.allocation.layout, tenancy.workers, left, plan.spec.jitter) / 3600
        )

    # Faults are taken to clear quickest first, so each loss lasts from one rate's end to the next one's.
    steps_h = [(step_h(suspects, rate), step_h(staying, rate)) for rate in rates]
    losses = [1 - after_h / before_h for before_h, after_h in steps_h]
    left_h = progress.until_finished_h(steps_h[0][0], tenancy.truth.pace.healthy_step_h)
    horizon_h = min(plan.scenario.run.days * 24 - now_h, left_h)
    ends_h = [_mean_until_h(plan.crashes_per_h + rate, horizon_h) for rate in rates]
    lost_h = sum(loss * (end - start) for loss, start, end in zip(losses, [0, *ends_h], ends_h, strict=False))
    restart_s = min(mean_of(plan.spec.restart_min) * 60, restarting_h * 3600)
    return DegradedView(
        time_h=now_h,
        job=plan.name,
        job_hosts=plan.footprint.hosts,
        slow_hosts=tuple(suspect.as_seen for suspect in suspects if suspect.host in leaving),
        step_time_s=steps_h[0][0] * 3600,
        step_time_after_s=steps_h[0][1] * 3600,
        eviction_cost_s=progress.until_saved_h() * 3600 + restart_s,
        expected_remaining_s=3600 * (min(lost_h / losses[0], ends_h[-1]) if losses[0] > 0 else ends_h[-1]),
    )


def _mean_until_h(ends_per_h: float, horizon_h: float) -> float:
    return -math.expm1(-ends_per_h * horizon_h) / ends_per_h if ends_per_h else horizon_h


def wants_eviction(plan: JobPlan, policy: DegradedPolicy, view: DegradedView) -> bool:
    key, name, _ = plan.policies.degraded
    return consult(key, name, policy, view, get_args(DegradedChoice)) == "evict"
