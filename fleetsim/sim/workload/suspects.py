"""What operators know of a job's slow hosts, worked out once for each change of a host."""

from typing import NamedTuple

from fleetsim.policies.degraded import SlowHost
from fleetsim.sim.capacity.layout import Layout
from fleetsim.sim.hosts.faults import Fault
from fleetsim.sim.workload.impairments import Impairment, expected_step_s, impairment_of
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.workers import Workers


class Suspect(NamedTuple):
    """These sort with the host that alone would make the longest step first."""

    minus_step_s: float
    host: int
    faults: list[Fault]
    as_seen: SlowHost
    fading: dict[float, Impairment]
    """By rate of clearing, quickest first: the impairment from faults that clear no quicker than that."""

    def once_cleared_above(self, clears_per_h: float) -> Impairment | None:
        for rate, impairment in self.fading.items():
            if rate <= clears_per_h:
                return impairment
        return None


def suspect_of(
    plan: JobPlan, layout: Layout | None, workers: Workers | None, rank: int, known: list[Fault]
) -> Suspect:
    host, symptoms = known[0].host, tuple(fault.mode.symptom for fault in known)
    rates = [plan.clears_per_h.get(symptom, 0.0) for symptom in symptoms]
    fading = {
        most: impairment_of(
            plan, layout, rank, [f for f, rate in zip(known, rates, strict=True) if rate <= most]
        )
        for most in sorted(set(rates), reverse=True)
    }
    whole = fading[max(rates)]
    as_seen = SlowHost(host=host, symptoms=symptoms, slowdown=whole.slowdown, nics_down=whole.nics_down)
    step_s = expected_step_s(plan, layout, workers, [whole], jitter=0)  # Enough to rank hosts by.
    return Suspect(-step_s, host, known, as_seen, fading)
