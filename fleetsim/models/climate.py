"""The outdoor temperature, and what it does to cooling and to fault rates."""

import math
from collections.abc import Callable

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.steps import Steps
from fleetsim.readers.weather_records import Weather
from fleetsim.scenario.expected import MAX_HEAT_FACTOR
from fleetsim.scenario.repair import YEAR_H
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.site import Ambient

_HOTTEST_HOUR = 15.0


def period_h(weather: Weather) -> float:
    """A log repeats after its last whole day. A last reading at midnight closes a day that has others."""
    times_h = weather.times_h
    closes = len(times_h) > 1 and times_h[-1] % 24 == 0 and times_h[-1] - times_h[-2] < 24
    return 24 * float(times_h[-1] // 24 - times_h[0] // 24 + (not closes))


class Climate:
    """Each hour has the temperature of its middle, plus the rises of the incidents in force."""

    def __init__(self, scenario: Scenario, weather: Weather, start_h: float) -> None:
        self._scenario, self._curve = scenario, scenario.cooling.curve
        ambient, end_h = scenario.ambient, scenario.run.days * 24
        rises = [(*i.span_h, i.ambient_rise_c) for i in scenario.incidents.values() if i.ambient_rise_c]
        varies = ambient.daily_range_c or ambient.seasonal_range_c or len(weather.times_h)
        hours = np.arange(math.ceil(start_h), end_h) if varies else np.zeros(0)
        edges_h = [time_h for *span_h, _ in rises for time_h in span_h if start_h < time_h < end_h]
        self._from_h = np.unique([start_h, *hours, *edges_h])
        self._ambient_c = _usual_c(ambient, weather, np.floor(self._from_h) + 0.5)
        for from_h, until_h, rise_c in rises:
            self._ambient_c[slice(*np.searchsorted(self._from_h, (from_h, until_h)))] += rise_c

    @property
    def ambient_c(self) -> Steps:
        return self._steps(self._ambient_c)

    @property
    def pue(self) -> Steps:
        above_c = np.maximum(0.0, self._ambient_c - self._curve.free_below_c)
        return self._steps(self._scenario.power.pue + self._curve.pue_per_c * above_c)

    @property
    def cooling_share(self) -> Steps:
        """Of its capacity."""
        return self._too_hot(lambda by_c: np.maximum(0.0, 1 - self._curve.derate_per_c * by_c))

    def rate_factor(self, doubling_c: float) -> Steps:
        return self._too_hot(lambda by_c: np.minimum(2 ** np.minimum(by_c / doubling_c, 99), MAX_HEAT_FACTOR))

    def _too_hot(self, effect: Callable[[Floats], Floats]) -> Steps:
        return self._steps(effect(np.maximum(0.0, self._ambient_c - self._curve.rated_c)))

    def _steps(self, values: Floats) -> Steps:
        changes = (values[1:] != values[:-1]).nonzero()[0] + 1
        return Steps(tuple(self._from_h[changes].tolist()), (float(values[0]), *values[changes].tolist()))


def _usual_c(ambient: Ambient, weather: Weather, times_h: Floats) -> Floats:
    if len(weather.times_h):
        first_h, every_h = weather.times_h[0], period_h(weather)
        read_h, read_c = (
            np.append(weather.times_h, first_h + every_h),
            np.append(weather.ambient_c, weather.ambient_c[0]),
        )
        return np.asarray(np.interp(first_h + (times_h - first_h) % every_h, read_h, read_c))
    of_day = np.cos(2 * np.pi * (times_h - _HOTTEST_HOUR) / 24)
    of_year = np.cos(2 * np.pi * (times_h - 24 * ambient.hottest_day - _HOTTEST_HOUR) / YEAR_H)
    return ambient.mean_c + (ambient.daily_range_c * of_day + ambient.seasonal_range_c * of_year) / 2
