"""Boxes of choices, and how high a figure could be inside one."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from fleetsim.studies.plan.axes import Axis
from fleetsim.studies.plan.grid import Choice


class Box(NamedTuple):
    """Both ends are inside."""

    low: Choice
    high: Choice

    @property
    def corners(self) -> list[Choice]:
        return list(itertools.product(*(sorted({*ends}) for ends in zip(self.low, self.high, strict=True))))

    @property
    def open_axes(self) -> list[int]:
        return [axis for axis, (low, high) in enumerate(zip(self.low, self.high, strict=True)) if low < high]

    def halves(self, axis: int) -> tuple[Self, Self]:
        """They share their middle, if there is one, so that it is simulated once."""
        middle = (self.low[axis] + self.high[axis]) // 2
        upper = max(middle, self.low[axis] + 1)
        return self._replace(high=moved(self.high, axis, middle)), self._replace(
            low=moved(self.low, axis, upper)
        )

    def edge(self, corner: Choice, axis: int) -> list[Choice]:
        """In order: its ends, its middle, and halfway from there to the corner."""
        middle = (self.low[axis] + self.high[axis]) // 2
        indexes = {self.low[axis], self.high[axis], middle, (middle + corner[axis]) // 2}
        return [moved(corner, axis, index) for index in sorted(indexes)]


def whole_grid(axes: Sequence[Axis]) -> Iterator[Box]:
    """A box for each combination of the listed values."""
    ranges = [
        [(0, len(axis.values) - 1)] if axis.is_span else [(n, n) for n in range(len(axis.values))]
        for axis in axes
    ]
    return (Box(*zip(*ends, strict=True)) for ends in itertools.product(*ranges))


def moved(choice: Choice, axis: int, index: int) -> Choice:
    return (*choice[:axis], index, *choice[axis + 1 :])


def ceiling(axis: Axis, indexes: Sequence[int], heights: Sequence[float]) -> float:
    """The most that a curve through these points can reach between them, if it is monotone or concave.

    A concave curve stays under the line through any two of its points, except between those two.
    """
    xs = [axis.position(index) for index in indexes]

    def extended(far: int, near: int, to: int) -> float:
        if not 0 <= far < len(xs) or -math.inf in (heights[far], heights[near]):
            return math.inf
        return heights[near] + (heights[near] - heights[far]) * (xs[to] - xs[near]) / (xs[near] - xs[far])

    gaps = [
        n
        for n in range(len(xs) - 1)
        if indexes[n + 1] - indexes[n] > 1 and max(heights[n : n + 2]) > -math.inf
    ]
    return max([*heights, *(min(extended(n - 1, n, n + 1), extended(n + 2, n + 1, n)) for n in gaps)])
