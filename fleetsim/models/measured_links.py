"""The links behind times that were measured with no delays. Consecutive workers share one."""

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.offsets import best_offsets, ends_by_link

ROUNDING = 1e-12
"""Step times that differ by less than this share are equal."""


def by_link(values: Floats, per_link: int, filler: float) -> Floats:
    """A row a link. `filler` stands for the workers that a short last link lacks."""
    return np.append(values, np.full(-len(values) % per_link, filler)).reshape(-1, per_link)


class MeasuredLinks:
    def __init__(self, times_us: Floats, copy_us: float, per_link: int) -> None:
        self._copy_us, self._per_link = copy_us, per_link
        workers = len(times_us)
        self.sharers = np.minimum(per_link, workers - np.arange(workers) // per_link * per_link)
        # Equal copies that start together all end when the link has carried the lot.
        self._computes_us = times_us - self.sharers * copy_us
        self.too_quick = np.flatnonzero(self._computes_us < -ROUNDING * times_us)
        """The workers whose measured time is less than their copy alone would have taken."""

    def finishes_us(self, delays_us: Floats) -> Floats:
        copies_us = by_link(np.full(len(delays_us), self._copy_us), self._per_link, 0)
        ends_us = ends_by_link(by_link(delays_us, self._per_link, 0), copies_us)
        finishes_us: Floats = self._computes_us + ends_us.ravel()[: len(delays_us)]
        return finishes_us

    def least_step_us(self) -> float:
        computes_us, turns_us = self._ordered()
        return float((turns_us + self._copy_us + computes_us).max())

    def best_delays_us(self) -> Floats:
        """The exact ordering, less every delay that the step can do without."""
        computes_us, delays_us = self._ordered()
        # If the first k of a link start together, all k copies end when the k-th would have.
        together_us = delays_us + self._copy_us + computes_us.max(axis=1, keepdims=True)
        delays_us[together_us <= self.least_step_us() * (1 + ROUNDING)] = 0
        return delays_us.ravel()[: len(self._computes_us)]

    def _ordered(self) -> tuple[Floats, Floats]:
        """By link, the computes and when each copy starts if they take turns."""
        computes_us = by_link(self._computes_us, self._per_link, -np.inf)
        # Turns are counted and then scaled, since a running sum of copy times gathers rounding.
        return computes_us, best_offsets(computes_us, np.ones_like(computes_us)) * self._copy_us
