"""Poisson faults drawn ahead, so that a healthy host costs no event.

The space of (host, rate, time) is cut into fixed cells, each with a generator of its own. A scenario
keeps the points that lie under its fleet size and its rate. So more hosts, a higher rate or a longer
run only add faults to those that were there.
"""

import math
from collections.abc import Iterator

import numpy as np

from fleetsim.sim.streams import Streams

Arrival = tuple[float, int, int, str]
"""time_h, host, key, fault mode."""

# Changing any of these changes every seeded result.
_FIRST_HOSTS = 64
_FIRST_RATE_PER_HOST_H = 1 / 24_000
_GROWTH = 4
_POINTS_A_CELL = 512


def arrivals(
    streams: Streams, mode: str, rate_per_host_h: float, hosts: int, start_h: float, end_h: float
) -> Iterator[Iterator[Arrival]]:
    """Sequences, each in time order, that together are the mode's faults from `start_h` to `end_h`."""

    def column(name: tuple[int, int], host_span: range, low: float, high: float) -> Iterator[Arrival]:
        width_h = _POINTS_A_CELL / (len(host_span) * (high - low))
        for block in range(math.floor(start_h / width_h), math.ceil(end_h / width_h)):
            generator = streams.generator("faults", mode, *name, block)
            when, where, level = generator.random((3, generator.poisson(_POINTS_A_CELL)))
            keys = generator.bit_generator.random_raw(len(when))
            times_h = (block + np.sort(when)) * width_h
            struck = host_span.start + (where * len(host_span)).astype(np.int64)
            kept = (low + level * (high - low) < rate_per_host_h) & (struck < hosts)
            kept &= (times_h >= start_h) & (times_h < end_h)
            for point in zip(times_h[kept].tolist(), struck[kept].tolist(), keys[kept].tolist(), strict=True):
                yield (*point, mode)

    for i, (first, stop) in enumerate(_bands(_FIRST_HOSTS, hosts)):
        for j, (low, high) in enumerate(_bands(_FIRST_RATE_PER_HOST_H, rate_per_host_h)):
            yield column((i, j), range(int(first), int(stop)), low, high)


def _bands(first: float, limit: float) -> Iterator[tuple[float, float]]:
    low, high = 0.0, first
    while low < limit:
        yield low, high
        low, high = high, high * _GROWTH
