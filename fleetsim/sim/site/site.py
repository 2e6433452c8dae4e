"""A cluster's site, put together: one process applies the weather and the cuts as they come."""

import math
from collections.abc import Callable, Generator

from simpy import Environment, Event

from fleetsim.models.climate import Climate
from fleetsim.models.energy import dynamic_w
from fleetsim.scenario.domains import hosts_per_domain
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.zones import Zones
from fleetsim.sim.clock import FAULTS, LateTimeout
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.hosts.physics import Physics
from fleetsim.sim.hosts.recovery import Recovery
from fleetsim.sim.incidents import Cut
from fleetsim.sim.meter import Meter
from fleetsim.sim.site.limits import Limits
from fleetsim.sim.site.outages import PowerOutages, SwitchOutages
from fleetsim.sim.site.storage import Storage
from fleetsim.sim.site.throttling import Throttler
from fleetsim.sim.streams import Streams

_NOT_OF_POWER = ("switch", "storage")
OVER_CAP = "over_cap"


def zones_for(scenario: Scenario, climate: Climate, cuts: list[Cut]) -> Zones | None:
    """None if nothing can throttle, so that jobs need not be followed."""
    if not (
        dynamic_w(scenario.power) and _has_limits(scenario, climate, [cut for cut in cuts if cut.leaves])
    ):
        return None
    hosts = scenario.fleet.hosts
    sizes = (hosts_per_domain(scenario, target) for target in ("power_domain", "cooling_domain"))
    return Zones(hosts, math.gcd(*(size for size in sizes if size < hosts)) or hosts)


def _has_limits(scenario: Scenario, climate: Climate, cuts: list[Cut]) -> bool:
    caps_kw = (scenario.power.cap_kw, scenario.power.domain_cap_kw, scenario.cooling.domain_cap_kw)
    is_cut = any(cut.takes not in _NOT_OF_POWER for cut in cuts)
    return any(caps_kw) or is_cut or min(climate.cooling_share.factors) < 1


class Site:
    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        streams: Streams,
        climate: Climate,
        cuts: list[Cut],
        hosts: Hosts,
        physics: Physics,
        meter: Meter,
        zones: Zones | None,
        storage: Storage,
    ) -> None:
        self._env, self._power, self._meter, self._storage = env, scenario.power, meter, storage
        self._pue, self._cooling_share = climate.pue, climate.cooling_share
        self._service, self._in_force = physics.service, list[Cut]()
        self._switches = SwitchOutages(env, scenario, streams, hosts)
        self._limits = Limits(scenario) if _has_limits(scenario, climate, cuts) else None
        self._outages = PowerOutages(env, scenario, streams, hosts, physics.course, meter)
        self._throttler = Throttler(env, scenario, zones, meter) if zones else None
        self._conditions: object = None
        self._fitting: object = None
        self._limit_w = math.inf
        self.recoveries: dict[str, Recovery] = {}
        self.on_changed: list[Callable[[], None]] = []
        self.hosts_over_cap = 0
        """The most that were off for too little supply, while nothing was cut off whole."""
        self._supply(env.now, None)
        env.process(self._follow(cuts, scenario.run.days * 24))

    @property
    def can_send(self) -> bool:
        """Whether a checkpoint can be fetched from here."""
        return self._storage.is_up and bool(self._outages.kept_on.any())

    def _follow(self, cuts: list[Cut], end_h: float) -> Generator[Event, None, None]:
        weather_h = (*(self._pue.edges_h if self._meter.is_on else ()), *self._cooling_share.edges_h)
        changes: dict[float, list[Cut]] = {time_h: [] for time_h in weather_h}
        for cut in cuts:
            for time_h in (cut.start_h, cut.end_h):
                changes.setdefault(time_h, []).append(cut)
        for time_h in sorted(time_h for time_h in changes if time_h < end_h):
            yield LateTimeout(self._env, max(0.0, time_h - self._env.now), FAULTS)
            begun = [cut for cut in changes[time_h] if cut.start_h == time_h]
            self._in_force = [cut for cut in self._in_force if cut.end_h > time_h] + begun
            for cut in changes[time_h]:
                if cut.takes == "storage":
                    self._cut_storage()
                elif cut.takes == "switch" and cut.start_h == time_h:
                    self._switches.begin(cut, self._recovery_from(cut))
                elif cut.takes == "switch":
                    self._switches.end(cut)
            self._supply(time_h, next((cut for cut in begun if cut.takes not in _NOT_OF_POWER), None))
            for listener in self.on_changed:
                listener()

    def _cut_storage(self) -> None:
        self._storage.set_share(min((c.leaves for c in self._in_force if c.takes == "storage"), default=1.0))

    def _supply(self, time_h: float, begun: Cut | None) -> None:
        pue, cooling_share = self._pue.at(time_h), self._cooling_share.at(time_h)
        cuts = [cut for cut in self._in_force if cut.takes not in _NOT_OF_POWER]
        conditions = (cuts, self._power.cap_kw and pue, cooling_share)
        if self._limits and conditions != self._conditions:
            self._conditions, limits = conditions, self._limits.under(cuts, pue, cooling_share)
            self._limit_w = max(0.0, limits[0].watts.item() + self._power.network_w)
            if (fitting := self._limits.hosts_that_fit(limits)) != self._fitting:
                self._fitting, cause = fitting, begun.of.source if begun else OVER_CAP
                recovery = self._recovery_from(begun) if begun else None
                self._outages.keep_on(self._limits.hosts_kept_on(fitting), cause, recovery)
                if all(cut.leaves for cut in cuts):
                    self.hosts_over_cap = max(self.hosts_over_cap, int((~self._outages.kept_on).sum()))
            if self._throttler:
                self._throttler.set_limits(limits)
        self._meter.set_supply(pue, self._limit_w)

    def _recovery_from(self, cut: Cut) -> Recovery | None:
        if cut.of.incident.per_year is not None:
            return None
        return self.recoveries.setdefault(cut.of.name, Recovery(self._env, cut.of.at_h, self._service))
