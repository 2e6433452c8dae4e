"""The one record of who holds each accelerator."""

from collections.abc import Callable, Collection, Sequence
from itertools import filterfalse

import numpy as np
from simpy import Environment, Event

from fleetsim.scenario.factors import Factors, factor_for
from fleetsim.scenario.geometry import Footprint, pod_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.claims import Claims
from fleetsim.sim.capacity.placement import (
    CLEAN,
    CORDONED,
    DOWN,
    HELD,
    LENT,
    PARTIAL,
    SUSPECT,
    Allocation,
    Move,
    Placement,
    Site,
    Statuses,
)
from fleetsim.sim.capacity.pool import Numbers
from fleetsim.sim.capacity.rooms import Room, Rooms
from fleetsim.sim.capacity.survey import Survey
from fleetsim.sim.capacity.switched import SwitchedPlacement
from fleetsim.sim.capacity.torus import TorusPlacement
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.ledger import Ledger, check_balance

_NOBODY, _SHARED = -1, -2


class Capacity:
    """A job holds all the accelerators of each of its hosts, or some of those of one shared host."""

    def __init__(self, env: Environment, scenario: Scenario, hosts: Hosts, ledger: Ledger) -> None:
        self._hosts, self._ledger = hosts, ledger
        count, self._per_host = scenario.fleet.hosts, scenario.fleet.accelerators_per_host
        self._holder = np.full(count, _NOBODY, dtype=np.int32)
        self._tenants: dict[int, list[int]] = {}  # The holders of each shared host.
        self._rank = np.zeros(count, dtype=np.int32)
        # Views of the same memory, which are quicker for one host.
        self._holder_of, self._rank_of = self._holder.data, self._rank.data
        self._statuses, self._rooms = Statuses(count), Rooms(count)
        self._allocations: dict[int, Allocation] = {}
        self._vacated: dict[int, Allocation] = {}  # What each waiting job last held.
        self._claims = Claims(env, count)
        self._has_queue = scenario.queue.has_jobs
        self._placement: Placement = (
            TorusPlacement(self._statuses, pod_of(scenario), self._vacated.values())
            if scenario.network.kind == "torus"
            else SwitchedPlacement(self._statuses)
        )
        self.survey = Survey(self._statuses, self._claims, self._rooms, self._placement)
        self.on_recall: list[Callable[[int, int, int], None]] = []
        """They hear a holder, the host that it must give up, and the key for the draws of its restart."""
        self.on_given_back: list[Callable[[], None]] = []
        self._placement.changed_many(np.arange(count))
        self._book()

    def holders_of(self, host: int) -> Collection[int]:
        """The numbers that they gave to `allocate`."""
        holder = self._holder_of[host]
        return (holder,) if holder >= 0 else () if holder == _NOBODY else tuple(self._tenants[host])

    def is_held(self, host: int) -> bool:
        return self._holder_of[host] != _NOBODY

    def is_held_whole(self, host: int) -> bool:
        return self._holder_of[host] >= 0

    def rank_of(self, host: int) -> int:
        return self._rank_of[host]

    def peer_of(self, host: int, u: float) -> int | None:
        """The other host of the same job that a uniform `u` picks."""
        holder = self._holder_of[host]
        if holder < 0 or len(hosts := self._allocations[holder].hosts) == 1:
            return None
        return int(hosts[(self.rank_of(host) + 1 + int(u * (len(hosts) - 1))) % len(hosts)])

    def stress_on(self, host: int, fault: str) -> float:
        """That of the job which stresses it most."""
        return max((factor_for(self._allocations[h].stress, fault) for h in self.holders_of(host)), default=1)

    def allocate(self, holder: int, footprint: Footprint, site: Site, stress: Factors) -> Allocation:
        self._vacated.pop(holder, None)
        allocation = self._allocations[holder] = Allocation(holder, footprint, *site, stress)
        self._occupy(allocation, site)
        return allocation

    def release(self, allocation: Allocation, *, will_return: bool) -> None:
        del self._allocations[allocation.number]
        if will_return:
            self._vacated[allocation.number] = allocation
        self._vacate(allocation, allocation.hosts)

    def forget(self, holder: int) -> None:
        """A job that was to return has gone elsewhere."""
        self._vacated.pop(holder, None)

    def propose(self, allocation: Allocation, suspects: Sequence[int]) -> Move | None:
        """See `Placement.mend`. The proposal holds until anything else changes."""
        placement = self.survey.shared if allocation.footprint.share else self._placement
        return placement.mend(
            allocation, suspects and list(filterfalse(allocation.lost.__contains__, suspects))
        )

    def carry_out(self, allocation: Allocation, move: Move) -> None:
        if isinstance(move, Site):
            self._vacate(allocation, np.setdiff1d(allocation.hosts, move.hosts, assume_unique=True))
            self._occupy(allocation, move)
            return
        for nth, old in enumerate(move.leaving):
            new = move.joining[nth]
            rank = self._rank_of[new] = self._rank_of[old]
            allocation.hosts[rank] = new
            allocation.lost.pop(old, None)
            self._holder_of[old], self._holder_of[new] = _NOBODY, allocation.number
            if self._statuses.of[old] != DOWN or old in self._claims.on:
                self._refresh(old)
            self._refresh(new)

    def drain(self, host: int, recall_key: int | None) -> Event:
        """An event for when the host is free or ceded. From then until `end_drain`, no job can take it.

        With a key, its jobs are told to leave now.
        """
        done = self._claims.drain(host, urgent=recall_key is not None)
        self._recall(host, recall_key)
        return done

    def borrow(self, host: int, recall_key: int) -> Event:
        """The same for a neighbor's sake. It is stranded until each borrower has given it back."""
        done = self._claims.borrow(host)
        self._recall(host, recall_key)
        return done

    def cede(self, allocation: Allocation) -> None:
        """A hung job has nothing to save, so operators may take the hosts that they asked for as they are."""
        for host in allocation.lost if self._claims.on else ():
            others_run = allocation.footprint.share and self._hosts.serves(host)
            if (claim := self._claims.on.get(host)) and not others_run:
                claim.grant(only_if_urgent=True)

    def end_drain(self, host: int) -> None:
        self._claims.end_drain(host)
        self._refresh(host)

    def give_back(self, host: int) -> None:
        self._claims.give_back(host)
        self._refresh(host)
        for listener in self.on_given_back:
            listener()

    def set_cold(self, host: int, is_cold: bool) -> None:
        self._claims.set_cold(host, is_cold)
        self._refresh(host)

    def host_changed(self, host: Host) -> None:
        if not (host.holds and self._statuses.of[host.number] == DOWN):  # One that stays down is as it was.
            self._refresh(host.number)

    def check(self) -> None:
        """Each host is in exactly one place."""
        whole = [allocation for allocation in self._allocations.values() if not allocation.footprint.share]
        for allocation in whole:
            held = np.count_nonzero(self._holder[np.unique(allocation.hosts)] == allocation.number)
            check_balance("the hosts of a job", int(held), allocation.footprint.hosts)
        allocated = sum(allocation.footprint.hosts for allocation in whole) + len(self._tenants)
        check_balance("the hosts that jobs hold", int(np.count_nonzero(self._holder != _NOBODY)), allocated)
        sharing = sum(map(len, self._tenants.values()))
        check_balance("the jobs that share hosts", sharing, len(self._allocations) - len(whole))
        check_balance(
            "the free hosts", self._statuses.free, int(np.count_nonzero(self._statuses.array < HELD))
        )

    def _recall(self, host: int, key: int | None) -> None:
        self._refresh(host)
        if key is not None:
            for holder in self.holders_of(host):
                for listener in self.on_recall:
                    listener(holder, host, key)

    def _occupy(self, allocation: Allocation, site: Site) -> None:
        allocation.hosts, allocation.layout = site
        allocation.lost.clear()
        if allocation.footprint.share:
            host = site.hosts.item()
            self._tenants.setdefault(host, []).append(allocation.number)
            self._holder[host] = _SHARED
            self._refresh(host)
        else:
            self._rank[site.hosts] = np.arange(len(site.hosts))
            self._hand_over(site.hosts, allocation.number)

    def _vacate(self, allocation: Allocation, hosts: Numbers) -> None:
        if not allocation.footprint.share:
            self._hand_over(hosts, _NOBODY)
            return
        host = hosts.item()
        self._tenants[host].remove(allocation.number)
        if not self._tenants[host]:
            del self._tenants[host]
            self._holder[host] = _NOBODY
        self._refresh(host)

    def _hand_over(self, hosts: Numbers, holder: int) -> None:
        """Treat them all as healthy in one array operation, then correct the few that are not."""
        self._holder[hosts] = holder
        self._statuses.set_many(hosts, CLEAN if holder == _NOBODY else HELD)
        self._placement.changed_many(hosts)
        troubled = [host.number for host in self._hosts.troubled_among(hosts)]
        for number in (*troubled, *hosts[self._claims.is_claimed[hosts]].tolist()):
            self._refresh(number)
        self._book()

    def _refresh(self, number: int) -> None:
        host, holder = self._hosts.get(number), self._holder_of[number]
        claim, old = self._claims.on.get(number), self._statuses.of[number]
        out, dead = (bool(host.holds), host.accelerators_dead) if host else (False, 0)
        recalled = claim is not None and claim.recalls
        status = HELD
        if holder >= 0:
            lost = self._allocations[holder].lost
            if out or dead or recalled:
                lost[number] = self._per_host if out else dead
            else:
                lost.pop(number, None)
        elif holder == _NOBODY:
            status = SUSPECT if host and host.known and host.known_slow else CLEAN
            if claim:
                status = LENT if claim.borrowers else CORDONED
                claim.grant()
        if holder == _SHARED or dead or (self._rooms.free and self._rooms.free_in.item(number)):
            working = 0 if out or holder >= 0 or not (dead or holder == _SHARED) else self._per_host - dead
            # A queue would never leave a shared host empty, so one that waits for that takes no more jobs.
            closed = claim is not None and (recalled or holder == _NOBODY or self._has_queue)
            self._refresh_room(number, working, recalled=recalled, closed=closed)
        status = DOWN if out else PARTIAL if dead else status
        if status != old:
            self._statuses.set(number, status)
            self._placement.changed(number)
            self._book()

    def _refresh_room(self, number: int, working: int, *, recalled: bool, closed: bool) -> None:
        """`working` is how many accelerators the host has for small jobs."""
        tenants = [self._allocations[holder] for holder in self._tenants.get(number, ())]
        free = working - sum(tenant.footprint.share for tenant in tenants)
        for tenant in tenants:
            tenant.lost = {number: 0 if working else tenant.footprint.share} if recalled or free < 0 else {}
        host = self._hosts.get(number)
        self._rooms.set(number, Room(bool(host and host.known_slow), max(0, free)), closed=closed)
        self._book()

    def _book(self) -> None:
        stranded = self._placement.stranded_hosts * self._per_host
        self._ledger.set_free(
            self._statuses.free * self._per_host + self._rooms.free - stranded,
            stranded + self._statuses.lent * self._per_host,
        )
