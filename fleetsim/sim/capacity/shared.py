"""Placement of jobs that are smaller than a host, on any topology."""

from collections.abc import Sequence

import numpy as np

from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.placement import CLEAN, Allocation, Move, Placement, Site, Statuses, Swap
from fleetsim.sim.capacity.rooms import Rooms


class SharedPlacement:
    """The tightest fit among hosts that are shared or partial already; else one that is whole and free."""

    def __init__(self, statuses: Statuses, rooms: Rooms, whole_hosts: Placement) -> None:
        self._statuses, self._rooms, self._whole_hosts = statuses, rooms, whole_hosts

    def find(self, footprint: Footprint, *, clean: bool = False) -> Site | None:
        host = self._rooms.tightest(footprint.share, suspect=False)
        if host is None:
            whole = self._whole_hosts.find(footprint)
            if whole and (not clean or self._statuses.of[whole.hosts.item()] == CLEAN):
                host = whole.hosts.item()
            elif not clean:
                host = self._rooms.tightest(footprint.share, suspect=True)
        return None if host is None else Site(np.array([host]))

    def mend(self, allocation: Allocation, suspects: Sequence[int]) -> Move | None:
        if allocation.lost:
            return self.find(allocation.footprint)
        return (self.find(allocation.footprint, clean=True) if suspects else None) or Swap([], [])
