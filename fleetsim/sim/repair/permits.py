"""What a remedy needs before it starts: places under the cap, and neighbors that are drained or healthy."""

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from simpy import Environment, Event

from fleetsim.scenario.geometry import pod_of
from fleetsim.scenario.neighbors import neighbors_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.clock import Alarm
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.repair.cap import Cap
from fleetsim.sim.repair.tasks import Drains
from fleetsim.sim.repair_books import RepairBooks


@dataclass(slots=True, eq=False)
class Permit:
    """For one try of one remedy."""

    host: int
    remedy: str
    key: int
    asked_h: float
    wants: frozenset[int]
    healthy: frozenset[int]
    granted: Event
    pause: Alarm
    """It is set from when the repair gives up until it tries again."""
    holds: set[int] = field(default_factory=set)
    loans: dict[int, Event] = field(default_factory=dict)
    waits_on: str | None = None
    in_turn: bool = False
    """After a joint repair has pooled its places, it takes none before its turn, unless it can have all."""
    retries: int = 0
    ruled_on: frozenset[int] = frozenset()
    """The cycle in which the policy chose to wait."""


class Permits:
    """A repair takes what it can as soon as it can, oldest first, and holds that while it waits."""

    def __init__(
        self, env: Environment, scenario: Scenario, hosts: Hosts, drains: Drains, cap: Cap, books: RepairBooks
    ) -> None:
        self._env, self._hosts, self._drains, self._cap, self._books = env, hosts, drains, cap, books
        self._remedies = scenario.repair.remedies
        self._neighbors: Callable[[int], tuple[int, ...]] = lambda _: ()
        if any(remedy.neighbors for remedy in self._remedies.values()):
            self._neighbors = lru_cache(maxsize=4096)(partial(neighbors_of, pod_of(scenario)))
        self.blocked: dict[int, Permit] = {}
        self._line: dict[int, Permit] = {}  # Those that are short of places. It is empty while there is room.
        self._waiting: Counter[str] = Counter()
        self.on_blocked: list[Callable[[int], None]] = []
        """They hear of a repair that has begun to wait, or waits on with more in hand."""
        self.on_granted: list[Callable[[int], None]] = []
        cap.on_placed.append(self._share)
        cap.on_room.append(self._serve_line)

    def are_needed_for(self, remedy: str) -> bool:
        return self._cap.is_set or self._remedies[remedy].neighbors is not None

    def obtain(
        self, remedy: str, host: int, key: int, block: Callable[[], None]
    ) -> Generator[Event, Any, Permit]:
        """`block` is called if it must wait."""
        env, need, around = self._env, self._remedies[remedy].neighbors, self._neighbors(host)
        wants = frozenset([*([host] if self._cap.is_set else []), *(around if need == "drained" else ())])
        healthy = frozenset(around if need == "healthy" else ())
        permit = Permit(host, remedy, key, env.now, wants, healthy, env.event(), Alarm(env))
        self.blocked[host] = permit
        self._ask(permit)
        if not permit.granted.triggered:
            block()
            yield permit.granted
        if draining := [loan for loan in permit.loans.values() if not loan.triggered]:
            block()
            self._book(permit, "neighbors_draining")
            yield env.all_of(draining)
            self._book(permit, None)
        return permit

    def hand_in(self, permit: Permit) -> None:
        """The host keeps its own place until it serves again."""
        self._release(permit, permit.holds - {permit.host})
        self._cap.hand_on()

    def awaits_part(self, host: int) -> None:
        """One that is down of itself needs no place meanwhile, even if an earlier remedy gave it one."""
        if (down := self._hosts.get(host)) and any(fault.fatal for fault in down.known):
            self._cap.keep(host, wanted=False)

    def host_changed(self, host: Host) -> None:
        for number in self._neighbors(host.number) if self.blocked and not host.holds else ():
            if (permit := self.blocked.get(number)) and host.number in permit.healthy:
                self._settle(permit)

    def give_up(self, pauses_h: dict[Permit, float]) -> None:
        for permit, pause_h in pauses_h.items():
            permit.retries += 1
            permit.pause.set(pause_h, partial(self._ask, permit))
            self._line.pop(permit.host, None)
            self._release(permit, set(permit.holds))
            self._book(permit, "between_tries")
        self._cap.hand_on()

    def join(self, permits: Sequence[Permit]) -> None:
        """They stop waiting for one another, and those that are short of places pool what they hold."""
        together = {permit.host for permit in permits}
        short = {permit.host: permit for permit in permits if permit.holds != permit.wants}
        for permit in permits:
            permit.healthy -= together
            permit.pause.cancel()
        for permit in short.values():
            permit.in_turn = True
            self._release(permit, set(permit.holds))
        self._line = short | self._line
        for permit in permits:
            if permit.host in self.blocked:
                self._ask(permit)
        self._cap.hand_on()

    def _ask(self, permit: Permit) -> None:
        missing = permit.wants - permit.holds if self._cap.has_room or self._may_share(permit) else ()
        for host in sorted(missing, key=lambda host: (host != permit.host, host)):
            if self._cap.admits(host):
                self._take(permit, host)
        self._settle(permit)
        self._announce(permit)

    def _take(self, permit: Permit, host: int) -> None:
        permit.holds.add(host)
        if host != permit.host:
            permit.loans[host] = self._drains.borrow(host, permit.key)
        self._cap.take(host, permit.host)

    def _release(self, permit: Permit, hosts: set[int]) -> None:
        permit.holds -= hosts
        for host in sorted(hosts):
            self._cap.give_up(host, permit.host)
            if permit.loans.pop(host, None):
                self._drains.give_back(host)

    def _share(self, host: int) -> None:
        for number in (host, *self._neighbors(host)) if self._line else ():
            permit = self._line.get(number)
            if permit and host in permit.wants - permit.holds and self._may_share(permit):
                for place in sorted(self._cap.users.keys() & (permit.wants - permit.holds)):
                    self._take(permit, place)
                self._settle(permit)
                self._announce(permit)

    def _may_share(self, permit: Permit) -> bool:
        return not permit.in_turn or permit.wants <= self._cap.users.keys()

    def _serve_line(self) -> None:
        while self._line and self._cap.has_room:
            self._ask(next(iter(self._line.values())))

    def _settle(self, permit: Permit) -> None:
        if permit.pause.is_set:
            return
        if permit.holds != permit.wants:
            self._line[permit.host] = permit
            self._book(permit, "no_place")
            self._cap.call_in(len(permit.wants - permit.holds))
            return
        self._line.pop(permit.host, None)
        if all(map(self._hosts.serves, permit.healthy)):
            del self.blocked[permit.host]
            self._book(permit, None)
            permit.granted.succeed()
            for listener in self.on_granted:
                listener(permit.host)
        else:
            self._book(permit, "neighbor_down")

    def _announce(self, permit: Permit) -> None:
        for listener in self.on_blocked if permit.host in self.blocked else ():
            listener(permit.host)

    def _book(self, permit: Permit, cause: str | None) -> None:
        for name, change in ((permit.waits_on, -1), (cause, +1)):
            if name:
                self._waiting[name] += change
                self._books.gauge("waits", name).set(self._waiting[name])
        permit.waits_on = cause
