"""How many accelerators jobs hold under each cap, and how fast those may run."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.sim.capacity.pool import Numbers


class Throttle(NamedTuple):
    """The speeds of one job's hosts, as they were when it was made."""

    hosts_by_speed: Counter[float]
    speeds: Floats
    zone_hosts: int

    def of(self, host: int) -> float:
        return float(self.speeds[host // self.zone_hosts])

    def of_each(self, hosts: Numbers) -> Floats:
        return self.speeds[hosts // self.zone_hosts]


class Zones:
    """A zone is a run of hosts that have both their power domain and their cooling domain in common."""

    def __init__(self, hosts: int, zone_hosts: int) -> None:
        self.zone_hosts = zone_hosts
        self.held = np.zeros(-(-hosts // zone_hosts), dtype=np.int64)
        self.speeds: Floats = np.ones(len(self.held))
        self._common_speed: float | None = 1.0
        self._seats: dict[int, Counter[int]] = {}  # Each holder's hosts by zone.
        self._holders: dict[int, set[int]] = {}
        self.on_load_changed: list[Callable[[], None]] = []
        self.on_speed_changed: list[Callable[[int], None]] = []
        """They hear each holder that has a host in a zone whose speed is new."""

    def seat(self, holder: int, hosts: Numbers | list[int], accelerators_a_host: int) -> None:
        zones, counts = np.unique(np.asarray(hosts, dtype=np.int64) // self.zone_hosts, return_counts=True)
        self._change(holder, zip(zones.tolist(), counts.tolist(), strict=True), accelerators_a_host)

    def unseat(self, holder: int, hosts: list[int] | None, accelerators_a_host: int) -> None:
        """None is all its hosts."""
        by_zone = self._seats[holder] if hosts is None else Counter(h // self.zone_hosts for h in hosts)
        self._change(holder, [(zone, -count) for zone, count in by_zone.items()], accelerators_a_host)

    def throttle_of(self, holder: int) -> Throttle | None:
        """None at full speed."""
        by_speed, seat = Counter[float](), self._seats[holder]
        if self._common_speed:
            by_speed[self._common_speed] = seat.total()
        else:
            for zone, hosts in seat.items():
                by_speed[self.speeds.item(zone)] += hosts
        return Throttle(by_speed, self.speeds, self.zone_hosts) if min(by_speed, default=1) < 1 else None

    def set_speeds(self, speeds: Floats) -> None:
        """The old array stays as it is, for the throttles that were made from it."""
        changed = np.flatnonzero(speeds != self.speeds)
        self.speeds, self._common_speed = speeds, speeds.item(0) if speeds.min() == speeds.max() else None
        in_changed = (holder for zone in changed for holder in self._holders.get(int(zone), ()))
        for holder in sorted(self._seats if len(changed) == len(speeds) else set(in_changed)):
            for listener in self.on_speed_changed:
                listener(holder)

    def _change(self, holder: int, by_zone: Iterable[tuple[int, int]], accelerators_a_host: int) -> None:
        seat = self._seats.setdefault(holder, Counter())
        for zone, hosts in by_zone:
            self.held[zone] += hosts * accelerators_a_host
            seat[zone] += hosts
            if seat[zone]:
                self._holders.setdefault(zone, set()).add(holder)
            else:
                del seat[zone]
                self._holders[zone].remove(holder)
        if not seat:
            del self._seats[holder]
        for listener in self.on_load_changed:
            listener()
