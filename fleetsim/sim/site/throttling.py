"""The speed at which the accelerators that jobs hold stay within every limit."""

import numpy as np
from simpy import Environment

from fleetsim.models.energy import HostDraw
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.placement import Mask
from fleetsim.sim.capacity.zones import Zones
from fleetsim.sim.clock import LIMITS, OnceAnInstant
from fleetsim.sim.site.limits import Limit


class Throttler:
    """Speeds are rounded down to a grain, so that conditions repeat.

    A queue moves the load with every job, and each new speed touches all jobs under it. So there the grain
    is coarser, and a speed rises only by two grains or more.
    """

    def __init__(self, env: Environment, scenario: Scenario, zones: Zones) -> None:
        self._power, self._draw, self._zones = scenario.power, HostDraw.of(scenario), zones
        self._grains, self._least_rise = (100, 0.015) if scenario.queue.has_jobs else (1000, 0.0)
        self._binding: list[Limit] = []  # With the watts that are left over empty hosts.
        self._review = OnceAnInstant(env, LIMITS, self._set_speeds)
        zones.on_load_changed.append(self._load_changed)

    def set_limits(self, limits: list[Limit], kept_on: Mask) -> None:
        self._binding = []
        for each, watts in limits:
            hosts_on = np.add.reduceat(kept_on, np.arange(0, len(kept_on), each), dtype=np.int64)
            if (watts < hosts_on * self._draw.full_w).any():
                self._binding.append(Limit(each, watts - hosts_on * self._draw.empty_w))
        self._review.call()

    def _load_changed(self) -> None:
        if self._binding:
            self._review.call()

    def _set_speeds(self) -> None:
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
