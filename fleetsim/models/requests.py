"""An inference service's queue of requests, with no event for a request. See docs/model/inference.md."""

import math
from collections import deque

import numpy as np

from fleetsim.models.backlog import Backlog
from fleetsim.models.latencies import Latencies
from fleetsim.models.request_condition import Condition, Outcome, condition
from fleetsim.models.request_page import RequestPage
from fleetsim.models.service_time import service_time
from fleetsim.models.slot_pool import Slots, slot_pool
from fleetsim.scenario.draws import Draw


class RequestQueue:
    """First come, first served, with Poisson arrivals. It starts empty."""

    def __init__(self, service_ms: Draw, slo_ms: float, timeout_ms: float | None) -> None:
        self._service = service_time(service_ms)
        self._slo_ms = slo_ms
        self._timeout_ms = math.inf if timeout_ms is None else timeout_ms
        self._pages = deque([self._new_page()])
        self._given: tuple[float, Slots] = (0.0, ())
        self._condition = self._condition_of(*self._given)
        self._transient: Backlog | None = None
        self._unsettled = self._work_ms = self._late_ms = 0.0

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
                self._settle(outcome, arrived=now.rate_per_ms * step_ms, most=outcome.requests)
                all_busy_ms += all_busy * step_ms
                rest_ms -= step_ms
            if self._transient.until_steady_ms <= 0:
                self._transient = None
        if not self._transient and now.pool.size:
            requests = now.rate_per_ms * rest_ms
            # A steady queue's requests are settled as they arrive.
            self._settle(now.steady, arrived=requests, most=math.inf if now.load < 1 else requests)
            all_busy_ms += (1 - now.steady.at_once) * rest_ms
        return tuple(now.busy(min(1.0, all_busy_ms / duration_ms)).tolist())

    def turn_page(self) -> list[Latencies]:
        """Ends the page of the requests that have arrived since the last call.

        Returns the pages on which all are now settled (served or timed out), oldest first.
        """
        self._pages.append(self._new_page())
        done = []
        while len(self._pages) > 1 and not self._pages[0].waiting:
            done.append(self._pages.popleft().close())
        return done

    def close(self) -> list[Latencies]:
        """The other pages, the present one included."""
        return [page.close() for page in self._pages]

    def take_late_share(self) -> float:
        """Of the slots' work since the last call, the share for requests that timed out in their slot."""
        share = self._late_ms / self._work_ms if self._work_ms else 0.0
        self._late_ms = self._work_ms = 0.0
        return min(1.0, share)

    def _new_page(self) -> RequestPage:
        return RequestPage(self._service, self._slo_ms, self._timeout_ms)

    def _condition_of(self, requests_per_s: float, slots: Slots) -> Condition:
        return condition(slot_pool(self._service, slots), requests_per_s / 1000, self._timeout_ms)

    def _change(self, new: Condition, duration_ms: float) -> None:
        old, self._condition = self._condition, new
        if not self._transient:
            if not self._unsettled and _settles_at_once(old, new, duration_ms):
                return
            self._transient = Backlog(old)
        outcome = self._transient.change(new)
        self._settle(outcome, arrived=0.0, most=outcome.requests)

    def _settle(self, outcome: Outcome, arrived: float, most: float) -> None:
        """The requests that came first fare as in `outcome`."""
        # A backlog begins with the steady queue, which was settled already and must not count twice.
        self._unsettled += arrived
        self._pages[-1].waiting += arrived
        is_all, settled = most >= self._unsettled, min(most, self._unsettled)
        self._unsettled -= settled
        if settled and self._timeout_ms < math.inf:
            work_ms, late_ms = self._condition.work_ms(outcome)
            self._work_ms += work_ms * settled / outcome.requests
            self._late_ms += late_ms * settled / outcome.requests
        for page in self._pages:
            if not (is_all or settled):  # A backlog that grows has a page open for most of its days.
                break
            if (its_own := page.waiting if is_all else min(page.waiting, settled)) and outcome.requests:
                page.add(self._condition, outcome, its_own / outcome.requests)
                page.waiting -= its_own
                settled -= its_own


def _settles_at_once(old: Condition, new: Condition, duration_ms: float) -> bool:
    """Whether the way from one steady state to the next is too short to tell in the figures."""
    if new.load >= 1:
        return False
    waits = old.steady.waits if old.pool.size else None
    longest = old.rate_per_ms * float(np.interp(0.99, waits.cdf, waits.times_ms)) if waits else 0.0
    return new.settling_ms(0.0, longest) < max(duration_ms / 5, 10 * new.pool.service.mean_ms)
