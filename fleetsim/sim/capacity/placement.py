"""What `Capacity` asks of a topology. A placement proposes; it never changes who holds what."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fleetsim.models.arrays import Floats
from fleetsim.scenario.factors import Factors
from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.layout import Layout
from fleetsim.sim.capacity.pool import Numbers, Pool

# A host's status, from the most placeable to the least. A suspect one serves with a known fault;
# a cordoned one is free but promised to repair, or cold; a lent one is kept empty for a neighbor's repair;
# a partial one serves, but is no use to a job of whole hosts.
CLEAN, SUSPECT, CORDONED, HELD, LENT, PARTIAL, DOWN = range(7)

Mask = NDArray[np.bool_]


class Statuses:
    """One byte a host, seen both as bytes (quick for one host) and as an array (quick for many)."""

    def __init__(self, hosts: int) -> None:
        self.of = bytearray(hosts)
        self.array = np.frombuffer(self.of, dtype=np.uint8)
        self.free, self.lent = hosts, 0

    def set(self, host: int, status: int) -> None:
        old, self.of[host] = self.of[host], status
        if old < HELD:
            self.free -= 1
        elif old == LENT:
            self.lent -= 1
        if status < HELD:
            self.free += 1
        elif status == LENT:
            self.lent += 1

    def set_many(self, hosts: Numbers, status: int) -> None:
        """None of them is lent, before or after."""
        self.free += len(hosts) * (status < HELD) - int(np.count_nonzero(self.array[hosts] < HELD))
        self.array[hosts] = status


@dataclass(eq=False, slots=True)
class Allocation:
    number: int
    footprint: Footprint
    hosts: Numbers
    """In rank order."""
    layout: Layout | None
    stress: Factors
    lost: dict[int, int] = field(default_factory=dict)
    """The hosts that it must give up, with how many of its accelerators in each do not work."""


class Site(NamedTuple):
    """A whole set of hosts for a job."""

    hosts: Numbers
    layout: Layout | None = None


@dataclass(slots=True)
class Swap:
    """Spares that take the ranks of some of a job's hosts."""

    leaving: list[int]
    joining: list[int]


Move = Site | Swap


class Placement(Protocol):
    spares: "Spares"
    stranded_hosts: int
    """Free, serving hosts that a neighbor's outage makes unusable."""

    def changed(self, host: int) -> None: ...

    def changed_many(self, hosts: Numbers) -> None: ...

    def find(self, footprint: Footprint) -> Site | None: ...

    def cheapest(self, footprint: Footprint, costs: Floats) -> Site | None:
        """Given a cost for each host, held ones too: the site whose largest is least, if finite."""

    def mend(self, allocation: Allocation, suspects: Sequence[int]) -> Move | None:
        """A move that drops every lost host, and as many `suspects` as it can, the first ones first.

        None if the lost hosts cannot all be replaced.
        """


class Spares:
    """Free units (hosts, or cubes) of which any can stand in for any other. Clean ones go first."""

    def __init__(self, units: int, unit_hosts: int = 1) -> None:
        self.clean, self.suspect, self.unit_hosts = Pool(units), Pool(units), unit_hosts

    @property
    def hosts(self) -> int:
        return (len(self.clean) + len(self.suspect)) * self.unit_hosts

    def set(self, unit: int, status: int) -> None:
        if status == CLEAN or self.clean.has[unit]:
            self.clean.set(unit, status == CLEAN)
        if status == SUSPECT or self.suspect.has[unit]:
            self.suspect.set(unit, status == SUSPECT)

    def choose(self, count: int) -> Numbers | None:
        if count > len(self.clean) + len(self.suspect):
            return None
        clean = self.clean.lowest_array(count)
        if len(clean) == count:
            return clean
        return np.concatenate([clean, self.suspect.lowest_array(count - len(clean))])

    def replace(self, dead: list[int], slow: Sequence[int]) -> Swap | None:
        """Any spare beats a dead unit; only a clean one beats a slow unit."""
        joining = self.clean.lowest(len(dead) + len(slow))
        if (missing := len(dead) - len(joining)) > 0:
            if missing > len(self.suspect):
                return None
            joining += self.suspect.lowest(missing)
        return Swap([*dead, *slow[:-missing]] if missing < 0 else dead, joining)


def cheapest_units(costs: Floats, count: int) -> Numbers | None:
    """Of equals, the lowest-numbered. None if one would have an infinite cost."""
    highest = np.partition(costs, count - 1)[count - 1]
    if highest == np.inf:
        return None
    chosen = costs < highest
    chosen[np.flatnonzero(costs == highest)[: count - np.count_nonzero(chosen)]] = True
    return np.flatnonzero(chosen)
