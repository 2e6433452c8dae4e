"""The cycle of running and writing, in closed form."""

import math
from dataclasses import dataclass

SAME_INSTANT_H = 1e-9
"""Times this close differ by rounding alone."""


@dataclass(frozen=True, slots=True)
class Cycle:
    """A job runs for `interval_h`, then writes for `write_h`. A position counts from the last save.

    An infinite interval means that the job never writes.
    """

    interval_h: float
    write_h: float

    def advance(self, position_h: float, elapsed_h: float) -> tuple[float, float, bool]:
        """The running time within `elapsed_h`, the new position, and whether a write was finished."""
        interval_h, end_h = self.interval_h, position_h + elapsed_h
        if end_h < interval_h - SAME_INSTANT_H:
            return elapsed_h, end_h, False
        period_h = interval_h + self.write_h
        writes = math.floor((end_h + SAME_INSTANT_H) / period_h)
        end_h -= writes * period_h
        if end_h < 0.0:
            end_h = 0.0
        ran_h = writes * interval_h + self.running_in_h(end_h) - self.running_in_h(position_h)
        return (ran_h if self.write_h and ran_h < elapsed_h else elapsed_h), end_h, writes > 0

    def running_in_h(self, position_h: float) -> float:
        """The running time since the last save."""
        return position_h if position_h < self.interval_h else self.interval_h

    def elapsed_for_h(self, position_h: float, running_h: float) -> float:
        """How long it takes to run for `running_h` more. No write follows the last step."""
        target_h = self.running_in_h(position_h) + running_h
        writes = max(0, math.ceil((target_h - SAME_INSTANT_H) / self.interval_h) - 1)
        return max(0.0, target_h + writes * self.write_h - position_h)

    def until_saved_h(self, position_h: float) -> float:
        """How long it takes to save now: nothing, a whole write, or the rest of one under way."""
        if position_h <= SAME_INSTANT_H:
            return 0.0
        return self.write_h - max(0.0, position_h - self.interval_h)


def best_interval_h(crashes_per_h: float, write_h: float) -> float:
    """The t that maximizes t / (exp(F (t + w)) - 1), the goodput under Poisson crashes at rate F.

    It is 0 when writes are free, and infinite when nothing crashes.
    """
    if write_h == 0:
        return 0.0
    if crashes_per_h == 0:
        return math.inf
    cost = crashes_per_h * write_h
    if cost < 1e-8:  # Lambert's W loses its digits here, where Young's formula is as good as exact.
        return math.sqrt(2 * write_h / crashes_per_h)
    from scipy.special import lambertw

    return (1 + float(lambertw(-math.exp(-1 - cost)).real)) / crashes_per_h
