"""Adds service times to waits, once for many requests, and judges them by the SLO and the timeout."""

import math

import numpy as np

from fleetsim.models.latencies import Histogram, Latencies
from fleetsim.models.request_condition import Condition, Outcome
from fleetsim.models.service_time import ServiceTime

_MOST_HELD = 64


class RequestPage:
    def __init__(self, service: ServiceTime, slo_ms: float, timeout_ms: float) -> None:
        self._service, self._slo_ms, self._timeout_ms = service, min(slo_ms, timeout_ms), timeout_ms
        self._at_once_by_stretch: dict[float, float] = {}
        self._waits_and_service_by_mix: dict[object, tuple[Histogram, Histogram]] = {}
        self._served = Histogram()
        self._requests = self._left = self._late = self._over_slo = 0.0
        self.waiting = 0.0
        """The requests that have arrived, and that have not been added."""

    def add(self, condition: Condition, outcome: Outcome, times: float) -> None:
        if times * outcome.requests <= 0:
            return
        pool = condition.pool
        self._requests += times * outcome.requests
        self._left += times * outcome.left
        if at_once := times * outcome.at_once:
            counts = self._at_once_by_stretch
            for (stretch, _), share in zip(pool.mix, condition.free.taken.tolist(), strict=True):
                counts[stretch] = counts.get(stretch, 0.0) + at_once * share
        if outcome.waits and (waited := times * outcome.waited):
            waits, _ = self._waits_and_service_by_mix.setdefault(pool.mix, (Histogram(), pool.after_waiting))
            waits.add(outcome.waits.histogram, waited)
            self._over_slo += waited * outcome.waits.over(self._slo_ms)
            self._late += waited * outcome.waits.over(self._timeout_ms)
        if max(len(self._at_once_by_stretch), len(self._waits_and_service_by_mix)) > _MOST_HELD:
            self._spread()

    def close(self) -> Latencies:
        """Those that still wait are censored, not dropped."""
        self._spread()
        settled = self._served
        if self._timeout_ms < math.inf:
            settled = settled.cut_off(self._timeout_ms, self._late)
            settled.add(Histogram.of_points(np.array([self._timeout_ms]), np.array([self._left])))
        return Latencies(
            settled,
            requests=self._requests + self.waiting,
            censored=self.waiting,
            timed_out=min(self._requests, self._left + self._late),
            within_slo=max(0.0, self._requests - self._left - self._over_slo),
        )

    def _spread(self) -> None:
        if self._at_once_by_stretch:
            stretches, counts = np.array(list(self._at_once_by_stretch.items())).T
            self._served.add(self._service.stretched(stretches, counts))
            self._over_slo += float((counts * self._service.tail(self._slo_ms / stretches)).sum())
            if self._timeout_ms < math.inf:
                self._late += float((counts * self._service.tail(self._timeout_ms / stretches)).sum())
        for waits, service in self._waits_and_service_by_mix.values():
            self._served.add(waits.convolved(service))
        self._at_once_by_stretch.clear()
        self._waits_and_service_by_mix.clear()
