"""Slots of unlike speeds, and how they are taken while one is free."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.latencies import Histogram
from fleetsim.models.service_time import ServiceTime

Slots = tuple[tuple[float, int], ...]
"""(stretch, number of slots), sorted. Empty when every replica is down."""

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(48)


class FreeSlots(NamedTuple):
    """Of the same slots with no room to wait, where Erlang B holds for any service time."""

    log_odds: float
    """That a slot is free."""
    busy: Floats
    """The busy share of each kind of slot while one is free."""
    taken: Floats
    """The share that each kind takes of the requests that find one free."""


class SlotPool:
    def __init__(self, service: ServiceTime, slots: Slots) -> None:
        self.service = service
        self.stretches = np.array([stretch for stretch, _ in slots], dtype=float)
        self._counts = np.array([count for _, count in slots], dtype=float)
        speed = float((self._counts / self.stretches).sum())
        self.size = sum(count for _, count in slots)
        self.capacity_per_ms = speed / service.mean_ms
        self._slot_shares = 1 / (self.stretches * speed)
        self._shares = self._counts / self.stretches / speed
        self.mix = tuple(zip(self.stretches.tolist(), self._shares.tolist(), strict=True))
        """Each stretch, and its share of the requests that had to wait."""
        self.like_slots = 1 / float((self._shares * self._slot_shares).sum()) if speed else 0.0
        """How many equal slots would be as lumpy: a slot that does little counts for little."""

    @cached_property
    def after_waiting(self) -> Histogram:
        """The service time of a request that had to wait."""
        return self.service.stretched(self.stretches, self._shares)

    @cached_property
    def after_waiting_points(self) -> tuple[Floats, Floats]:
        return self.after_waiting.points()

    def free(self, load: float) -> FreeSlots:
        """With a random choice among free slots, a set F is free with a weight of |F|! times the product of
        its rates over the arrival rate. Writing |F|! as an integral of t^|F| e^-t sums over all sets at once.
        """
        rates = self._slot_shares / min(max(load, 1e-12), 1e12)
        peak = 0.0
        while True:  # Newton's method, which takes one step for equal slots.
            each = rates / (1 + peak * rates)
            slope = float((self._counts * each).sum())
            curvature = float((self._counts * each * each).sum())
            if slope - 1 < 0.01 * math.sqrt(curvature):
                break
            peak += slope * (slope - 1) / curvature
        reach = 8 / math.sqrt(curvature)
        low, high = max(0.0, peak - reach), peak + min(reach + 25, 30 / max(1 - slope, 1e-9))
        points = low + (high - low) / 2 * (_NODES + 1)
        odds = rates[:, None] * points
        log_product = (self._counts[:, None] * np.log1p(odds)).sum(axis=0)
        log_density = log_product - points
        highest = float(log_density.max())
        weights = _WEIGHTS * np.exp(log_density - highest)
        some_free = -float((weights * np.expm1(-log_product)).sum())
        taken = self._shares * (weights / (1 + odds)).sum(axis=1)
        idle = (weights * odds / (1 + odds)).sum(axis=1) / some_free
        log_odds = highest + math.log(some_free * (high - low) / 2)
        return FreeSlots(log_odds, np.maximum(1 - idle, 0), taken / taken.sum())


slot_pool = lru_cache(maxsize=256)(SlotPool)
