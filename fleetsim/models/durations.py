"""Quantiles of durations of which some have not ended, in bounded memory."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

_BIN_WIDTH = 1e-3  # In the logarithm of time.


def _bin(duration: float) -> int:
    return math.floor(math.log(duration if duration > 1e-9 else 1e-9) / _BIN_WIDTH)


class Durations:
    def __init__(self) -> None:
        self._count_and_sum: defaultdict[int, list[float]] = defaultdict([0.0, 0.0].copy)

    def add(self, duration: float) -> None:
        entry = self._count_and_sum[_bin(duration)]
        entry[0] += 1.0
        entry[1] += duration

    def merge(self, other: "Durations") -> None:
        for index, (count, total) in other._count_and_sum.items():
            entry = self._count_and_sum[index]
            entry[0] += count
            entry[1] += total

    def quantile(self, level: float, open_ages: Iterable[float]) -> float:
        """Kaplan-Meier. NaN with no durations at all; infinite where the open ones hide the answer."""
        censored, bins = sorted(map(_bin, open_ages)), sorted(self._count_and_sum)
        if not bins:
            return math.inf if censored else math.nan
        counts = np.array([self._count_and_sum[index][0] for index in bins])
        at_risk = np.cumsum(counts[::-1])[::-1] + len(censored) - np.searchsorted(censored, bins)
        reached = np.cumprod(1 - counts / at_risk) <= 1 - level + 1e-12
        count, total = self._count_and_sum[bins[reached.argmax()]]
        return total / count if reached.any() else math.inf
