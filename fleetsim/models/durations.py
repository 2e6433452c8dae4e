"""Quantiles of durations of which some have not ended, in bounded memory."""

import math
from collections.abc import Iterable

_BIN_WIDTH = 1e-3  # In the logarithm of time.


def _bin(duration: float) -> int:
    return math.floor(math.log(duration if duration > 1e-9 else 1e-9) / _BIN_WIDTH)


class Durations:
    def __init__(self) -> None:
        self._count_and_sum: dict[int, list[float]] = {}

    def add(self, duration: float) -> None:
        entry = self._count_and_sum.setdefault(_bin(duration), [0.0, 0.0])
        entry[0] += 1
        entry[1] += duration

    def merge(self, other: "Durations") -> None:
        for index, (count, total) in other._count_and_sum.items():
            entry = self._count_and_sum.setdefault(index, [0.0, 0.0])
            entry[0] += count
            entry[1] += total

    def quantile(self, level: float, open_ages: Iterable[float]) -> float:
        """Kaplan-Meier. NaN with no durations at all; infinite where the open ones hide the answer."""
        censored = sorted(map(_bin, open_ages), reverse=True)
        ended = sum(count for count, _ in self._count_and_sum.values())
        if not ended and not censored:
            return math.nan
        survival = 1.0
        for index, (count, total) in sorted(self._count_and_sum.items()):
            while censored and censored[-1] < index:
                censored.pop()
            survival *= 1 - count / (ended + len(censored))
            ended -= count
            if survival <= 1 - level + 1e-12:
                return total / count
        return math.inf
