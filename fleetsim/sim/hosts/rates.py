"""The factors on fault rates: those of the time, known ahead, and those of a host, known at each strike."""

import math
from collections import Counter
from collections.abc import Callable

from fleetsim.models.climate import Climate
from fleetsim.models.regimes import draw_path
from fleetsim.models.steps import Steps
from fleetsim.scenario.changes import Regime, Window
from fleetsim.scenario.factors import factor_for
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import stresses_on
from fleetsim.sim.hosts.arrivals import Swing
from fleetsim.sim.hosts.faults import Mode
from fleetsim.sim.hosts.places import Place
from fleetsim.sim.streams import Streams, derive, uniform


class Rates:
    def __init__(
        self,
        scenario: Scenario,
        climate: Climate,
        streams: Streams,
        start_h: float,
        is_held: Callable[[int], bool],
        stress_on: Callable[[int, str], float],
    ) -> None:
        self._scenario, self._climate, self._is_held = scenario, climate, is_held
        self._stress_on = stress_on
        self._stressed = {name for name in scenario.faults if len(stresses_on(scenario, name)) > 1}
        self._changes_h: list[float] = []
        self._regimes: list[Regime] = []
        if scenario.regimes:
            generator, end_h = streams.generator("regimes"), scenario.run.days * 24
            self._changes_h, self._regimes = draw_path(scenario.regimes, generator, start_h, end_h)
        self._lemon_key = streams.key("lemons")
        self._replacements: Counter[int] = Counter()
        self._reached = {name: bytearray(scenario.fleet.hosts) for name in scenario.campaigns}

    def swing(self, mode: Mode) -> Swing:
        scenario, spec = self._scenario, mode.spec
        fleet_wide = Steps.of_incidents(scenario, "rate_factor", mode.name)
        if self._regimes:
            factors = tuple(factor_for(regime.rate_factor, mode.name) for regime in self._regimes)
            fleet_wide = fleet_wide.times(Steps(tuple(self._changes_h), factors))
        if spec.doubling_c:
            fleet_wide = fleet_wide.times(self._climate.rate_factor(spec.doubling_c))
        lemons = spec.lemon_factor if scenario.fleet.lemon_share else 1.0
        worst_host = Steps(
            factors=(max(spec.idle_factor, *stresses_on(scenario, mode.name)) * max(1.0, lemons),)
        ).times(
            Steps.of(
                Window(campaign.at_h, math.inf, max(1.0, factor_for(campaign.rate_factor, mode.name)))
                for campaign in scenario.campaigns.values()
            )
        )
        return Swing(fleet_wide, spec.calendar, worst_host)

    def varies_by_host(self, mode: Mode) -> bool:
        campaigns = (factor_for(c.rate_factor, mode.name) for c in self._scenario.campaigns.values())
        factors = (mode.spec.idle_factor, mode.spec.lemon_factor, *campaigns)
        return mode.name in self._stressed or any(factor != 1 for factor in factors)

    def of_host(self, mode: Mode, host: int) -> float:
        factor = 1.0 if mode.spec.idle_factor == 1 or self._is_held(host) else mode.spec.idle_factor
        if mode.name in self._stressed:
            factor *= self._stress_on(host, mode.name)
        if mode.spec.lemon_factor != 1 and self._is_lemon(host):
            factor *= mode.spec.lemon_factor
        for name, reached in self._reached.items():
            if reached[host]:
                factor *= factor_for(self._scenario.campaigns[name].rate_factor, mode.name)
        return factor

    def campaign_reached(self, campaign: str, host: int) -> None:
        self._reached[campaign][host] = True

    def renewed(self, host: int, place: Place) -> None:
        if not place:
            self._replacements[host] += 1

    def _is_lemon(self, host: int) -> bool:
        luck = uniform(derive(self._lemon_key, 0, host), 0, self._replacements[host])
        return luck < self._scenario.fleet.lemon_share
