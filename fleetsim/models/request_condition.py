"""What holds for a queue of requests at one arrival rate and one set of slots."""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.latencies import Histogram
from fleetsim.models.slot_pool import FreeSlots, SlotPool
from fleetsim.models.steady_wait import steady_wait


class Waits:
    """A distribution function that is straight between these points."""

    def __init__(self, times_ms: Floats, cdf: Floats, pool: SlotPool) -> None:
        self.times_ms, self.cdf, self._pool = times_ms, cdf, pool
        self.histogram = Histogram.of_curve(times_ms, cdf)
        self._over: dict[float, float] = {math.inf: 0.0}
        self._late_ms: dict[float, float] = {}

    def over(self, limit_ms: float) -> float:
        """The chance that the wait and the service after it pass this limit."""
        if limit_ms not in self._over:
            service_ms, shares = self._pool.after_waiting_points
            self._over[limit_ms] = float((shares * self._tail(limit_ms - service_ms)).sum())
        return self._over[limit_ms]

    def late_ms(self, limit_ms: float) -> float:
        """The mean service time, with that of a request which ends within this limit taken as 0."""
        if limit_ms not in self._late_ms:
            service_ms, shares = self._pool.after_waiting_points
            self._late_ms[limit_ms] = float((shares * service_ms * self._tail(limit_ms - service_ms)).sum())
        return self._late_ms[limit_ms]

    def _tail(self, times_ms: Floats) -> Floats:
        return np.asarray(1 - np.interp(times_ms, self.times_ms, self.cdf))


class Outcome(NamedTuple):
    """What became of some requests: served at once, served after `waits`, or gone at the timeout."""

    at_once: float
    waited: float
    left: float
    waits: Waits | None

    @property
    def requests(self) -> float:
        return self.at_once + self.waited + self.left


class Condition:
    def __init__(self, pool: SlotPool, rate_per_ms: float, timeout_ms: float) -> None:
        self.pool, self.rate_per_ms, self.timeout_ms = pool, rate_per_ms, timeout_ms
        self.load = rate_per_ms / pool.capacity_per_ms if pool.size else math.inf
        self.has_steady_state = self.load < 1 or (pool.size > 0 and timeout_ms < math.inf)
        self.free = pool.free(self.load) if pool.size else FreeSlots(-math.inf, np.zeros(0), np.zeros(0))

    @cached_property
    def steady(self) -> Outcome:
        """Of one request."""
        if self.load < 1e-9 or (self.load < 1 and self.free.log_odds + math.log1p(-self.load) > 20):
            return Outcome(1.0, 0.0, 0.0, None)
        pool = self.pool
        times, cdf, served, left = steady_wait(
            pool.service, pool.like_slots, self.load, self.timeout_ms * pool.capacity_per_ms
        )
        at_once = math.exp(self.free.log_odds)
        total = at_once + served + left
        waits = Waits(times / pool.capacity_per_ms, cdf, pool)
        return Outcome(at_once / total, served / total, left / total, waits)

    def busy(self, all_busy: float) -> Floats:
        """The busy share of each kind of slot, given the share of the time in which none is free."""
        return all_busy + (1 - all_busy) * self.free.busy

    def work_ms(self, outcome: Outcome) -> tuple[float, float]:
        """The time in slots of these requests, and of those among them that time out there."""
        work_ms, late_ms = (
            (outcome.at_once * each for each in self._at_once_ms) if outcome.at_once else (0.0, 0.0)
        )
        if outcome.waits:
            work_ms += outcome.waited * self.pool.size / self.pool.capacity_per_ms
            late_ms += outcome.waited * outcome.waits.late_ms(self.timeout_ms)
        return work_ms, late_ms

    @cached_property
    def _at_once_ms(self) -> tuple[float, float]:
        times_ms, shares = self.pool.service.stretched(self.pool.stretches, self.free.taken).points()
        return float(times_ms @ shares), float(times_ms @ (shares * (times_ms > self.timeout_ms)))

    @cached_property
    def memory_ms(self) -> float:
        """About how long the queue takes to forget a fluctuation. A long tail of service draws that out."""
        pool, memory = self.pool, 1.0
        room = self.timeout_ms * pool.capacity_per_ms
        for _ in range(4):
            variability = pool.service.variability(memory)
            forgetting = (1 - self.load) ** 2 / variability + variability * (math.pi / 2 / room) ** 2
            memory = 2 / (pool.like_slots * max(forgetting, 1e-30))
        return memory * pool.like_slots / pool.capacity_per_ms

    def variability(self, horizon_ms: float) -> float:
        pool = self.pool
        return pool.service.variability(horizon_ms * pool.capacity_per_ms / pool.like_slots)

    @cached_property
    def steady_variability(self) -> float:
        return self.variability(self.memory_ms)

    @cached_property
    def slack(self) -> float:
        """How far below zero a diffusing queue must reach, per unit of variability, to be empty as often as
        Erlang C has it. It stands for the free slots.
        """
        load = min(self.load, 1 - 1e-9)
        if load < 1e-9:
            return 0.0
        odds = load / (1 - load)
        log_states = np.logaddexp(0, self.free.log_odds)
        return odds / 2 * float(np.logaddexp(0, log_states - math.log(odds)))

    def settling_ms(self, shortest: float, longest: float) -> float:
        """How long a queue of a length between these takes to reach the steady state."""
        if not self.has_steady_state:
            return math.inf
        capacity_per_ms = self.pool.capacity_per_ms
        variance_per_ms = self.steady_variability * capacity_per_ms
        slack = self.steady_variability * self.slack
        full = self.rate_per_ms * self.timeout_ms if self.timeout_ms < math.inf else math.inf
        # By drifting to one end, against 2.5 deviations of noise, or by spreading from end to end.
        drift_per_ms = max(abs(capacity_per_ms - self.rate_per_ms), 1e-15 * capacity_per_ms)
        way = max(0.0, longest + slack if self.load < 1 else full - shortest)
        noise = 2.5 * math.sqrt(variance_per_ms)
        drifting_ms = ((noise + math.sqrt(noise**2 + 4 * drift_per_ms * way)) / (2 * drift_per_ms)) ** 2
        return min(drifting_ms, self.timeout_ms + (full + slack) ** 2 / variance_per_ms)


condition = lru_cache(maxsize=1024)(Condition)
