"""Hosts that lose their power or their switch, and how they come back."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from simpy import Environment

from fleetsim.models.sampling import sampler
from fleetsim.scenario.domains import hosts_per_domain
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.placement import Mask
from fleetsim.sim.hosts.course import FaultCourse
from fleetsim.sim.hosts.host import Hold
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.recovery import Recovery
from fleetsim.sim.incidents import Cut
from fleetsim.sim.meter import Meter
from fleetsim.sim.states import State
from fleetsim.sim.streams import Streams, derive, label, uniform

_HOST, _BOOT, _FAILS = map(label, ("host", "boot", "fails"))
POWER_BACK = "power_back"


class PowerOutages:
    """Racks come back in order, one slot apart, and then boot."""

    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        streams: Streams,
        hosts: Hosts,
        course: FaultCourse,
        meter: Meter,
    ) -> None:
        self._env, self._streams, self._hosts, self._course, self._meter = env, streams, hosts, course, meter
        self._fleet, self._rules = scenario.fleet, scenario.power.recovery
        self._boot_min = sampler(self._rules.boot_min)
        self.kept_on: Mask = np.ones(scenario.fleet.hosts, dtype=np.bool_)
        self._is_dark = ~self.kept_on
        self._booting: dict[int, int] = {}  # By rack, the key of its start.
        self._next_slot_h = env.now
        self._awaited: dict[int, list[Callable[[bool], None]]] = {}

    def keep_on(self, kept_on: Mask, cause: str, recovery: Recovery | None) -> None:
        lost, self.kept_on = self.kept_on & ~kept_on, kept_on
        key = self._streams.key("power", repr(self._env.now))
        for rack in self._racks_of(lost):
            self._booting.pop(rack, None)
        newly_dark = np.flatnonzero(lost & ~self._is_dark)
        self._is_dark[newly_dark] = True
        self._meter.switch(newly_dark, off=True)
        for host in newly_dark.tolist():
            self._hosts.hold(host, Hold.POWER, State.NO_POWER, cause, derive(key, _HOST, host))
        for host in np.flatnonzero(lost).tolist() if recovery else ():
            assert recovery
            self._awaited.setdefault(host, []).append(recovery.follow(host))
        if not self._booting:
            self._next_slot_h = self._env.now
        for rack in self._racks_of(self._is_dark & kept_on):
            if rack not in self._booting:
                self._start(rack, derive(key, _BOOT, rack))

    def _racks_of(self, hosts: Mask) -> list[int]:
        racks: list[int] = np.unique(np.flatnonzero(hosts) // self._fleet.hosts_per_rack).tolist()
        return racks

    def _start(self, rack: int, key: int) -> None:
        wait_h, pace = max(0.0, self._next_slot_h - self._env.now), self._rules.racks_per_min
        self._next_slot_h = self._env.now + wait_h + (1 / (60 * pace) if pace else 0.0)
        self._booting[rack] = key
        booted = self._env.timeout(wait_h + self._boot_min(uniform(key, _BOOT)) / 60)
        booted.callbacks.append(partial(self._join, rack, key))

    def _join(self, rack: int, key: int, _: object) -> None:
        if self._booting.get(rack) != key:
            return
        del self._booting[rack]
        back = [h for h in self._fleet.hosts_in_rack(rack) if self._is_dark[h] and self.kept_on[h]]
        self._is_dark[back] = False
        self._meter.switch(np.array(back, dtype=np.int64), off=False)
        for host in back:
            self._hosts.release(host, Hold.POWER, POWER_BACK)
            fault, awaited = None, self._awaited.pop(host, [])
            if self._rules.fault and uniform(key, _FAILS, host) < self._rules.fail_chance:
                mode = self._course.modes[self._rules.fault]
                fault = self._course.strike(host, mode, derive(key, _HOST, host))
            if fault:
                fault.on_end = partial(_tell, awaited)
            else:
                _tell(awaited, False)


def _tell(listeners: list[Callable[[bool], None]], used_part: bool) -> None:
    for listener in listeners:
        listener(used_part)


class SwitchOutages:
    """The hosts keep their power, and serve again as soon as their switch does."""

    def __init__(self, env: Environment, scenario: Scenario, streams: Streams, hosts: Hosts) -> None:
        self._env, self._streams, self._hosts = env, streams, hosts
        self._count, self._each = scenario.fleet.hosts, hosts_per_domain(scenario, "switch")
        self._cuts_on: Counter[int] = Counter()

    def begin(self, cut: Cut, recovery: Recovery | None) -> None:
        key = self._streams.key("switch", cut.of.name)
        for switch in cut.of.domains:
            self._cuts_on[switch] += 1
            for host in self._hosts_on(switch):
                self._hosts.hold(
                    host, Hold.SWITCH, State.UNREACHABLE, cut.of.source, derive(key, _HOST, host)
                )
                if recovery:
                    recovery.follow(host)(False)

    def end(self, cut: Cut) -> None:
        for switch in cut.of.domains:
            self._cuts_on[switch] -= 1
            for host in () if self._cuts_on[switch] else self._hosts_on(switch):
                self._hosts.release(host, Hold.SWITCH, cut.of.source)

    def _hosts_on(self, switch: int) -> range:
        return range(switch * self._each, min((switch + 1) * self._each, self._count))
