"""The speed at which the accelerators that jobs hold stay within every limit."""

from collections.abc import Iterator

import numpy as np
from simpy import Environment

from fleetsim.models.energy import HostDraw
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import standing_entries
from fleetsim.sim.capacity.zones import Zones
from fleetsim.sim.clock import LIMITS, OnceAnInstant
from fleetsim.sim.meter import Meter
from fleetsim.sim.site.limits import Limit

_MANY_JOBS = 100


class Throttler:
    """Speeds are rounded down to a grain, so that conditions repeat.

    Each new speed touches all jobs under it. So with a queue or many jobs the grain is coarser, and a speed
    rises only by two grains or more.
    """

    def __init__(self, env: Environment, scenario: Scenario, zones: Zones, meter: Meter) -> None:
        self._power, self._draw, self._zones, self._meter = (
            scenario.power,
            HostDraw.of(scenario),
            zones,
            meter,
        )
        is_crowded = (
            scenario.queue.has_jobs or sum(e.job.count for e in standing_entries(scenario)) > _MANY_JOBS
        )
        self._grains, self._least_rise = (100, 0.015) if is_crowded else (1000, 0.0)
        self._limits: list[Limit] = []
        self._binding: list[Limit] | None = []  # With the watts that empty hosts leave. None if out of date.
        self._review = OnceAnInstant(env, LIMITS, self._set_speeds)
        zones.on_load_changed.append(self._load_changed)
        meter.on_switched.append(self._supply_changed)

    def set_limits(self, limits: list[Limit]) -> None:
        self._limits = [limit for limit in limits if np.isfinite(limit.watts).any()]
        self._supply_changed()

    def _supply_changed(self) -> None:
        self._binding = None
        self._review.call()

    def _load_changed(self) -> None:
        if self._binding:
            self._review.call()

    def _that_can_bind(self) -> Iterator[Limit]:
        for each, watts in self._limits:
            is_on = self._meter.hosts_on
            hosts_on = np.add.reduceat(is_on, np.arange(0, len(is_on), each), dtype=np.int64)
            if (watts < hosts_on * self._draw.full_w).any():
                yield Limit(each, watts - hosts_on * self._draw.empty_w)

    def _set_speeds(self) -> None:
        if self._binding is None:
            self._binding = list(self._that_can_bind())
        zones, draw = self._zones, self._draw
        numbers, shares = np.arange(len(zones.held)), np.ones(len(zones.held))
        for each, watts in self._binding:
            zones_in_one = -(-each // zones.zone_hosts)
            held = np.add.reduceat(zones.held, numbers[::zones_in_one])
            share = np.where(held, (watts / np.maximum(held, 1) - draw.held_w) / draw.dynamic_w, 1.0)
            shares = np.minimum(shares, share[numbers // zones_in_one])
        speeds = np.maximum(shares, 0.0) ** (1 / self._power.speed_exponent)
        speeds = np.maximum(np.floor(speeds * self._grains + 1e-9) / self._grains, self._power.min_speed)
        stays = (speeds < 1) & (speeds > zones.speeds) & (speeds < zones.speeds + self._least_rise)
        zones.set_speeds(np.where(stays, zones.speeds, speeds))
