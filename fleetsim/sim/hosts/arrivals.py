"""Poisson arrivals drawn ahead, so that a healthy host costs no event.

The space of (host, rate, time) is cut into fixed cells, each with a generator of its own. A scenario
keeps the points that lie under its fleet size and its rate. So more hosts, a higher rate or a longer
run only add arrivals to those that were there.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetsim.models.arrays import Floats
from fleetsim.models.steps import Steps
from fleetsim.scenario.changes import Window
from fleetsim.sim.streams import Streams

Arrival = tuple[float, int, int, float]
"""time_h, host, key, and the factor that the host's own must exceed for it to count."""

# Changing any of these changes every seeded result.
FIRST_HOSTS = 64
_FIRST_RATE_PER_HOST_H = 1 / 24_000
_GROWTH = 4
_POINTS_A_CELL = 512


class Swing(NamedTuple):
    """The factors on a rate."""

    fleet_wide: Steps
    calendar: Sequence[tuple[float, tuple[float, ...]]] = ()
    worst_host: Steps = Steps()
    """A bound on any one host's own factor."""

    def at_each(self, times_h: Floats) -> Floats:
        factors = self.fleet_wide.at_each(times_h)
        for step_h, cycle in self.calendar:
            factors = factors * np.take(cycle, (times_h // step_h).astype(np.int64) % len(cycle))
        return factors


def arrivals(
    streams: Streams,
    name: tuple[str, ...],
    rate_per_host_h: float,
    swing: Swing,
    hosts: int,
    start_h: float,
    end_h: float,
) -> Iterator[Arrival]:
    """In time order."""
    peak = rate_per_host_h * math.prod(max(cycle) for _, cycle in swing.calendar)
    spans = list(swing.fleet_wide.times(swing.worst_host).spans(start_h, end_h))

    def column(cell: tuple[int, int], host_span: range, low: float, high: float) -> Iterator[Arrival]:
        width_h = _POINTS_A_CELL / (len(host_span) * (high - low))
        for block in _blocks([span for span in spans if peak * span.factor > low], width_h):
            draw = _kept_points_of_cell if block in (-1, 0) else _points_of_cell
            when, where, level, keys = draw(streams, *name, *cell, block)
            times_h = (block + when) * width_h
            run = slice(*times_h.searchsorted((start_h, end_h)).tolist())
            if run.start == run.stop:
                continue
            times_h = times_h[run]
            struck = host_span.start + (where[run] * len(host_span)).astype(np.int64)
            levels, rates = low + level[run] * (high - low), rate_per_host_h * swing.at_each(times_h)
            kept = (levels < rates * swing.worst_host.at_each(times_h)) & (struck < hosts)
            points = (times_h[kept], struck[kept], keys[run][kept], levels[kept] / rates[kept])
            yield from zip(*(each.tolist() for each in points), strict=True)

    top = peak * max((span.factor for span in spans), default=0.0)
    return heapq.merge(
        *(
            column((i, j), range(int(first), int(stop)), low, high)
            for i, (first, stop) in enumerate(_bands(FIRST_HOSTS, hosts))
            for j, (low, high) in enumerate(_bands(_FIRST_RATE_PER_HOST_H, top))
        )
    )


def _points_of_cell(streams: Streams, *name: str | int) -> tuple[Floats, Floats, Floats, NDArray[np.uint64]]:
    """In time order: each point's time, host and rate as shares of the cell, and its key."""
    generator = streams.generator(*name)
    when, where, level = generator.random((3, generator.poisson(_POINTS_A_CELL)))
    when.sort()
    return when, where, level, generator.bit_generator.random_raw(len(when))


_kept_points_of_cell = lru_cache(maxsize=1024)(_points_of_cell)  # 16 MB
"""For the cells at time 0: a short run uses little of each, and runs that are compared share them."""


def _bands(first: float, limit: float) -> Iterator[tuple[float, float]]:
    low, high = 0.0, first
    while low < limit:
        yield low, high
        low, high = high, high * _GROWTH


def _blocks(spans: list[Window], width_h: float) -> Iterator[int]:
    """Each block of time that one of the spans touches, once."""
    done = None
    for span in spans:
        first, stop = math.floor(span.start_h / width_h), math.ceil(span.end_h / width_h)
        yield from range(first if done is None else max(first, done), stop)
        done = stop
