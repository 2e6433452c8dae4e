"""A fleet as counts of hosts in each state, with its queues and its orders for parts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeVar

from fleetsim.models.exploration import Weighted, settle
from fleetsim.models.markov import TooLargeError
from fleetsim.models.phases import Phase
from fleetsim.sim.states import State
from fleetsim.studies.exact.faults import Faults
from fleetsim.studies.exact.host import Host
from fleetsim.studies.exact.repairs import Repairs
from fleetsim.studies.exact.scope import Scope, duration

_T = TypeVar("_T", int, tuple[int, Phase])
_Runs = tuple[tuple[int, int], ...]
"""A kind of host by its number, and how many there are of it."""

_MAX_HOST_STATES = 20_000

_CREW = 0


class Fleet(NamedTuple):
    hosts: _Runs
    """Those in no queue."""
    queues: tuple[_Runs, ...]
    """For the crew and then for each part, the longest wait first."""
    orders: tuple[tuple[tuple[int, Phase], int], ...] = ()
    """How many are under way, by the part's queue and the phase of the lead time."""


@dataclass
class Kind:
    """What the fleet needs to know of one state of a host."""

    host: Host
    state: State
    troubles: int
    dead_accelerators: int
    queue: int | None
    holds_technician: bool
    moves: dict[str | None, Weighted[int]] = field(default_factory=dict)
    faults_per_h: dict[str | None, float] = field(default_factory=dict)
    served: Weighted[int] = field(default_factory=list)


class FleetRules:
    def __init__(self, scope: Scope, faults: Faults, repairs: Repairs) -> None:
        self._scope, self._faults, self._repairs = scope, faults, repairs
        self._parts = dict(enumerate(scope.stocks, _CREW + 1))
        self._at_once = cache(repairs.at_once)
        self._kinds: list[Kind] = []
        self._numbers: dict[Host, int] = {}

    @property
    def hosts_found(self) -> list[Host]:
        return list(self._numbers)

    def all_alike(self, host: Host, count: int) -> Fleet:
        return Fleet(((self._number(host), count),), ((),) * (1 + len(self._parts)))

    def census(self, fleet: Fleet) -> list[tuple[Kind, int]]:
        return [(self._kinds[kind], count) for runs in (fleet.hosts, *fleet.queues) for kind, count in runs]

    def depth(self, fleet: Fleet) -> int:
        troubles = sum(kind.troubles * count for kind, count in self.census(fleet))
        return troubles + sum(count for _, count in fleet.orders)

    def moves(self, fleet: Fleet, regime: str | None) -> Weighted[Fleet]:
        return settle(list(self._moves(fleet, regime)), self._serve)

    def _moves(self, fleet: Fleet, regime: str | None) -> Iterator[tuple[float, Fleet]]:
        hosts, queues, orders = fleet
        for kind, count in hosts:
            rest = Fleet(_add(hosts, kind, -1), queues, orders)
            for rate, onward in self._host_moves(kind, regime):
                yield from self._place(count * rate, rest, onward)
        for number, queue in enumerate(queues):
            for n, (kind, count) in enumerate(queue):
                for rate, onward in self._host_moves(kind, regime):  # It keeps its place.
                    for ahead in range(count):
                        split = (kind, ahead), (onward, 1), (kind, count - ahead - 1)
                        yield rate, _with_queue(fleet, number, (*queue[:n], *split, *queue[n + 1 :]))
        for (number, phase), count in orders:
            left = _add(orders, (number, phase), -1)
            later = _add(left, (number, phase.onward), 1) if phase.onward else left
            yield count * phase.rate_per_h, Fleet(hosts, queues, later)

    def _place(self, weight: float, fleet: Fleet, kind: int) -> Weighted[Fleet]:
        """Add a host. If it waits, that is at the back; if for a part, one is ordered."""
        number = self._kinds[kind].queue
        if number is None:
            return [(weight, Fleet(_add(fleet.hosts, kind, 1), fleet.queues, fleet.orders))]
        fleet = _with_queue(fleet, number, (*fleet.queues[number], (kind, 1)))
        if number == _CREW:
            return [(weight, fleet)]
        part = self._parts[number]
        phases = duration(f"parts.{part}.lead_time_h", self._scope.scenario.parts[part].lead_time_h)
        return [
            (weight * p, fleet._replace(orders=_add(fleet.orders, (number, at), 1)) if at else fleet)
            for p, at in phases
        ]

    def _serve(self, fleet: Fleet) -> Weighted[Fleet]:
        """Give a free technician, or a part on the shelf, to the first in line."""
        for number, queue in enumerate(fleet.queues):
            if queue and self._free(fleet, number) > 0:
                (kind, count), *behind = queue
                rest, first = _with_queue(fleet, number, ((kind, count - 1), *behind)), self._kinds[kind]
                first.served = first.served or self._settled(self._repairs.given(first.host))
                return [way for chance, onward in first.served for way in self._place(chance, rest, onward)]
        return []

    def _free(self, fleet: Fleet, number: int) -> int:
        if number == _CREW:
            busy = sum(count for kind, count in fleet.hosts if self._kinds[kind].holds_technician)
            return (self._scope.crew or 0) - busy
        on_order = sum(count for (queue, _), count in fleet.orders if queue == number)
        owed = sum(count for _, count in fleet.queues[number])
        return self._scope.stocks[self._parts[number]] - on_order + owed

    def _host_moves(self, number: int, regime: str | None) -> Weighted[int]:
        kind = self._kinds[number]
        if regime not in kind.moves:
            host, strikes = kind.host, []
            moves = list(self._faults.ticks(host))
            if self._repairs.serves(host):
                strikes = list(self._faults.strikes(host, regime, self._scope.sources))
                moves += self._faults.ticks_in_service(host)
            if host.work:
                moves.append((host.work.rate_per_h, host._replace(work=host.work.onward)))
            kind.faults_per_h[regime] = sum(rate for rate, _ in strikes)
            kind.moves[regime] = self._settled(strikes + moves)
        return kind.moves[regime]

    def _settled(self, outcomes: Weighted[Host]) -> Weighted[int]:
        return [(weight, self._number(host)) for weight, host in settle(outcomes, self._at_once)]

    def _number(self, host: Host) -> int:
        if host not in self._numbers:
            if len(self._kinds) >= _MAX_HOST_STATES:
                raise TooLargeError
            self._numbers[host] = len(self._kinds)
            remedy = self._scope.remedies[host.remedy] if host.remedy else None
            queue = _CREW if host.needs else None
            if remedy and "part" in host.needs:
                queue = next(number for number, part in self._parts.items() if part == remedy.part)
            self._kinds.append(
                Kind(
                    host,
                    self._repairs.state(host),
                    host.troubles,
                    self._faults.count(host, "accelerator_down"),
                    queue,
                    holds_technician=bool(remedy and remedy.technician and host.work),
                )
            )
        return self._numbers[host]


def _add(counts: tuple[tuple[_T, int], ...], key: _T, change: int) -> tuple[tuple[_T, int], ...]:
    changed = dict(counts)
    if total := changed.pop(key, 0) + change:
        changed[key] = total
    return tuple(sorted(changed.items()))


def _with_queue(fleet: Fleet, number: int, runs: _Runs) -> Fleet:
    """Neighbors of one kind make one run, so that a long queue is a short state."""
    queue: list[tuple[int, int]] = []
    for kind, count in runs:
        if queue and queue[-1][0] == kind:
            queue[-1] = kind, queue[-1][1] + count
        elif count:
            queue.append((kind, count))
    return Fleet(
        fleet.hosts, (*fleet.queues[:number], tuple(queue), *fleet.queues[number + 1 :]), fleet.orders
    )
