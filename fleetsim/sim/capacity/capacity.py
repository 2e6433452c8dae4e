"""The one record of who holds each accelerator."""

from collections.abc import Sequence

import numpy as np
from simpy import Environment, Event

from fleetsim.scenario.geometry import Footprint, pod_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.placement import (
    CLEAN,
    CORDONED,
    DOWN,
    HELD,
    SUSPECT,
    Allocation,
    Move,
    Placement,
    Site,
    Statuses,
)
from fleetsim.sim.capacity.pool import Numbers
from fleetsim.sim.capacity.switched import SwitchedPlacement
from fleetsim.sim.capacity.torus import TorusPlacement
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.ledger import Ledger, check_balance

_NOBODY = -1


class Capacity:
    """A job holds all the accelerators of each of its hosts."""

    def __init__(self, env: Environment, scenario: Scenario, hosts: Hosts, ledger: Ledger) -> None:
        self._env, self._hosts, self._ledger = env, hosts, ledger
        count, self._per_host = scenario.fleet.hosts, scenario.fleet.accelerators_per_host
        self._holder = np.full(count, _NOBODY, dtype=np.int32)
        self._rank = np.zeros(count, dtype=np.int32)
        self._statuses = Statuses(count)
        self._allocations: dict[int, Allocation] = {}
        self._vacated: dict[int, Allocation] = {}  # What each waiting job last held.
        self._drains: dict[int, Event] = {}
        self._free_accelerators = scenario.fleet.accelerators
        self._placement: Placement = (
            TorusPlacement(self._statuses, pod_of(scenario), self._vacated.values())
            if scenario.network.kind == "torus"
            else SwitchedPlacement(self._statuses)
        )
        self._placement.changed_many(np.arange(count))
        self._book()

    def holder_of(self, host: int) -> int | None:
        """The number that the holder gave to `allocate`."""
        holder = self._holder.item(host)
        return None if holder == _NOBODY else holder

    def rank_of(self, host: int) -> int:
        return self._rank.item(host)

    def allocate(self, holder: int, footprint: Footprint) -> Allocation | None:
        site = self._placement.find(footprint)
        if site is None:
            return None
        self._vacated.pop(holder, None)
        allocation = self._allocations[holder] = Allocation(holder, footprint, site.hosts, site.layout)
        self._occupy(allocation, site)
        return allocation

    def release(self, allocation: Allocation, *, will_return: bool) -> None:
        del self._allocations[allocation.number]
        if will_return:
            self._vacated[allocation.number] = allocation
        self._hand_over(allocation.hosts, _NOBODY)

    def propose(self, allocation: Allocation, suspects: Sequence[int]) -> Move | None:
        """See `Placement.mend`. The proposal holds until anything else changes."""
        return self._placement.mend(allocation, suspects)

    def carry_out(self, allocation: Allocation, move: Move) -> None:
        if isinstance(move, Site):
            self._hand_over(np.setdiff1d(allocation.hosts, move.hosts, assume_unique=True), _NOBODY)
            self._occupy(allocation, move)
            return
        for old, new in zip(move.leaving, move.joining, strict=True):
            rank = self._rank[new] = self._rank[old]
            allocation.hosts[rank] = new
            allocation.down.discard(old)
            self._holder[old], self._holder[new] = _NOBODY, allocation.number
            self._refresh(old)
            self._refresh(new)

    def drain(self, host: int) -> Event:
        """An event for when no job holds the host. From then until `end_drain`, none can take it."""
        event = self._drains[host] = self._env.event()
        self._refresh(host)
        return event

    def end_drain(self, host: int) -> None:
        del self._drains[host]
        self._refresh(host)

    def host_changed(self, host: Host) -> None:
        self._refresh(host.number)

    def check(self) -> None:
        """Each host is in exactly one place."""
        for number, allocation in self._allocations.items():
            held = np.count_nonzero(self._holder[np.unique(allocation.hosts)] == number)
            check_balance("the hosts of a job", int(held), allocation.footprint.hosts)
        allocated = sum(allocation.footprint.hosts for allocation in self._allocations.values())
        check_balance("the hosts that jobs hold", int(np.count_nonzero(self._holder != _NOBODY)), allocated)
        free = int(np.count_nonzero(self._statuses.array < HELD)) * self._per_host
        check_balance("the free accelerators", self._free_accelerators, free)

    def _occupy(self, allocation: Allocation, site: Site) -> None:
        allocation.hosts, allocation.layout = site
        allocation.down.clear()
        self._rank[site.hosts] = np.arange(len(site.hosts))
        self._hand_over(site.hosts, allocation.number)

    def _hand_over(self, hosts: Numbers, holder: int) -> None:
        """Treat them all as healthy in one array operation, then correct the few that are not."""
        was_free = int(np.count_nonzero(self._statuses.array[hosts] < HELD))
        self._free_accelerators += ((len(hosts) if holder == _NOBODY else 0) - was_free) * self._per_host
        self._holder[hosts] = holder
        self._statuses.array[hosts] = CLEAN if holder == _NOBODY else HELD
        self._placement.changed_many(hosts)
        for host in self._hosts.troubled_among(hosts):
            self._refresh(host.number)
        self._book()

    def _refresh(self, number: int) -> None:
        host, holder = self._hosts.get(number), self._holder.item(number)
        down = host is not None and bool(host.holds)
        if holder != _NOBODY:
            allocation = self._allocations[holder]
            (allocation.down.add if down else allocation.down.discard)(number)
            status = HELD
        elif drained := self._drains.get(number):
            status = CORDONED
            if not drained.triggered:
                drained.succeed()
        else:
            status = SUSPECT if host and host.suspect else CLEAN
        status, old = DOWN if down else status, self._statuses.of[number]
        if status != old:
            self._statuses.of[number] = status
            self._free_accelerators += ((status < HELD) - (old < HELD)) * self._per_host
            self._placement.changed(number)
            self._book()

    def _book(self) -> None:
        stranded = self._placement.stranded_hosts * self._per_host
        self._ledger.set_free(self._free_accelerators - stranded, stranded)
