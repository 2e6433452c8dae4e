"""Boxes of choices."""

import itertools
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

    @property
    def center(self) -> Choice:
        return tuple((low + high) // 2 for low, high in zip(self.low, self.high, strict=True))

    def holds(self, choice: Choice) -> bool:
        return all(low <= index <= high for low, index, high in zip(self.low, choice, self.high, strict=True))

    def step_in(self, corner: Choice, axes: Sequence[int]) -> Choice:
        for axis in axes:
            corner = moved(corner, axis, corner[axis] + (1 if corner[axis] == self.low[axis] else -1))
        return corner

    def halves(self, axis: int) -> tuple[Self, Self]:
        """They share their middle, if there is one, so that it is simulated once."""
        middle = self.center[axis]
        upper = max(middle, self.low[axis] + 1)
        return self._replace(high=moved(self.high, axis, middle)), self._replace(
            low=moved(self.low, axis, upper)
        )

    def edge(self, corner: Choice, axis: int) -> list[Choice]:
        """In order: its ends, its middle, and halfway from there to the corner."""
        middle = self.center[axis]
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
