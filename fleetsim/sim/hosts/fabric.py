"""The truth about a torus's fabric: cables and optical switches that fail, and links cut for a repair."""

import heapq
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from simpy import Environment, Event

from fleetsim.models.steps import Steps
from fleetsim.scenario.fabric import cut_by, units_of
from fleetsim.scenario.geometry import pod_of
from fleetsim.scenario.neighbors import AXES, links_of
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.clock import FAULTS, LateTimeout
from fleetsim.sim.hosts.arrivals import Swing, arrivals
from fleetsim.sim.hosts.faults import LINK, Fault, Mode, link_mode
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.streams import Streams, derive, label, uniform

_UNIT, _AXIS, _CUT = map(label, ("unit", "axis", "cut"))


class Breakage(NamedTuple):
    """Of one cable or switch. Operators know of it at once."""

    name: str
    key: int
    host: int | None
    """None for a switch."""
    mend: Callable[[], None]


class Fabric:
    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        streams: Streams,
        hosts: Hosts,
        ledger: Ledger,
        on_switches_changed: list[Callable[[frozenset[int]], None]],
    ) -> None:
        self._env, self._scenario, self._streams = env, scenario, streams
        self._hosts, self._ledger, self._on_switches_changed = hosts, ledger, on_switches_changed
        self._pod, self._chips = pod_of(scenario), scenario.fleet.accelerators_per_host
        names = (*scenario.fabric_faults, *map(cut_by, scenario.repair.remedies))
        self._modes = {name: link_mode(name) for name in names}
        self._cables_down: set[tuple[int, int, int]] = set()  # Host, axis and chip.
        self._switches_down: set[int] = set()
        self._down_on_axis: Counter[int] = Counter()
        self.on_broken: list[Callable[[Breakage], None]] = []
        if scenario.fabric_faults:
            env.process(self._feed())

    def cut_links(self, host: int, remedy: str, key: int) -> list[Fault]:
        """Each neighbor lacks a link, on the axis that they share, until these are restored."""
        mode = self._modes[cut_by(remedy)]
        return [
            self._lose_link(mode, other, derive(key, _CUT, other), axis, leaves_slice=True)
            for other, axis in links_of(self._pod, host)
        ]

    def restore(self, links: list[Fault]) -> None:
        for link in links:
            self._hosts.remove(link, link.mode.name)

    def _feed(self) -> Generator[Event, None, None]:
        env, faults, instant_h = self._env, self._scenario.fabric_faults, None
        sources = [source(name) for name in faults for source in (self._scripted, self._random)]
        for time_h, name, where, key in heapq.merge(*sources):
            if time_h != instant_h:
                instant_h = time_h
                yield LateTimeout(env, time_h - env.now, FAULTS)
            if where < 0:
                self._strike_any(name, key)
            else:
                self._strike(name, where, key)

    def _sites(self, name: str) -> int:
        """Cables are drawn by host, so that a larger fleet only adds faults."""
        is_cable = self._scenario.fabric_faults[name].unit == "cable"
        return self._scenario.fleet.hosts if is_cable else units_of(self._scenario, name)

    def _random(self, name: str) -> Iterator[tuple[float, str, int, int]]:
        scenario, sites = self._scenario, self._sites(name)
        per_unit_h = scenario.fabric_faults[name].rate_per_1000_unit_days / 24_000
        per_site_h = per_unit_h * units_of(scenario, name) / max(sites, 1)
        span_h = self._env.now, scenario.run.days * 24
        for time_h, site, key, _ in arrivals(
            self._streams, ("fabric_faults", name), per_site_h, Swing(Steps()), sites, *span_h
        ):
            yield time_h, name, site, key

    def _scripted(self, name: str) -> Iterator[tuple[float, str, int, int]]:
        repeats: Counter[float] = Counter()
        for time_h in sorted(self._scenario.fabric_faults[name].at_h):
            repeats[time_h] += 1
            yield time_h, name, -1, self._streams.key("fabric_faults", name, repr(time_h), repeats[time_h])

    def _strike_any(self, name: str, key: int) -> None:
        """One of the units that work, if any does."""
        is_cable = self._scenario.fabric_faults[name].unit == "cable"
        if len(self._cables_down if is_cable else self._switches_down) < units_of(self._scenario, name):
            while not self._strike(name, int(uniform(key, _UNIT) * self._sites(name)), key):
                key = derive(key, _UNIT)

    def _strike(self, name: str, site: int, key: int) -> bool:
        """False if that unit is down already."""
        is_cable = self._scenario.fabric_faults[name].unit == "cable"
        mend = self._break_cable(name, site, key) if is_cable else self._break_switch(site)
        if mend:
            self._ledger.count_fault(name)
            for listener in self.on_broken:
                listener(Breakage(name, key, site if is_cable else None, mend))
        return mend is not None

    def _break_cable(self, name: str, host: int, key: int) -> Callable[[], None] | None:
        def mend() -> None:
            self._cables_down.remove(cable)
            gauge.set(len(self._cables_down))
            self._hosts.remove(link, self._scenario.fabric_faults[name].remedy)

        axis, gauge = int(uniform(key, _AXIS) * AXES), self._ledger.repair.gauge("cables_down")
        if (cable := (host, axis, int(uniform(key, LINK) * self._chips))) in self._cables_down:
            return None
        self._cables_down.add(cable)
        gauge.set(len(self._cables_down))
        link = self._lose_link(self._modes[name], host, key, axis)
        return mend

    def _break_switch(self, switch: int) -> Callable[[], None] | None:
        def flip(change: int) -> None:
            before = frozenset(+self._down_on_axis)
            self._switches_down ^= {switch}
            self._down_on_axis[switch % AXES] += change
            self._ledger.repair.gauge("switches_down").set(len(self._switches_down))
            if (axes := frozenset(+self._down_on_axis)) != before:
                for listener in self._on_switches_changed:
                    listener(axes)

        if switch in self._switches_down:
            return None
        flip(+1)
        return lambda: flip(-1)

    def _lose_link(self, mode: Mode, host: int, key: int, axis: int, *, leaves_slice: bool = False) -> Fault:
        link = Fault(mode, host, key, axis=axis, leaves_slice=leaves_slice, known=True)
        self._hosts.add(link)
        return link
