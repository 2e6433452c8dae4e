"""An inference service's queue, request by request, and the exact answers for M/M/c and M/D/c."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush

import numpy as np
from scipy.optimize import brentq
from scipy.stats import poisson

from tests.twin.draws import sampler


@dataclass
class Requests:
    latencies_ms: list = field(default_factory=list)
    """Of those that began service or left the queue. One that timed out is here at the timeout."""
    timed_out: int = 0
    within_slo: int = 0
    waiting: int = 0
    """At the end."""
    work_s: Counter = field(default_factory=Counter)
    """Seconds of service begun, by the slots' stretch."""
    late_s: float = 0.0
    """Those of them that went to requests which timed out."""


def run_requests(stretches, seed, service_ms, slo_ms, timeout_ms=None):
    """From an empty queue through `stretches` of (duration_s, requests_per_s, ((stretch, slots), ...))."""
    rng, seen = random.Random(seed), Requests()
    timeout_s = math.inf if timeout_ms is None else timeout_ms / 1000
    arrivals, draw_ms = _arrivals(rng, stretches), sampler(rng, service_ms)
    arrival_s, now_s, end_s = next(arrivals), 0.0, 0.0
    free, busy = [], []
    for duration_s, _, slots in stretches:
        now_s, end_s = end_s, end_s + duration_s
        busy = _change_slots(rng, [(now_s, stretch) for stretch in free] + busy, slots, now_s)
        free = []
        while arrival_s < end_s:
            start_s = max(now_s, arrival_s)
            if not free:
                start_s = max(start_s, busy[0][0]) if busy else math.inf
            if arrival_s + timeout_s < min(start_s, end_s):
                latency_ms = math.inf
            elif start_s >= end_s:
                break
            else:
                now_s = start_s
                while busy and busy[0][0] <= now_s:
                    free.append(heappop(busy)[1])
                pick = int(rng.random() * len(free))
                free[pick], free[-1] = free[-1], free[pick]
                stretch = free.pop()
                taken_ms = stretch * draw_ms()
                heappush(busy, (now_s + taken_ms / 1000, stretch))
                seen.work_s[stretch] += taken_ms / 1000
                latency_ms = 1000 * (now_s - arrival_s) + taken_ms
                seen.late_s += taken_ms / 1000 * (latency_ms > 1000 * timeout_s)
            if timeout_ms is not None and latency_ms > timeout_ms:
                seen.timed_out += 1
                latency_ms = timeout_ms
            elif latency_ms <= slo_ms:
                seen.within_slo += 1
            seen.latencies_ms.append(latency_ms)
            arrival_s = next(arrivals)
    while arrival_s < math.inf:
        seen.waiting += 1
        arrival_s = next(arrivals)
    return seen


def _arrivals(rng, stretches):
    end_s = 0.0
    for duration_s, requests_per_s, _ in stretches:
        time_s, end_s = end_s, end_s + duration_s
        while requests_per_s and (time_s := time_s + rng.expovariate(requests_per_s)) < end_s:
            yield time_s
    yield math.inf


def settled(page):
    """The model's page without the requests that still wait, of which the twin has no latency."""
    page.requests, page.censored = page.requests - page.censored, 0.0
    return page


def _change_slots(rng, old, slots, now_s):
    """A heap of (free at, stretch). Slots that are left over change speed if they can, and else die."""
    wanted, kept, left_over = Counter(dict(slots)), [], []
    rng.shuffle(old)
    for free_s, stretch in old:
        if wanted[stretch]:
            wanted[stretch] -= 1
            kept.append((free_s, stretch))
        else:
            left_over.append(free_s)
    kept += [(left_over.pop() if left_over else now_s, stretch) for stretch in wanted.elements()]
    heapify(kept)
    return kept


def erlang_c_tail(slots, load, time):
    """The chance that the latency of M/M/c passes `time`, which is in mean service times."""
    blocked = poisson.pmf(slots, slots * load) / poisson.cdf(slots, slots * load)
    waits, decay = blocked / (1 - load * (1 - blocked)), slots * (1 - load)
    if abs(decay - 1) < 1e-6:
        return math.exp(-time) * (1 + waits * time)
    return math.exp(-time) + waits * (math.exp(-time) - math.exp(-decay * time)) / (decay - 1)


def erlang_c_quantile(slots, load, level):
    return brentq(lambda time: erlang_c_tail(slots, load, time) - (1 - level), 0, 1e7)


def fixed_service_quantile(slots, load, level):
    """The latency of M/D/c in service times, by Franx's formula, for loads up to 0.95."""
    # A service time later, the queue has lost `slots` requests and gained the arrivals.
    lengths = np.arange(300)
    moves = poisson.pmf(lengths[:, None] - lengths + slots, slots * load)
    balance = moves - np.eye(len(lengths))
    balance[0] = 1
    at_most = np.cumsum(np.linalg.solve(balance, lengths == 0))

    def excess(wait):
        rounds = int(wait) + 1
        arrivals = np.arange(rounds * slots)
        chances = poisson.pmf(arrivals, slots * load * (rounds - wait))
        return chances @ at_most.take(arrivals[::-1], mode="clip") - level

    return 1 + (brentq(excess, 0, 1 + 100 / slots) if excess(0) < 0 else 0)
