"""The steady wait of a request that finds every slot busy.

The wait that an arrival would have falls with time and jumps with each request that stays. Balancing how
often it crosses each level below the timeout makes it a geometric sum: the time until a slot comes free, and
one residual gap between departures for each request ahead. That is exact for exponential service, and for
one slot. The unit of time here is the mean gap between departures.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.service_time import ServiceTime

_POINTS = 512
_NEGLIGIBLE = 1e-7
_KEPT = np.r_[1:_POINTS:2]


class SteadyWait(NamedTuple):
    """The weights are relative to the time with every slot busy in a system with no room to wait."""

    times: Floats
    cdf: Floats
    """Of those who wait and are served."""
    served_weight: float
    left_weight: float


def steady_wait(service: ServiceTime, slots: float, load: float, timeout: float) -> SteadyWait:
    """The load must be below 1 unless there is a timeout."""
    spare = math.copysign(max(abs(1 - load), 1e-9), 1 - load)
    near_spare, near_timeout = math.copysign(_rounded(abs(spare), 0.01), spare), _rounded(timeout, 0.005)
    times, cdf, served, left = _solve(service, _rounded(slots, 0.02), near_spare, near_timeout)
    if left:
        times = times * (timeout / near_timeout)
    # Whatever was rounded, requests must balance: spare x served + left = 1.
    if spare > 0:
        return SteadyWait(times, cdf, served * near_spare / spare, left)
    return SteadyWait(times, cdf, served, 1 - spare * served)


def _rounded(value: float, step: float) -> float:
    return math.exp(step * round(math.log(value) / step)) if value < math.inf else value


@lru_cache(maxsize=2048)
def _solve(service: ServiceTime, slots: float, spare: float, timeout: float) -> SteadyWait:
    # A queue that forgets slowly sees the slots as one fast slot. One that forgets within a service time sees
    # each slot's residual apart. In between, the number seen apart follows the rate of forgetting.
    # Service that varies less than an exponential has no long request to wait out, and the fast slot gives
    # its tail the right rate of decay.
    irregular = service.variability(math.inf) > 2
    forgetting = min(1.0, spare**2 + (math.pi / timeout) ** 2) if irregular else 0.0
    first, gap = service.least_residual(slots), service.least_residual(1 + (slots - 1) * forgetting)
    times, weights = np.zeros(1), np.zeros(1)
    reach = 4 / abs(spare)
    while True:  # Ever coarser lattices, for a tail may be long.
        reach = min(reach, timeout)
        new_times, new_weights = _on_lattice(first, gap, spare, reach)
        if spare < 0:
            times, weights = times[:1], weights[:1]
        beyond = new_times > times[-1]
        times, weights = np.append(times, new_times[beyond]), np.append(weights, new_weights[beyond])
        weights = np.maximum.accumulate(weights)
        served = float(weights[-1])
        left = 1 - spare * served
        if left < _NEGLIGIBLE or (timeout == math.inf and reach > 1e20):
            return SteadyWait(times, weights / served, 1 / spare, 0.0)
        if reach == timeout:
            return SteadyWait(times, weights / served, served, left)
        if left > 1e4:  # In overload the waits crowd below the timeout, in the same shape wherever that is.
            return SteadyWait(times + timeout - reach, weights / served, 1e100, 1e100)
        reach *= 2 if spare < 0 or left > 1e-3 else 4


def _on_lattice(
    first: tuple[Floats, Floats], gap: tuple[Floats, Floats], spare: float, reach: float
) -> tuple[Floats, Floats]:
    """Times up to `reach`, and the weight of the waits below each."""
    step = reach / (_POINTS - 0.5)
    index = np.arange(_POINTS + 1)
    # Each time is shared between the lattice points beside it, so that its mean is kept.
    tails = np.diff([np.interp(step * index, *table) for table in (first, gap)]) / step
    terms = np.diff(tails, prepend=0.0) * [[-1], [1 - spare]]
    terms[:, 0] += (1, spare)
    # The answer is the quotient of two power series. Damping keeps the transform from wrapping around.
    damping = np.exp(-(_growth(terms[1]) + 9 / _POINTS) * index[:-1])
    above, below = np.fft.rfft(terms * damping, 2 * _POINTS)
    weights = np.fft.irfft(above / below)[:_POINTS] / damping
    return step * (_KEPT + 0.5), np.cumsum(weights)[_KEPT]


def _growth(series: Floats) -> float:
    """The growth from term to term, in the logarithm, of the reciprocal of a series with one term above 0."""
    rate, index = 0.0, np.arange(1, len(series))
    while True:
        terms = -series[1:] * np.exp(-rate * index)
        total = float(terms.sum())
        if total <= series[0] * (1 + 1e-4):
            return rate
        rate += math.log(total / series[0]) * total / float((terms * index).sum())
