"""A fleet's outages over one period, whether logged or drawn."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fleetsim.models.arrays import Floats

Places = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Outages:
    """By host and then by time, in hours from the start of the period. Those of one host do not overlap."""

    fleet_hosts: int
    span_h: float
    hosts: Places
    causes: Places
    start_h: Floats
    """Below 0 for one that was under way when the period began."""
    end_h: Floats
    """Infinite for one that outlasts the period."""

    def between(self, from_h: float, to_h: float) -> "Outages":
        """As a log of that period alone would show them."""
        kept = (self.start_h < to_h) & (self.end_h >= from_h)
        end_h = self.end_h[kept]
        return replace(
            self,
            span_h=to_h - from_h,
            hosts=self.hosts[kept],
            causes=self.causes[kept],
            start_h=self.start_h[kept] - from_h,
            end_h=np.where(end_h <= to_h, end_h - from_h, np.inf),
        )

    @cached_property
    def begun(self) -> NDArray[np.bool_]:
        """Which began within the period."""
        return self.start_h >= 0

    @cached_property
    def ended(self) -> NDArray[np.bool_]:
        return np.isfinite(self.end_h)

    @cached_property
    def next_start_h(self) -> Floats:
        """Of the same host. Infinite if it did not fail again."""
        same_host = np.diff(self.hosts, append=-1) == 0
        return np.where(same_host, np.roll(self.start_h, -1), np.inf)

    @property
    def day_edges_h(self) -> Floats:
        """The last day may be short."""
        return np.append(24.0 * np.arange(math.ceil(self.span_h / 24 - 1e-9)), self.span_h)

    @cached_property
    def hosts_down(self) -> tuple[Floats, Places]:
        """Times from 0 to the end of the period, and the count between each two."""
        times_h = np.clip(np.concatenate([self.start_h, self.end_h]), 0, self.span_h)
        order = np.argsort(times_h, kind="stable")
        counts = np.cumsum(np.where(order < len(self.hosts), 1, -1))
        return np.concatenate([[0.0], times_h[order], [self.span_h]]), np.append(0, counts)

    def down_host_h(self, edges_h: Floats) -> Floats:
        """Between each two of the edges."""
        times_h, counts = self.hosts_down
        so_far_h = np.append(0.0, np.cumsum(counts * np.diff(times_h)))
        return np.asarray(np.diff(np.interp(edges_h, times_h, so_far_h)))


def followed(successors: Places) -> Places:
    """The places met on the way from 0 to beyond the last. Each successor lies after its own place."""
    ahead, place, met = successors.data, 0, bytearray(len(successors))  # Lists would take far more memory.
    while place < len(ahead):
        met[place] = True
        place = ahead[place]
    return np.flatnonzero(np.frombuffer(met, np.bool_))
