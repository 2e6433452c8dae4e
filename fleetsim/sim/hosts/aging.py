"""Faults that come with age. Only the next failure of each unit is kept, and only if the run will see it."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial

import numpy as np
from simpy import Environment, Event

from fleetsim.models.lifetimes import Lifetime
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.clock import FAULTS, LateTimeout
from fleetsim.sim.hosts.course import FaultCourse
from fleetsim.sim.hosts.faults import Fault, Mode
from fleetsim.sim.hosts.places import Place, nth_place, places_within, units_in
from fleetsim.sim.hosts.service import ServiceClock
from fleetsim.sim.streams import Streams, label, uniform

_HOSTS_A_BLOCK = 256  # Changing it changes every seeded result.
_LIFE = label("life")


@dataclass(slots=True, eq=False)
class _Unit:
    host: int
    place: Place
    hazard: float
    """The cumulative hazard at its next failure, which stands for its age."""
    lives: int
    """How many failures have been drawn for this place."""


class Aging:
    """Of one fault mode."""

    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        mode: Mode,
        streams: Streams,
        course: FaultCourse,
        service: ServiceClock,
    ) -> None:
        assert mode.spec.life_days is not None
        self._env, self._mode, self._streams, self._course, self._service = (
            env,
            mode,
            streams,
            course,
            service,
        )
        self._life = Lifetime(mode.spec.life_days)
        self._in_a_fru = any(name in scenario.bom.frus for name, _ in mode.lineage)
        self._units: dict[tuple[int, Place], _Unit] = {}  # Those that have failed or been renewed.
        env.process(self._first_failures(scenario))

    def renewed(self, host: int, holder: Place) -> None:
        for place in places_within(self._mode.lineage, holder):
            old = self._units.get((host, place))
            self._live_on(_Unit(host, place, 0.0, old.lives if old else 1))

    def _first_failures(self, scenario: Scenario) -> Generator[Event, None, None]:
        env, life, start_h = self._env, self._life, self._env.now
        per_host, age_h = units_in(self._mode.lineage), scenario.fleet.age_days * 24
        if (worn := life.hazard_at(age_h)) > 1:  # It may have been capped.
            age_h = life.age_h_at(worn)
        reach = life.hazard_at(age_h + scenario.run.days * 24 - start_h)
        blocks = []
        for first in range(0, scenario.fleet.hosts, _HOSTS_A_BLOCK):
            units = min(_HOSTS_A_BLOCK, scenario.fleet.hosts - first) * per_host
            drawn = worn + self._streams.generator("life", self._mode.name, first).standard_exponential(units)
            failing = np.flatnonzero(drawn <= max(reach, worn * (1 + 1e-9)))
            blocks.append((first * per_host + failing, drawn[failing]))
        numbers, hazards = (np.concatenate(column) for column in zip(*blocks, strict=True))
        for index in np.argsort(hazards, kind="stable"):
            (host, number), hazard = divmod(int(numbers[index]), per_host), float(hazards[index])
            yield LateTimeout(env, start_h + float(life.age_h_at(hazard) - age_h) - env.now, FAULTS)
            unit = _Unit(host, nth_place(self._mode.lineage, number), hazard, 1)
            self._units.setdefault((host, unit.place), unit)
            self._service.due(host, partial(self._fail, unit))

    def _key(self, unit: _Unit) -> int:
        return self._streams.key("life", self._mode.name, unit.host, unit.lives, *(n for _, n in unit.place))

    def _live_on(self, unit: _Unit) -> None:
        age_h = self._life.age_h_at(unit.hazard)
        unit.lives += 1
        unit.hazard -= math.log(uniform(self._key(unit), _LIFE))
        self._units[unit.host, unit.place] = unit
        self._service.after(
            unit.host, float(self._life.age_h_at(unit.hazard) - age_h), partial(self._fail, unit)
        )

    def _is_fitted(self, unit: _Unit) -> bool:
        return self._units[unit.host, unit.place] is unit

    def _fail(self, unit: _Unit) -> None:
        if self._is_fitted(unit):
            on_end = partial(self._mended, unit)
            self._course.begin(Fault(self._mode, unit.host, self._key(unit), unit.place, on_end=on_end))

    def _mended(self, unit: _Unit, used_part: bool) -> None:
        if self._is_fitted(unit):
            if used_part and not self._in_a_fru:
                unit.hazard = 0.0
            self._live_on(unit)
