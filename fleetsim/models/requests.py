"""An inference service's queue of requests, with no event for a request. See docs/inference.md."""

import math

import numpy as np

from fleetsim.models.backlog import Backlog
from fleetsim.models.latencies import Latencies
from fleetsim.models.request_condition import Condition, Outcome, condition
from fleetsim.models.request_page import RequestPage
from fleetsim.models.service_time import service_time
from fleetsim.models.slot_pool import Slots, slot_pool
from fleetsim.scenario.draws import Draw

__all__ = ["Latencies", "RequestQueue", "Slots"]


class RequestQueue:
    """First come, first served, with Poisson arrivals. It starts empty."""

    def __init__(self, service_ms: Draw, slo_ms: float, timeout_ms: float | None) -> None:
        self._service = service_time(service_ms)
        self._slo_ms = slo_ms
        self._timeout_ms = math.inf if timeout_ms is None else timeout_ms
        self._page = RequestPage(self._service, slo_ms, self._timeout_ms)
        self._given: tuple[float, Slots] = (0.0, ())
        self._condition = self._condition_of(*self._given)
        self._transient: Backlog | None = None
        self._unsettled = 0.0

    @property
    def backlog(self) -> float:
        """The requests waiting now beyond the steady queue. In overload, that is all who wait."""
        return self._unsettled

    def advance(self, duration_s: float, requests_per_s: float, slots: Slots) -> tuple[float, ...]:
        """For a time in which nothing changes. Returns the busy share of each kind of slot over it."""
        if duration_s <= 0:
            return (0.0,) * len(slots)
        duration_ms = rest_ms = 1000 * duration_s
        if (requests_per_s, slots) != self._given:
            self._given = requests_per_s, slots
            self._change(self._condition_of(requests_per_s, slots), duration_ms)
        now, all_busy_ms = self._condition, 0.0
        if self._transient:
            for step_ms, outcome, all_busy in self._transient.advance(duration_ms):
                self._settle(outcome, arrived=now.rate_per_ms * step_ms)
                all_busy_ms += all_busy * step_ms
                rest_ms -= step_ms
            if self._transient.until_steady_ms <= 0:
                self._transient = None
        if not self._transient and now.pool.size:
            requests = now.rate_per_ms * rest_ms
            if now.load < 1:  # A steady queue's requests are settled as they arrive.
                requests, self._unsettled = requests + self._unsettled, 0.0
            self._page.add(now, now.steady, requests)
            all_busy_ms += (1 - now.steady.at_once) * rest_ms
        return tuple(now.busy(min(1.0, all_busy_ms / duration_ms)).tolist())

    def turn_page(self) -> Latencies:
        """The requests that were settled (served or timed out) since the last call."""
        page, self._page = self._page, RequestPage(self._service, self._slo_ms, self._timeout_ms)
        return page.close()

    def unsettled(self) -> Latencies:
        """The backlog now, for the end of the run: censored, not dropped."""
        return Latencies(requests=self._unsettled, censored=self._unsettled)

    def _condition_of(self, requests_per_s: float, slots: Slots) -> Condition:
        return condition(slot_pool(self._service, slots), requests_per_s / 1000, self._timeout_ms)

    def _change(self, new: Condition, duration_ms: float) -> None:
        old, self._condition = self._condition, new
        if not self._transient:
            if not self._unsettled and _settles_at_once(old, new, duration_ms):
                return
            self._transient = Backlog(old)
        self._settle(self._transient.change(new), arrived=0.0)

    def _settle(self, outcome: Outcome, arrived: float) -> None:
        # A backlog begins with the steady queue, which was settled already and must not count twice.
        self._unsettled += arrived
        if settled := min(outcome.requests, self._unsettled):
            self._page.add(self._condition, outcome, settled / outcome.requests)
            self._unsettled -= settled


def _settles_at_once(old: Condition, new: Condition, duration_ms: float) -> bool:
    """Whether the way from one steady state to the next is too short to tell in the figures."""
    if new.load >= 1:
        return False
    waits = old.steady.waits if old.pool.size else None
    longest = old.rate_per_ms * float(np.interp(0.99, waits.cdf, waits.times_ms)) if waits else 0.0
    return new.settling_ms(0.0, longest) < max(duration_ms / 5, 10 * new.pool.service.mean_ms)
