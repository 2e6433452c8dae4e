"""Cold spares: switched off until hosts in service are missing."""

from collections.abc import Callable

from simpy import Environment

from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.meter import Meter
from fleetsim.sim.streams import Streams, keyed


class ColdSpares:
    """One unit starts up for each that is out. Once both serve, the next free unit is switched off."""

    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        streams: Streams,
        capacity: Capacity,
        meter: Meter,
        on_change: Callable[[], None],
    ) -> None:
        self._env, self._capacity, self._meter, self._on_change = env, capacity, meter, on_change
        self._size = capacity.survey.unit_hosts
        self._count = scenario.scheduler.cold_spares // self._size
        self._start_min, self._key = keyed(scenario.scheduler.cold_start_min, 0), streams.key("cold_start")
        self._starts = 0
        self._off: set[int] = set()
        self._out: dict[int, set[int]] = {}  # By unit, its hosts that are out.
        self.joining_h: dict[range, float] = {}
        """When the hosts of each unit that is starting up will serve."""

    def host_changed(self, host: Host) -> None:
        unit = host.number // self._size
        if host.known_to_be_out or (host.accelerators_dead and not host.holds):
            self._out.setdefault(unit, set()).add(host.number)
            if unit in self._off:
                self._start(unit)
            elif self._off and len(self._off) > self._count - len(self._out):
                self._start(min(self._off))
        elif host.number in self._out.get(unit, ()):
            self._out[unit].remove(host.number)
            if not self._out[unit]:
                del self._out[unit]
                self._on_change()

    def refill(self) -> None:
        while len(self._off) + len(self.joining_h) < self._count - len(self._out):
            if (unit := self._capacity.survey.last_free_unit()) is None:
                return
            self._off.add(unit)
            self._meter.switch(self._hosts_of(unit), off=True)
            self._set_cold(unit, True)

    def _start(self, unit: int) -> None:
        def join(_: object) -> None:
            del self.joining_h[self._hosts_of(unit)]
            self._set_cold(unit, False)
            self._on_change()

        self._off.remove(unit)
        self._meter.switch(self._hosts_of(unit), off=False)
        self._starts += 1
        start_h = self._start_min(self._key, self._starts) / 60
        self.joining_h[self._hosts_of(unit)] = self._env.now + start_h
        self._env.timeout(start_h).callbacks.append(join)
        self._on_change()

    def _set_cold(self, unit: int, is_cold: bool) -> None:
        for host in self._hosts_of(unit):
            self._capacity.set_cold(host, is_cold)

    def _hosts_of(self, unit: int) -> range:
        return range(unit * self._size, (unit + 1) * self._size)
