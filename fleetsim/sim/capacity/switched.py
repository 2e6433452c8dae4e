"""Placement on a switched fabric, where any host will do."""

from collections.abc import Sequence

from fleetsim.models.arrays import Floats
from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.placement import (
    CLEAN,
    SUSPECT,
    Allocation,
    Move,
    Site,
    Spares,
    Statuses,
    cheapest_units,
)
from fleetsim.sim.capacity.pool import Numbers


class SwitchedPlacement:
    def __init__(self, statuses: Statuses) -> None:
        self._statuses = statuses
        self.spares = Spares(len(statuses.of))
        self.stranded_hosts = 0

    def changed(self, host: int) -> None:
        self.spares.set(host, self._statuses.of[host])

    def changed_many(self, hosts: Numbers) -> None:
        statuses = self._statuses.array[hosts]
        self.spares.clean.set_many(hosts, statuses == CLEAN)
        self.spares.suspect.set_many(hosts, statuses == SUSPECT)

    def find(self, footprint: Footprint) -> Site | None:
        hosts = self.spares.choose(footprint.hosts)
        return None if hosts is None else Site(hosts)

    def cheapest(self, footprint: Footprint, costs: Floats) -> Site | None:
        hosts = cheapest_units(costs, footprint.hosts)
        return None if hosts is None else Site(hosts)

    def mend(self, allocation: Allocation, suspects: Sequence[int]) -> Move | None:
        return self.spares.replace(sorted(allocation.lost), suspects)
