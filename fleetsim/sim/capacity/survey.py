"""Where a job could go: now, or once other jobs have left. It changes nothing."""

import math

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.claims import Claims
from fleetsim.sim.capacity.placement import HELD, LENT, PARTIAL, SUSPECT, Mask, Placement, Site, Statuses
from fleetsim.sim.capacity.pool import Numbers
from fleetsim.sim.capacity.rooms import Rooms
from fleetsim.sim.capacity.shared import SharedPlacement


class Survey:
    """A *unit* is what serves as a spare: a host, or on a torus a cube."""

    def __init__(self, statuses: Statuses, claims: Claims, rooms: Rooms, placement: Placement) -> None:
        self._statuses, self._claims, self._rooms, self._placement = statuses.array, claims, rooms, placement
        self._counts = statuses
        self.shared = SharedPlacement(statuses, rooms, placement)
        self.unit_hosts = placement.spares.unit_hosts

    @property
    def free_hosts(self) -> int:
        """No fewer than a job could have."""
        return self._counts.free

    @property
    def spare_hosts(self) -> int:
        """Those of the free units."""
        return self._placement.spares.hosts

    def find(self, footprint: Footprint, avoiding: Mask | None = None) -> Site | None:
        if avoiding is None:
            return (self.shared if footprint.share else self._placement).find(footprint)
        if footprint.share and (host := self._rooms.tightest_outside(footprint.share, avoiding)) is not None:
            return Site(np.array([host]))
        usable = self.free() & ~avoiding
        if np.count_nonzero(usable) < footprint.hosts:
            return None
        site = self.cheapest(footprint, np.where(usable, self._statuses, math.inf))
        return Site(site.hosts) if site and footprint.share else site

    def cheapest(self, footprint: Footprint, costs: Floats) -> Site | None:
        """The whole hosts whose largest cost is least. None if that is infinite."""
        return self._placement.cheapest(footprint, costs)

    def free(self) -> Mask:
        return self._statuses <= SUSPECT

    def held(self) -> Mask:
        """The whole hosts that any job could have, once those on them had left."""
        mask: Mask = (self._statuses == HELD) & ~self._claims.is_claimed
        return mask

    def shareable(self) -> Mask:
        """The same for a job that is smaller than a host, with the partial hosts that nobody holds."""
        mask: Mask = self.held() | ((self._statuses == PARTIAL) & ~self._claims.is_claimed)
        return mask

    def stranded(self) -> list[int]:
        beside_trouble = np.repeat(self._by_unit(self._statuses).max(axis=1) > HELD, self.unit_hosts)
        hosts: list[int] = np.flatnonzero(
            (self._statuses == LENT) | (self._statuses < HELD) & beside_trouble
        ).tolist()
        return hosts

    @property
    def room(self) -> Numbers:
        """By host: the free accelerators of those that are shared or partial."""
        return self._rooms.free_in

    def last_free_unit(self) -> int | None:
        if not self.spare_hosts:
            return None
        return int(np.flatnonzero(self._by_unit(self.free()).all(axis=1))[-1])

    def leaves_spares(self, site: Site, hosts: int) -> bool:
        """Whether free units of so many hosts would be left, or else the site takes none of them."""
        units: Numbers = np.unique(site.hosts // self.unit_hosts)
        taken = int(np.count_nonzero(self._by_unit(self._statuses)[units].max(axis=1) <= SUSPECT))
        return not taken or self.spare_hosts - taken * self.unit_hosts >= hosts

    def keep_spares(self, costs: Floats, hosts: int) -> None:
        """Put the cheapest units, of so many hosts in all, out of reach. Of equals, the last go first."""
        if hosts:
            last_first = self._by_unit(costs)[::-1]
            cheapest = np.argsort(last_first.max(axis=1), kind="stable")[: hosts // self.unit_hosts]
            last_first[cheapest] = math.inf

    def _by_unit(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, self.unit_hosts)
