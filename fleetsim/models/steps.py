"""A factor that changes in steps over time."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetsim.scenario.changes import Window, windows_of
from fleetsim.scenario.schema import Scenario


class Steps(NamedTuple):
    """The first factor holds until the first edge, and each other from its edge on."""

    edges_h: tuple[float, ...] = ()
    factors: tuple[float, ...] = (1.0,)

    @classmethod
    def of(cls, windows: Iterable[Window]) -> "Steps":
        waiting = sorted(windows, reverse=True)
        edges_h, factors = sorted({time_h for window in waiting for time_h in window[:2]}), [1.0]
        in_force: list[Window] = []
        for edge_h in edges_h:
            while waiting and waiting[-1].start_h <= edge_h:
                in_force.append(waiting.pop())
            in_force = [window for window in in_force if window.end_h > edge_h]
            factors.append(math.prod((window.factor for window in in_force), start=1.0))
        return cls(tuple(edges_h), tuple(factors))

    @classmethod
    def of_incidents(cls, scenario: Scenario, field: str, name: str) -> "Steps":
        return cls.of(windows_of(scenario.incidents.values(), field, name))

    def times(self, other: "Steps") -> "Steps":
        edges_h = sorted({*self.edges_h, *other.edges_h})
        return Steps(tuple(edges_h), tuple(self.at(t) * other.at(t) for t in (-math.inf, *edges_h)))

    def at(self, time_h: float) -> float:
        return self.factors[bisect_right(self.edges_h, time_h)]

    def at_each(self, times_h: NDArray[np.float64]) -> NDArray[np.float64]:
        """The times must be in order."""
        if not (self.edges_h and len(times_h)):
            return np.full(len(times_h), self.factors[0])
        first, last = (bisect_right(self.edges_h, time_h) for time_h in (times_h[0], times_h[-1]))
        passed = np.searchsorted(self.edges_h[first:last], times_h, side="right")
        return np.array(self.factors[first : last + 1])[passed]

    def spans(self, start_h: float, end_h: float) -> Iterator[Window]:
        bounds_h = zip((-math.inf, *self.edges_h), (*self.edges_h, math.inf), self.factors, strict=True)
        spans = (Window(max(start_h, low), min(end_h, high), factor) for low, high, factor in bounds_h)
        return (span for span in spans if span.start_h < span.end_h)
