"""The distribution of all the steps that a job ran, in bounded memory."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.step_time import StepCondition, step_cdf, step_range_s

_BIN_WIDTH = 5e-4  # In the logarithm of time: quantiles are right to 0.05%.
_MOST_CONDITIONS_HELD = 256


class StepMixture:
    """Steps are counted by condition, and now and then spread over a histogram."""

    def __init__(self) -> None:
        self._steps_by_condition: dict[StepCondition, float] = {}
        self._first_bin = 0
        # Row 0 has the steps in each bin. Row 1 has their seconds, which keeps a lone value exact.
        self._bins: Floats = np.zeros((2, 0))

    def add(self, condition: StepCondition, steps: float) -> None:
        counts = self._steps_by_condition
        counts[condition] = counts.get(condition, 0.0) + steps
        if len(counts) > _MOST_CONDITIONS_HELD:
            self._spread()

    def merge(self, other: "StepMixture") -> None:
        other._spread()
        if other._bins.size:
            self._window(other._first_bin, other._first_bin + other._bins.shape[1] - 1)[:] += other._bins

    def quantiles_s(self, levels: Sequence[float]) -> list[float]:
        """NaN if no step ran."""
        self._spread()
        steps, seconds = self._bins
        if not steps.any():
            return [math.nan] * len(levels)
        running = np.cumsum(steps)
        bins = np.searchsorted(running, np.array(levels) * running[-1] * (1 - 1e-12))
        return [float(seconds[i] / steps[i]) for i in bins]

    def _spread(self) -> None:
        for condition, steps in self._steps_by_condition.items():
            first, shares, sums_s = _histogram_of(condition)
            window = self._window(first, first + len(shares) - 1)
            window[0] += steps * shares
            window[1] += steps * shares * sums_s / 2
        self._steps_by_condition.clear()

    def _window(self, first: int, last: int) -> Floats:
        """A view of these bins, after growing the histogram to hold them."""
        if not self._bins.size:
            self._first_bin = first
        below = max(0, self._first_bin - first)
        above = max(0, last + 1 - self._first_bin - self._bins.shape[1])
        if below or above:
            self._bins = np.hstack([np.zeros((2, below)), self._bins, np.zeros((2, above))])
            self._first_bin -= below
        return self._bins[:, first - self._first_bin : last + 1 - self._first_bin]


@lru_cache(maxsize=128)  # Replicates meet the same few conditions.
def _histogram_of(condition: StepCondition) -> tuple[int, Floats, Floats]:
    """Its first bin, the share of steps in each, and the sum of each one's two edges in seconds."""
    low_s, high_s = step_range_s(condition)
    first, last = (math.floor(math.log(bound) / _BIN_WIDTH) for bound in (low_s, high_s))
    if first == last:
        return first, np.ones(1), np.array([low_s + high_s])
    edges_s = np.exp(np.arange(first, last + 2) * _BIN_WIDTH)
    shares = np.diff(step_cdf(condition, edges_s[1:-1]), prepend=0.0, append=1.0)
    return first, shares, edges_s[:-1] + edges_s[1:]
