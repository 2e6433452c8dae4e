"""How far a figure could rise inside a box, above its best corner."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fleetsim.results.differences import ROUNDING
from fleetsim.studies.plan.boxes import Box
from fleetsim.studies.plan.grid import Choice
from fleetsim.studies.plan.trials import Trials

Height = Callable[[Choice, int], float]
"""Of a choice, over its first so many replicates. More is better."""


class Headroom(NamedTuple):
    rise: float
    axis: int
    """The one that has most of it."""


def headroom(trials: Trials, box: Box, best: Choice, height: Height) -> Headroom:
    def heights(choices: Sequence[Choice]) -> list[float]:
        """Above the best corner's. On the same luck, a few replicates show the shape."""
        trials.grow(choices)
        count = trials.count(*choices)
        own, others = height(best, count), [height(choice, count) for choice in choices]
        if own == -math.inf:
            return [0.0 if each == own else math.inf for each in others]
        return [0.0 if math.isclose(each, own, rel_tol=ROUNDING) else each - own for each in others]

    rises = {}
    for axis in box.open_axes:
        edge = box.edge(best, axis)
        with_step = sorted({*edge, box.step_in(best, [axis])})
        along = trials.grid.axes[axis]
        coarse, fine = (
            _Curve(
                [each[axis] for each in line], [along.position(each[axis]) for each in line], heights(line)
            )
            for line in (edge, with_step)
        )
        rises[axis] = max(coarse.concave_top(), fine.peak_top())
    total = sum(rises.values())
    if len(box.open_axes) > 1:  # Two keys may help only together.
        _, at_step, at_center = heights([best, box.step_in(best, box.open_axes), box.center])
        widest = max(box.open_axes, key=lambda axis: box.high[axis] - box.low[axis])
        if (together := max(at_step * (box.high[widest] - box.low[widest]) / 2, 2 * at_center)) > total:
            return Headroom(together, widest)
    return Headroom(total, max(rises, key=rises.__getitem__))


class _Curve(NamedTuple):
    """A few points along one key. Where it is concave, it stays under the line through any two of them,
    except between those two."""

    indexes: list[int]
    xs: list[float]
    ys: list[float]

    def concave_top(self) -> float:
        return max([*self.ys, *(min(self._lines_over(gap)) for gap in self._gaps())])

    def peak_top(self) -> float:
        """A lone peak lies beside the highest point. One of its flanks may flatten out, and bound nothing."""
        top = max(self.ys)
        beside = [gap for gap in self._gaps() if top in self.ys[gap : gap + 2] and self.ys.count(top) == 1]
        return max([top, *(y for gap in beside for y in self._lines_over(gap) if y < math.inf)])

    def _gaps(self) -> list[int]:
        """The points after which some were skipped, unless the figure is undefined on both sides."""
        skips = (n for n in range(len(self.xs) - 1) if self.indexes[n + 1] - self.indexes[n] > 1)
        return [n for n in skips if max(self.ys[n : n + 2]) > -math.inf]

    def _lines_over(self, gap: int) -> tuple[float, float]:
        """Where the lines from either side reach its far end."""
        return self._extended(gap - 1, gap, gap + 1), self._extended(gap + 2, gap + 1, gap)

    def _extended(self, far: int, near: int, to: int) -> float:
        xs, ys = self.xs, self.ys
        if not 0 <= far < len(xs) or not math.isfinite(ys[far] + ys[near]):
            return math.inf
        return ys[near] + (ys[near] - ys[far]) * (xs[to] - xs[near]) / (xs[near] - xs[far])
