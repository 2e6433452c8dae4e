"""The edge between a job and its policy for slow hosts. Only knowledge crosses it."""

import math

from fleetsim.errors import SimulationError
from fleetsim.policies.degraded import DegradedPolicy, DegradedView, SlowHost
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.schema import degraded_policy
from fleetsim.sim.capacity.placement import Move, Site
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.progress import Progress
from fleetsim.sim.workload.tenancy import Tenancy


def evicted_by(move: Move | None, tenancy: Tenancy) -> set[int]:
    """The known slow hosts that the move would take out of the job."""
    suspects = tenancy.allocation.suspects
    if move is None:
        return set()
    return set(suspects) if isinstance(move, Site) else suspects.intersection(move.leaving)


def view_of(
    plan: JobPlan, tenancy: Tenancy, progress: Progress, leaving: set[int], now_h: float
) -> DegradedView:
    faults = tenancy.known_faults()
    before = tenancy.as_known(faults)
    after = tenancy.as_known({host: known for host, known in faults.items() if host not in leaving})
    slow_hosts = tuple(
        SlowHost(
            host=host,
            symptoms=tuple(fault.mode.symptom for fault in known),
            slowdown=before.by_host[host].slowdown,
            nics_down=before.by_host[host].nics_down,
        )
        for host, known in faults.items()
        if host in leaving
    )
    horizon_h = min(plan.scenario.run.days * 24 - now_h, progress.until_finished_h(before.pace.step_h))
    ends_per_h = plan.crashes_per_h + min(plan.clears_per_h[s] for host in slow_hosts for s in host.symptoms)
    remaining_h = -math.expm1(-ends_per_h * horizon_h) / ends_per_h if ends_per_h else horizon_h
    return DegradedView(
        time_h=now_h,
        job=plan.name,
        job_hosts=plan.footprint.hosts,
        slow_hosts=slow_hosts,
        step_time_s=before.pace.step_h * 3600,
        step_time_after_s=after.pace.step_h * 3600,
        eviction_cost_s=progress.until_saved_h() * 3600 + mean_of(plan.spec.restart_min) * 60,
        expected_remaining_s=remaining_h * 3600,
    )


def wants_eviction(plan: JobPlan, policy: DegradedPolicy, view: DegradedView) -> bool:
    key, choice = degraded_policy(plan.scenario, plan.name)
    try:
        answer = policy(view)
    except Exception as error:
        raise SimulationError(f"{key}: the policy '{choice.name}' raised {error!r}.") from error
    if answer not in ("keep", "evict"):
        raise SimulationError(
            f"{key}: the policy '{choice.name}' returned {answer!r}, not 'keep' or 'evict'."
        )
    return answer == "evict"
