"""The free accelerators of hosts that are shared or partial, for jobs smaller than a host."""

from typing import NamedTuple

import numpy as np

from fleetsim.sim.capacity.placement import Mask
from fleetsim.sim.capacity.pool import Pool


class Room(NamedTuple):
    """These sort best first."""

    suspect: bool
    free: int


class Rooms:
    def __init__(self, hosts: int) -> None:
        self._hosts = hosts
        self._pools: dict[Room, Pool] = {}
        self._open: dict[int, Room] = {}
        self.free_in = np.zeros(hosts, dtype=np.int64)
        """By host, closed ones included."""
        self.free = 0

    def set(self, host: int, room: Room, *, closed: bool) -> None:
        self.free += room.free - self.free_in.item(host)
        self.free_in[host] = room.free
        if host in self._open:
            self._pools[self._open.pop(host)].set(host, False)
        if room.free and not closed:
            self._open[host] = room
            if room not in self._pools:
                self._pools[room] = Pool(self._hosts)
            self._pools[room].set(host, True)

    def tightest(self, accelerators: int, *, suspect: bool) -> int | None:
        """The lowest-numbered of the hosts in which so many would leave the fewest free."""
        fits = [
            r for r, pool in self._pools.items() if r.suspect == suspect and r.free >= accelerators and pool
        ]
        return self._pools[min(fits)].lowest(1)[0] if fits else None

    def tightest_outside(self, accelerators: int, avoiding: Mask) -> int | None:
        fits = ((room, host) for host, room in self._open.items() if room.free >= accelerators)
        return min(((room, host) for room, host in fits if not avoiding[host]), default=(None, None))[1]
