"""The ledger's pages for the repair loop: counts, levels over time, and the technicians' week."""

from collections import Counter
from typing import NamedTuple

from simpy import Environment

from fleetsim.models.weekly import WeeklyHours

Entry = tuple[str, ...]
"""Such as ("false_alarms",) or ("stock", "fan")."""
BY_PART = ("parts_used", "good_parts_swapped", "part_waits")


class Jam(NamedTuple):
    """A deadlock or a livelock, as it was when it was found."""

    time_h: float
    hosts: tuple[int, ...]


class Gauge:
    """A level, and the hours that it has added up to."""

    __slots__ = ("_env", "_hours", "_level", "_since_h")

    def __init__(self, env: Environment) -> None:
        self._env, self._level, self._since_h, self._hours = env, 0, env.now, 0.0

    def set(self, level: int) -> None:
        self._hours += self._level * (self._env.now - self._since_h)
        self._level, self._since_h = level, self._env.now

    def take_hours(self) -> float:
        self.set(self._level)
        hours, self._hours = self._hours, 0.0
        return hours


class RepairBooks:
    def __init__(self, env: Environment) -> None:
        self._env = env
        self._counts: Counter[Entry] = Counter()
        self._gauges: dict[Entry, Gauge] = {}
        self.technicians_busy = WeeklyHours()
        self.busy_h: list[float] = []
        """By hour of the week, like `on_duty_h`, once the run has ended."""
        self.on_duty_h: list[float] = []
        self.deadlocks: dict[int, Jam] = {}
        """Those that stand now, by each host in them."""
        self.first_livelock: Jam | None = None
        self.hosts_stuck = 0

    def set_stuck(self, hosts: int) -> None:
        self.hosts_stuck = hosts
        self.gauge("hosts_deadlocked").set(hosts)

    def count(self, *entry: str) -> None:
        self._counts[entry] += 1

    def gauge(self, *entry: str) -> Gauge:
        if entry not in self._gauges:
            self._gauges[entry] = Gauge(self._env)
        return self._gauges[entry]

    def turn_page(self) -> dict[Entry, float]:
        """The counts and the gauges' hours since the last call."""
        page = {**self._counts, **{entry: gauge.take_hours() for entry, gauge in self._gauges.items()}}
        self._counts.clear()
        return page
