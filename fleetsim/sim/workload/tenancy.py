"""A job's hold on its hosts, with their condition kept up to date."""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass, field
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
from simpy import Environment

from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.capacity.placement import Allocation, Move, Site
from fleetsim.sim.capacity.pool import Numbers
from fleetsim.sim.capacity.zones import Zones
from fleetsim.sim.hosts.faults import Corruption, Fault
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.meter import Meter
from fleetsim.sim.states import State
from fleetsim.sim.workload.impairments import Impairments
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.poison import Strike
from fleetsim.sim.workload.suspects import Suspect, suspect_of
from fleetsim.sim.workload.workers import Workers

Exposed = MutableMapping[Corruption, set[int]]
"""The numbers of the jobs that have held a host during each spell of corruption."""

_UNDETECTED = State.UNDETECTED


class Store(Protocol):
    """What jobs need of the checkpoint store. Each goes by its number."""

    def keep_writing(
        self, job: int, gbyte: float, between_h: float, on_time: Callable[[float], None]
    ) -> None: ...
    def transfer(self, job: int, gbyte: float, on_done: Callable[[], None]) -> None: ...
    def stop(self, job: int) -> None: ...


@dataclass
class Floor:
    """What all of a cluster's jobs run on."""

    env: Environment
    ledger: Ledger
    hosts: Hosts
    capacity: Capacity
    strike: Strike
    meter: Meter
    store: Store
    zones: Zones | None
    """None if nothing can throttle."""
    exposed: Exposed = field(default_factory=WeakKeyDictionary)
    switched_off: frozenset[int] = frozenset()
    """The axes that have an optical switch down."""


class Tenancy:
    def __init__(self, plan: JobPlan, workers: Workers | None, allocation: Allocation, floor: Floor) -> None:
        self._plan, self._floor, self._hosts, self._capacity = plan, floor, floor.hosts, floor.capacity
        self.workers, self.allocation = workers, allocation
        self.undetected: set[int] = set()
        """Crashed hosts that nobody has noticed. The job hangs while it has any."""
        self._share = plan.footprint.share or plan.scenario.fleet.accelerators_per_host
        self.truth = self._seat_all()
        self.corrupting: dict[Corruption, int] = {}  # With the host of each.
        self.suspects: dict[int, Suspect] = {}
        self.news = object()
        """Another one whenever `suspects` changes."""
        self._cuts: list[Fault] = []
        self._count_all()
        self._change_zones([], allocation.hosts)

    def update(self, host: Host) -> None:
        self._discard(host.number)
        if host.state is _UNDETECTED:
            self.undetected.add(host.number)
        else:
            self.undetected.discard(host.number)
        if host.faults and not host.holds:
            cut = self.truth.add(host.number, self._rank_of(host.number), host.faults)
            if cut:
                self._cuts.append(cut)
            for fault in host.faults:
                if fault.corruption:
                    self.corrupting[fault.corruption] = host.number
                    self._floor.exposed.setdefault(fault.corruption, set()).add(self.allocation.number)
        if not host.holds or host.number in self.suspects:
            self._note(host.number, host.known_slow)

    def crash_cut_rings(self) -> None:
        """A second lost link in a ring crashes its host. That calls back into the job, so do it last."""
        while self._cuts:
            self._hosts.cut_ring(self._cuts.pop())

    def propose(self) -> Move | None:
        """How spares would replace the lost hosts, and as many known slow ones as they can."""
        slow = [suspect.host for suspect in sorted(self.suspects.values())] if self.suspects else ()
        return self._capacity.propose(self.allocation, slow)

    def move(self, move: Move) -> None:
        self._capacity.carry_out(self.allocation, move)
        if isinstance(move, Site):
            self.truth = self._seat_all()
            self.corrupting, self.suspects, self.news = {}, {}, object()
            self._count_all()
            self._change_zones(None, move.hosts)
            return
        for number in move.leaving:
            self._discard(number)
            if number in self.suspects:
                self._note(number, [])
        for number in move.joining:
            if self.workers:
                self.workers.seat(self._rank_of(number), number)
            if host := self._hosts.get(number):
                self.update(host)
        self._change_zones(move.leaving, move.joining)

    def follow_throttle(self) -> None:
        assert self._floor.zones
        throttle, hosts = self._floor.zones.throttle_of(self.allocation.number), self.allocation.hosts
        if self.workers and (throttle or self.workers.is_throttled):
            self.workers.throttle(throttle.of_each(hosts) if throttle else np.ones(len(hosts)))
        self.truth.set_throttle(throttle)

    def cede(self) -> None:
        self._capacity.cede(self.allocation)

    def release(self, *, will_return: bool) -> None:
        self._capacity.release(self.allocation, will_return=will_return)
        if self._floor.zones:
            self._floor.zones.unseat(self.allocation.number, None, self._share)

    def _change_zones(self, leaving: list[int] | None, joining: Numbers | list[int]) -> None:
        """None is all the hosts that it had."""
        if zones := self._floor.zones:
            zones.unseat(self.allocation.number, leaving, self._share)
            zones.seat(self.allocation.number, joining, self._share)
            self.follow_throttle()

    def _seat_all(self) -> Impairments:
        if self.workers:
            self.workers.seat_all(self.allocation.hosts)
        truth = Impairments(self._plan, self.allocation.layout, self.workers)
        truth.route_round(self._floor.switched_off)
        return truth

    def _rank_of(self, number: int) -> int:
        return 0 if self._plan.footprint.share else self._capacity.rank_of(number)

    def _discard(self, number: int) -> None:
        self.truth.discard(number)
        if self.corrupting:
            for spell, host in list(self.corrupting.items()):
                if host == number:
                    del self.corrupting[spell]

    def _note(self, number: int, known: list[Fault]) -> None:
        before = self.suspects.get(number)
        if known == (before.faults if before else []):
            return
        self.news = object()
        if known:
            rank = self._rank_of(number)
            self.suspects[number] = suspect_of(self._plan, self.allocation.layout, self.workers, rank, known)
        else:
            del self.suspects[number]

    def _count_all(self) -> None:
        for host in self._hosts.troubled_among(self.allocation.hosts):
            self.update(host)
