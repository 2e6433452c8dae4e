"""A queue of requests that is not in its steady state.

Its length is the number of arrivals expected since the request at its head came. The past arrival rates turn
that into the head's wait at the moment when it is served, so no wait needs the capacity that comes later. The
length moves as a Brownian motion between two walls, the free slots and the timeout. Its distribution is held
as a fixed number of equally likely lengths, which a lattice of points moves by exact steps of any size.
"""

import math
import random
from collections.abc import Iterator
from functools import cache
from statistics import NormalDist

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.request_condition import Condition, Outcome, Waits

_PATHS = 2039
_GENERATOR = 292  # Of the Korobov lattice of this size with the least P2 discrepancy in four dimensions.
_LEVELS = (np.arange(_PATHS) + 0.5) / _PATHS
_LONG_AGO_MS = 1e18


@cache
def _lattice() -> Floats:
    """Rows of a normal, two exponential and a uniform variate, twice over so that any rotation is a slice."""
    normal, extreme, moment = (np.arange(2 * _PATHS) * _GENERATOR**power % _PATHS for power in (1, 2, 3))
    normals = np.array([NormalDist().inv_cdf(level) for level in _LEVELS])
    exponentials = -np.log(_LEVELS)
    return np.array([normals[normal], exponentials[extreme], exponentials[::-1][extreme], _LEVELS[moment]])


class _Arrivals:
    """The arrivals expected since each age. The oldest rate is taken to have held for ever."""

    def __init__(self, rate_per_ms: float) -> None:
        self._rate_per_ms = rate_per_ms
        self._ages_ms = np.array([0.0, _LONG_AGO_MS])
        self._counts = rate_per_ms * self._ages_ms

    def extend(self, duration_ms: float, rate_per_ms: float) -> None:
        start = int(rate_per_ms == self._rate_per_ms)
        self._ages_ms = np.append(0.0, self._ages_ms[start:] + duration_ms)
        self._counts = np.append(0.0, self._counts[start:] + duration_ms * rate_per_ms)
        self._rate_per_ms = rate_per_ms

    def keep_last(self, count: float) -> None:
        last = max(1, int(np.searchsorted(self._counts, count)))
        if last < len(self._counts) - 1:
            ages_ms, counts = self._ages_ms[: last + 1], self._counts[: last + 1]
            if ages_ms[-1] > ages_ms[-2]:
                rate_per_ms = (counts[-1] - counts[-2]) / (ages_ms[-1] - ages_ms[-2])
                ages_ms[-1], counts[-1] = (
                    _LONG_AGO_MS,
                    counts[-2] + rate_per_ms * (_LONG_AGO_MS - ages_ms[-2]),
                )
                self._ages_ms, self._counts = ages_ms, counts

    def since(self, age_ms: float) -> float:
        return float(np.interp(age_ms, self._ages_ms, self._counts))

    def ages_ms(self, counts: Floats) -> Floats:
        return np.asarray(np.interp(counts, self._counts, self._ages_ms))

    def until_change_ms(self, age_ms: float) -> float:
        """Until the next change of rate, or else this moment, is this old."""
        younger = int(np.searchsorted(self._ages_ms, age_ms * (1 - 1e-9))) - 1
        return age_ms - float(self._ages_ms[younger]) if younger else math.inf


class Backlog:
    def __init__(self, steady: Condition) -> None:
        self._condition = steady
        self._arrivals = _Arrivals(steady.rate_per_ms)
        self._lengths = _steady_lengths(steady)
        self._rotations = random.Random(0)
        self._age_ms = 0.0
        self._settling_ms = self.until_steady_ms = 0.0

    def change(self, condition: Condition) -> Outcome:
        """Returns the requests that new slots take at once."""
        added = condition.pool.size - self._condition.pool.size
        lengths, outcome = self._lengths, Outcome(0.0, 0.0, 0.0, None)
        if added > 0 and lengths[-1] > 0:
            # Fresh slots stay this far ahead of their rate: by one request, or a half if service is fixed.
            lead = added * min(1.0, condition.variability(math.inf) / 2)
            self._lengths = lengths - lead
            taken = np.clip(lengths, 0, lead)
            waits_ms = self._arrivals.ages_ms((lengths - taken * _lattice()[3, :_PATHS])[taken > 0])
            outcome = Outcome(0.0, float(taken.mean()), 0.0, _waits(waits_ms, condition))
        if lengths[-1] <= 0:
            self._arrivals = _Arrivals(condition.rate_per_ms)
        self._arrivals.extend(0.0, condition.rate_per_ms)
        self._condition = condition
        self._settling_ms = condition.settling_ms(float(self._lengths[0]), float(self._lengths[-1]))
        if condition.load >= 1:
            self._settling_ms += condition.timeout_ms
        self.until_steady_ms = self._settling_ms
        return outcome

    def advance(self, duration_ms: float) -> Iterator[tuple[float, Outcome, float]]:
        """Steps until the time is up or the queue is steady: their length, outcome, and share all busy."""
        while duration_ms > 0 and self.until_steady_ms > 0:
            step_ms = min(duration_ms, self.until_steady_ms, self._longest_step_ms())
            yield step_ms, *self._step(step_ms)
            duration_ms -= step_ms
            self.until_steady_ms -= step_ms

    def _longest_step_ms(self) -> float:
        now = self._condition
        longest_ms = self._settling_ms / 8 if now.load < 1 else math.inf
        if now.timeout_ms == math.inf:
            return longest_ms
        if now.pool.size:
            width = now.rate_per_ms * now.timeout_ms + now.steady_variability * now.slack
            variance_per_ms = now.steady_variability * now.pool.capacity_per_ms
            if abs(now.rate_per_ms - now.pool.capacity_per_ms) * width < 5 * variance_per_ms:
                longest_ms = self._settling_ms / 8  # In more, a path could go from wall to wall and back.
        return min(longest_ms, self._arrivals.until_change_ms(now.timeout_ms))

    def _step(self, step_ms: float) -> tuple[Outcome, float]:
        now = self._condition
        rate_per_ms, capacity_per_ms = now.rate_per_ms, now.pool.capacity_per_ms
        variability = (
            now.variability(min(self._age_ms + step_ms / 2, now.memory_ms)) if now.pool.size else 0.0
        )
        self._age_ms += step_ms
        floor = -variability * now.slack if now.pool.size else 0.0
        lengths = np.maximum(self._lengths, floor)
        rotation = self._rotations.randrange(_PATHS)
        normal, dip, peak, moment = _lattice()[:, rotation : rotation + _PATHS]

        # Row 0 goes to the end of the step. Row 1 goes to moments all over it, where the waits are read.
        shares = np.array([np.ones(_PATHS), moment])
        variance = variability * self._throughput_per_ms() * step_ms * shares
        move = (rate_per_ms - capacity_per_ms) * step_ms * shares + np.sqrt(variance) * normal
        lift = np.maximum(0, floor - lengths - (move - np.sqrt(move**2 + 2 * variance * dip)) / 2)
        ends, left = lengths + move + lift, 0.0
        full_before = self._arrivals.since(now.timeout_ms)
        self._arrivals.extend(step_ms, rate_per_ms)
        if now.timeout_ms < math.inf:
            opening = (self._arrivals.since(now.timeout_ms) - full_before) * shares
            closing = move - opening
            over = lengths - full_before + (closing + np.sqrt(closing**2 + 2 * variance * peak)) / 2
            # A path that rises meets the floor first. One that falls meets the timeout first.
            cut = np.maximum(0, over + lift * (move > 0))
            ends = lengths + move - cut + np.where(move > 0, lift, (lift + cut) * (lift > 0))
            ends = np.clip(ends, floor, full_before + opening)
            left = float(cut[0].mean())

        queued = ends[1] > 0
        later_ms = step_ms * (1 - moment[queued])
        waits_ms = self._arrivals.ages_ms(ends[1, queued] + rate_per_ms * later_ms) - later_ms
        self._lengths = np.sort(ends[0])
        self._arrivals.keep_last(float(self._lengths[-1]))

        growth = float(np.maximum(ends[0], 0).mean() - np.maximum(lengths, 0).mean())
        if not now.pool.size:
            return Outcome(0.0, 0.0, left, None), 0.0
        served, share = max(0.0, rate_per_ms * step_ms - growth - left), len(waits_ms) / _PATHS
        waited = served if share == 1 else min(served, capacity_per_ms * step_ms * share)
        # With nobody queued, the slots are all busy as often as if there were no room to wait.
        all_busy = share + (1 - share) * math.exp(-np.logaddexp(0, now.free.log_odds))
        waits = _waits(np.clip(waits_ms, 0, now.timeout_ms), now) if share else None
        return Outcome(served - waited, waited, left, waits), all_busy

    def _throughput_per_ms(self) -> float:
        """Each request served adds noise. They go at the capacity in a backlog, and else as they come."""
        now = self._condition
        if now.load >= 1:
            return now.pool.capacity_per_ms
        usual = now.load * now.steady.waited
        excess = max(0.0, float(np.count_nonzero(self._lengths > 0)) / _PATHS - usual) / (1 - usual)
        return now.rate_per_ms + excess * (now.pool.capacity_per_ms - now.rate_per_ms)


def _steady_lengths(steady: Condition) -> Floats:
    _, waited, _, waits = steady.steady if steady.pool.size else (0, 0, 0, None)
    if not steady.rate_per_ms:
        return np.zeros(_PATHS)
    empty = 1 - steady.load * waited
    lengths = steady.steady_variability * steady.slack * (_LEVELS / max(empty, 1e-9) - 1)
    if waits and (queued := empty < _LEVELS).any():
        levels = (_LEVELS[queued] - empty) / (1 - empty)
        lengths[queued] = steady.rate_per_ms * np.interp(levels, waits.cdf, waits.times_ms)
    return lengths


def _waits(samples_ms: Floats, condition: Condition) -> Waits:
    samples_ms = np.sort(samples_ms)
    between_ms = (samples_ms[1:] + samples_ms[:-1]) / 2
    times_ms = np.concatenate([samples_ms[:1], between_ms, samples_ms[-1:]])
    return Waits(times_ms, np.arange(len(times_ms)) / len(samples_ms), condition.pool)
