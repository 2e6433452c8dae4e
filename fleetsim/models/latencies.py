"""The latencies of many requests, in bounded memory."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fleetsim.models.arrays import Floats

BIN_WIDTH = math.log(10) / 256  # In the logarithm of time: 0.9%, with a bin centered on each power of ten.
_SHORTEST_MS = 1e-6

# A sum lies `rise` bins above its larger term while the smaller is from _GAPS[rise + 1] to _GAPS[rise] below.
_MOST_RISE = round(math.log(2) / BIN_WIDTH)
_GAPS = np.ceil(-np.log(np.expm1((np.arange(_MOST_RISE + 1) + 0.5) * BIN_WIDTH)) / BIN_WIDTH).astype(int)


def _bin(time_ms: float) -> int:
    return round(math.log(max(time_ms, _SHORTEST_MS)) / BIN_WIDTH)


class Histogram:
    def __init__(self, first: int = 0, bins: Floats | None = None) -> None:
        self._first = first
        # Row 0 has the requests in each bin. Row 1 has their milliseconds, which keeps a lone value exact.
        self._bins: Floats = np.zeros((2, 0)) if bins is None else bins

    @classmethod
    def of_points(cls, times_ms: Floats, counts: Floats) -> "Histogram":
        index = np.rint(np.log(np.maximum(times_ms, _SHORTEST_MS)) / BIN_WIDTH).astype(int)
        first = int(index.min())
        index -= first
        return cls(first, np.array([np.bincount(index, counts), np.bincount(index, counts * times_ms)]))

    @classmethod
    def of_curve(cls, times_ms: Floats, cdf: Floats) -> "Histogram":
        """Of one request, from a distribution function that is straight between these points."""
        first = _bin(max(times_ms[0], times_ms[1] / 4))
        centers_ms = np.exp(np.arange(first, _bin(times_ms[-1]) + 1) * BIN_WIDTH)
        shares = np.interp(centers_ms * math.exp(BIN_WIDTH / 2), times_ms, cdf)
        shares[-1] = 1.0
        shares[1:] -= shares[:-1].copy()
        return cls(first, np.array([shares, shares * centers_ms]))

    def points(self) -> tuple[Floats, Floats]:
        """The mean time and the count of each bin that is in use."""
        counts, sums_ms = self._bins[:, self._bins[0] > 1e-200]
        return sums_ms / counts, counts

    def add(self, other: "Histogram", times: float = 1.0) -> None:
        if not (size := other._bins.shape[1]):
            return
        if not self._bins.size:
            self._first = other._first
        below = max(0, self._first - other._first)
        above = max(0, other._first + size - self._first - self._bins.shape[1])
        if below or above:
            self._bins = np.hstack([np.zeros((2, below)), self._bins, np.zeros((2, above))])
            self._first -= below
        start = other._first - self._first
        self._bins[:, start : start + size] += times * other._bins

    def convolved(self, other: "Histogram") -> "Histogram":
        """Of the sum of a time from each, the two being independent."""
        total = self._plus_smaller(other, least_gap=0)
        total.add(other._plus_smaller(self, least_gap=1))
        return total

    def _plus_smaller(self, other: "Histogram", least_gap: int) -> "Histogram":
        counts = self._bins[0]
        size = len(counts)
        gaps: NDArray[np.int_] = np.maximum(_GAPS, least_gap)
        bins = np.arange(self._first - gaps[0], self._first + size) - other._first
        up_to = np.concatenate([[0.0], np.cumsum(other._bins[0])]).take(bins + 1, mode="clip")
        sums, smaller = np.zeros(size + _MOST_RISE), np.zeros(size)
        for rise, start in enumerate((gaps[0] - gaps).tolist()):
            reached = up_to[start : start + size]
            sums[rise : rise + size] += counts * (reached - smaller)
            smaller = reached
        centers_ms = np.exp((self._first + np.arange(len(sums))) * BIN_WIDTH)
        return Histogram(self._first, np.array([sums, sums * centers_ms]))

    def cut_off(self, timeout_ms: float, timed_out: float) -> "Histogram":
        """With the slowest `timed_out` requests, and any others that round to more, at the timeout."""
        times_ms, counts = self.points()
        slower = np.cumsum(counts[::-1])[::-1] - counts
        counts = counts - np.clip(timed_out - slower, 0, counts)
        times_ms[times_ms > math.exp((_bin(timeout_ms) - 0.5) * BIN_WIDTH)] = timeout_ms
        return Histogram.of_points(np.append(times_ms, timeout_ms), np.append(counts, timed_out))


class Latencies:
    """Counts are expected values, so they need not be whole. `requests` includes the `censored`."""

    def __init__(
        self,
        settled: Histogram | None = None,
        *,
        requests: float = 0.0,
        timed_out: float = 0.0,
        within_slo: float = 0.0,
        censored: float = 0.0,
    ) -> None:
        self._settled = settled or Histogram()
        self.requests = requests
        self.timed_out = timed_out
        self.within_slo = within_slo
        self.censored = censored

    def add(self, other: "Latencies") -> None:
        self._settled.add(other._settled)
        self.requests += other.requests
        self.timed_out += other.timed_out
        self.within_slo += other.within_slo
        self.censored += other.censored

    def quantiles_ms(self, levels: Sequence[float]) -> list[float]:
        """NaN with no requests; infinite where censored requests hide the answer.

        Those rank above all others. Kaplan-Meier would take them to fare like the requests before them,
        and in a growing backlog they fare worse.
        """
        times_ms, counts = self._settled.points()
        if not len(counts):
            return [math.inf if self.censored else math.nan] * len(levels)
        running = np.cumsum(counts)
        total = running[-1] + self.censored

        def quantile_ms(level: float) -> float:
            index = int(np.searchsorted(running, level * total * (1 - 1e-12)))
            if index == len(running) and self.timed_out <= (1 - level) * total:
                return math.inf
            return float(f"{times_ms[min(index, len(running) - 1)]:.12g}")

        return [quantile_ms(level) for level in levels]
