"""Workers that share one input link. Each waits for its offset, copies its input, and then computes.

Times are in any one unit. A worker's `copy` is the time that it would take with the link to itself.
"""

import math
from collections.abc import Sequence
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from fleetsim.models.arrays import Floats


def copy_ends(offsets: Sequence[float], copies: Sequence[float]) -> list[float]:
    """When each copy ends, if those under way share the link equally."""
    ends = [0.0] * len(copies)
    # `served` is the link time that a copy would have had by now, had it always been under way.
    now = served = 0.0
    under_way: list[tuple[float, int]] = []
    for start, starter in (*sorted(zip(offsets, range(len(copies)), strict=True)), (math.inf, -1)):
        while under_way and (end := now + (under_way[0][0] - served) * len(under_way)) <= start:
            served, worker = heappop(under_way)
            now = ends[worker] = end
        if starter >= 0:
            served += (start - now) / len(under_way) if under_way else 0.0
            now = start
            heappush(under_way, (served + copies[starter], starter))
    return ends


def ends_by_link(offsets: Floats, copies: Floats) -> Floats:
    """`copy_ends` for arrays with a row a link."""
    if offsets.any() and copies.shape[1] > 1:
        return np.array(list(map(copy_ends, offsets.tolist(), copies.tolist())))
    # Of copies that start together, each ends once all shorter ones are done and the rest have had as long.
    order = _along_rows(copies.argsort(kind="stable"))
    rising, ends = copies[order], np.empty_like(copies)
    ends[order] = rising.cumsum(axis=1) + rising * np.arange(copies.shape[1])[::-1]
    return offsets + ends


def best_offsets(computes: Floats, copies: Floats) -> Floats:
    """For arrays with a row a link: one copy at a time, the longest compute first (Jackson's rule).

    No schedule ends sooner. Of the j workers that compute longest, one cannot have its input before the
    sum of their copies, and it then needs at least the j-th longest compute.
    """
    order = _along_rows((-computes).argsort(kind="stable"))
    starts, offsets = np.zeros_like(copies), np.empty_like(copies)
    np.cumsum(copies[order][..., :-1], axis=-1, out=starts[..., 1:])
    offsets[order] = starts
    return offsets


def _along_rows(places: NDArray[np.intp]) -> tuple[NDArray[np.intp], ...]:
    """The index that `np.take_along_axis` would build, for use more than once."""
    return (*np.indices(places.shape, sparse=True)[:-1], places)
