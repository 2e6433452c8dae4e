"""Counts of what is wrong with a job's hosts, from which its pace follows."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from fleetsim.models.step_time import Kinds, exposed_s, means, pack
from fleetsim.sim.capacity.layout import Layout, Ring
from fleetsim.sim.capacity.zones import Throttle
from fleetsim.sim.hosts.faults import LINK, Fault
from fleetsim.sim.streams import uniform
from fleetsim.sim.workload.pace import Cases, Pace, Throttling, pace_of
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.workers import Workers

_UNTHROTTLED = Throttling()
_Key = TypeVar("_Key", bound=Hashable)


class Impairment(NamedTuple):
    """Of one host."""

    rank: int
    """Where workers are alike, only the place in its replica, so that equal hosts count as one kind."""
    slowdown: float
    nics_down: int
    rings: tuple[Ring, ...]


def impairment_of(plan: JobPlan, layout: Layout | None, rank: int, faults: Sequence[Fault]) -> Impairment:
    rings = tuple(ring for _, ring in _broken_rings(layout, rank, faults)) if layout else ()
    slowdown = max(fault.slowdown for fault in faults)
    place = rank if plan.spec.has_unlike_workers else rank % plan.spec.hosts_per_replica
    return Impairment(place, slowdown, sum(fault.nics for fault in faults), rings)


def _broken_rings(layout: Layout, rank: int, faults: Sequence[Fault]) -> Iterator[tuple[Fault, Ring]]:
    for fault in faults:
        for nth in range(fault.nics):
            if ring := layout.ring_of(rank, uniform(fault.key, LINK, nth), fault.axis):
                yield fault, Ring(ring.axis, ()) if fault.leaves_slice else ring


def expected_step_s(
    plan: JobPlan,
    layout: Layout | None,
    workers: Workers | None,
    known: Collection[Impairment],
    jitter: float,
) -> float:
    """The mean step if the `known` hosts were the only impaired ones, and any offsets were fresh."""
    counts, spec = _Counts(plan, layout), plan.spec
    for impairment, hosts in Counter(known).items():
        counts.add(impairment, hosts)
    if workers:
        kinds = workers.kinds_if([(host.rank, host.slowdown, counts.stretch(host)) for host in known])
    else:
        kinds = counts.kinds()
    exposed = exposed_s(counts.allreduce_s(), spec.compute_s, spec.overlap)
    return spec.compute_s * means(jitter, kinds).slowest + exposed


class Impairments:
    """The truth about the hosts of one placement."""

    def __init__(self, plan: JobPlan, layout: Layout | None, workers: Workers | None) -> None:
        self._plan, self._layout, self._workers = plan, layout, workers
        self._by_host: dict[int, Impairment] = {}
        self._counts = counts = _Counts(plan, layout)
        self._healthy_kinds, self._healthy_allreduce_s = counts.kinds(), counts.allreduce_s()
        self._throttle: Throttle | None = None
        self._pace: Pace | None = None
        self._cases: Cases[Kinds] | None = None

    def add(self, host: int, rank: int, faults: Sequence[Fault]) -> Fault | None:
        """Count a host that is not counted yet. Returns a fault that cuts a ring in two, if one does."""
        impairment = self._by_host[host] = impairment_of(self._plan, self._layout, rank, faults)
        cuts = None
        for number, (fault, ring) in enumerate(
            _broken_rings(self._layout, rank, faults) if self._layout else ()
        ):
            if ring.across and (ring in self._counts.broken_rings or ring in impairment.rings[:number]):
                cuts = fault
        self._counts.add(impairment, +1)
        self._pace = None
        if self._workers:
            self._workers.impair(rank, impairment.slowdown, self._counts.stretch(impairment))
        return cuts

    def discard(self, host: int) -> None:
        if impairment := self._by_host.pop(host, None):
            self._counts.add(impairment, -1)
            self._pace = None
            if self._workers:
                self._workers.impair(impairment.rank, 1.0, 1.0)

    def route_round(self, axes: frozenset[int]) -> None:
        """Those with an optical switch down, which only a slice of whole cubes goes through."""
        if self._layout and self._layout.whole_cubes and axes != self._counts.switched_off:
            self._counts.switched_off, self._pace = axes, None

    def set_throttle(self, throttle: Throttle | None) -> None:
        if throttle or self._throttle:
            self._throttle, self._pace = throttle, None

    @property
    def pace(self) -> Pace:
        if self._workers and (cases := self._workers.cases()) != self._cases:
            self._cases, self._pace = cases, None
        if self._pace is None:
            kinds, throttling = self._throttled(self._throttle) if self._throttle else (None, _UNTHROTTLED)
            cases = self._cases or self._cases_of_like_workers(kinds or self._counts.kinds())
            self._pace = pace_of(
                self._plan.spec, cases, self._counts.allreduce_s(), self._healthy_allreduce_s, throttling
            )
        return self._pace

    def _cases_of_like_workers(self, kinds: Kinds) -> Cases[Kinds]:
        return Cases(self._healthy_kinds, kinds, kinds, kinds, kinds)

    def _throttled(self, throttle: Throttle) -> tuple[Kinds, Throttling]:
        """A throttle stretches each host's compute on top of its own slowdown."""
        hosts = Counter({(speed, 1.0): count for speed, count in throttle.hosts_by_speed.items()})
        for host, impairment in self._by_host.items():
            hosts[throttle.of(host), 1.0] -= 1
            hosts[throttle.of(host), impairment.slowdown] += 1
        exponent, count = self._plan.scenario.power.speed_exponent, hosts.total()
        rows = [
            (slowdown / speed, 1 - speed**exponent, n) for (speed, slowdown), n in sorted(hosts.items()) if n
        ]
        throttling = Throttling(
            hosts=sum(n for _, spared, n in rows if spared) / count,
            spared_at_peak=sum(spared * n for _, spared, n in rows) / count,
            spared=sum(math.prod(row) for row in rows) / sum(time * n for time, _, n in rows),
        )
        return pack([(time, 0, n * self._plan.spec.workers_per_host) for time, _, n in rows]), throttling


class _Counts:
    def __init__(self, plan: JobPlan, layout: Layout | None) -> None:
        self._plan, self._layout = plan, layout
        self._slowdowns = Counter({1.0: plan.footprint.hosts})
        self._nics_down: Counter[tuple[int, int]] = Counter()
        self.broken_rings: Counter[Ring] = Counter()
        self.switched_off: frozenset[int] = frozenset()

    def add(self, impairment: Impairment, hosts: int) -> None:
        _bump(self._slowdowns, 1.0, -hosts)
        _bump(self._slowdowns, impairment.slowdown, hosts)
        if impairment.nics_down and (lost := self._nics_lost(impairment)):
            _bump(self._nics_down, (impairment.rank % self._plan.spec.hosts_per_replica, lost), hosts)
        for ring in impairment.rings:
            _bump(self.broken_rings, ring, hosts)

    def stretch(self, impairment: Impairment) -> float:
        """Of the host's input copies."""
        nics = self._plan.collective.fabric.nics
        return nics / (nics - self._nics_lost(impairment)) if self._plan.spec.copy_over_nics else 1.0

    def kinds(self) -> Kinds:
        """Of workers that are alike but for their hosts' slowdowns."""
        per_host = self._plan.spec.workers_per_host
        return pack([(slowdown, 0, hosts * per_host) for slowdown, hosts in sorted(self._slowdowns.items())])

    def allreduce_s(self) -> float:
        if self._layout:
            axes = self.switched_off.union(ring.axis for ring in self.broken_rings)
            return self._plan.collective.on_torus_s(self._layout, axes)
        return self._plan.collective.on_switches_s(self._nics_down)

    def _nics_lost(self, impairment: Impairment) -> int:
        """A torus loses links instead. Wrong blame can add up to more than a host that serves can lose."""
        return 0 if self._layout else min(impairment.nics_down, self._plan.collective.fabric.nics - 1)


def _bump(counts: Counter[_Key], key: _Key, change: int) -> None:
    counts[key] += change
    if not counts[key]:
        del counts[key]
