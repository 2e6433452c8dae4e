"""Durations in narrow bins, so that a likelihood costs the same for a log of any length.

A bin also says how little a log knows: with stamps by the day, a duration of 0 is any that ended before
midnight.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from fleetsim.models.arrays import Floats

SHORTEST_H = 30 / 3600
"""Durations below this are not told apart."""
_RATIO = 1.02
_TICKS_H = (
    24.0,
    2.4,
    1.0,
    1 / 2,
    1 / 4,
    0.24,
    1 / 6,
    1 / 10,
    1 / 12,
    0.024,
    1 / 60,
    1 / 100,
    0.0024,
    1 / 3600,
)
_COARSE_H = 0.05
_LEAST_POLLS, _IN_STEP = 12, 0.9


@cache
def _nodes(is_coarse: bool) -> tuple[Floats, Floats]:
    """Places in a tick, from -1/2 to 1/2, and weights. They crowd its start to catch far shorter times."""
    count, power = (16, 3) if is_coarse else (4, 1)
    places, weights = np.polynomial.legendre.leggauss(count)
    roots = (places + 1) / 2
    return roots**power - 0.5, weights / 2 * power * roots ** (power - 1)


def tick_of(stamps_h: Floats) -> float:
    """The step of the clock behind these stamps, which nine in ten of them keep. 0 is finer than a second."""
    stamps_h = np.unique(stamps_h[np.isfinite(stamps_h)])
    gaps_h = np.diff(stamps_h)
    for tick_h in _TICKS_H if len(gaps_h) else ():
        if np.mean(np.abs(gaps_h - tick_h * np.rint(gaps_h / tick_h)) < 1e-6) >= 0.9:
            return tick_h
    return 0.0


def poll_of(stamps_h: Floats) -> float:
    """Like `tick_of`, for stamps that only lie near the steps, as a monitor's do. 0 is under a minute."""
    for tick_h in (each for each in _TICKS_H if each >= 1 / 60):
        turns = stamps_h / tick_h
        turns = turns[np.unique(np.rint(turns), return_index=True)[1]]
        if len(turns) >= _LEAST_POLLS and abs(np.exp(2j * np.pi * turns).mean()) > _IN_STEP:
            return tick_h
    return 0.0


@dataclass(frozen=True, eq=False)
class Bins:
    """Only those that hold a duration."""

    low_h: Floats
    high_h: Floats
    mean_h: Floats
    counts: Floats
    places: NDArray[np.int64]
    """The bin of each duration."""
    tick_h: float

    @property
    def _nodes(self) -> tuple[Floats, Floats]:
        return _nodes(self.tick_h > _COARSE_H)

    @cached_property
    def edges_h(self) -> Floats:
        """By low or high, bin, and where in its tick a duration began. `averaged` sums up the last."""
        edges_h = np.stack([self.low_h, self.high_h])[..., None]
        blurred_h = edges_h + self.tick_h * self._nodes[0] if self.tick_h > SHORTEST_H else edges_h
        return np.where(edges_h > 0, blurred_h, 0.0)

    def averaged(self, at_edges: Floats) -> Floats:
        return at_edges @ self._nodes[1] if at_edges.shape[-1] > 1 else at_edges[..., 0]


def binned(durations_h: Floats, tick_h: float = 0.0) -> Bins:
    steps = math.ceil(math.log(max(2.0, (durations_h.max(initial=0) + tick_h) / SHORTEST_H), _RATIO))
    edges_h = SHORTEST_H * _RATIO ** np.arange(steps + 2)
    if tick_h:
        edges_h = np.unique(np.floor(edges_h / tick_h) + 0.5) * tick_h
    edges_h = np.append(0.0, edges_h)
    numbers = np.searchsorted(edges_h, durations_h, side="right") - 1
    counts = np.bincount(numbers).astype(np.float64)
    used = np.flatnonzero(counts)
    mean_h = np.bincount(numbers, durations_h)[used] / counts[used]
    places = (np.cumsum(counts > 0) - 1)[numbers]
    return Bins(edges_h[used], edges_h[used + 1], mean_h, counts[used], places, tick_h)
