"""How many technicians are on duty at each time of the week."""

import math
from bisect import bisect_right
from collections.abc import Iterable

import numpy as np

from fleetsim.scenario.repair import WEEKDAYS, Shift

WEEK_H = 168
_WEEK_MIN = WEEK_H * 60
ROUNDING_H = 1e-8  # A clock that is this short of a shift change has reached it.


class Roster:
    """Time 0 is a Monday at 00:00."""

    def __init__(self, shifts: Iterable[Shift]) -> None:
        by_minute = np.zeros(_WEEK_MIN, dtype=np.int64)
        for shift in shifts:
            for day in set(shift.days):
                minutes = WEEKDAYS.index(day) * 1440 + shift.start_min + np.arange(shift.length_min)
                by_minute[minutes % _WEEK_MIN] += shift.technicians
        changes = np.flatnonzero(by_minute != np.roll(by_minute, 1))
        self._changes_h: list[float] = (changes / 60).tolist()
        self._after_change: list[int] = by_minute[changes].tolist() or [int(by_minute[0])]
        self.hours_a_week = float(by_minute.sum() / 60)

    def at(self, time_h: float) -> tuple[int, float]:
        """The technicians on duty, and the time at which that next changes."""
        if not self._changes_h:
            return self._after_change[0], math.inf
        week, hour = divmod(time_h + ROUNDING_H, WEEK_H)
        passed = bisect_right(self._changes_h, hour)
        next_week, upcoming = divmod(passed, len(self._changes_h))
        return self._after_change[passed - 1], (week + next_week) * WEEK_H + self._changes_h[upcoming]

    def mean_elapsed_h(self, work_h: float) -> float:
        """Roughly how long work takes that comes at a random time, if anybody is ever on duty."""
        ends_h = [*self._changes_h[1:], *(first_h + WEEK_H for first_h in self._changes_h[:1])]
        spells = zip(self._changes_h, ends_h, self._after_change, strict=False)
        gaps_h = [end_h - start_h for start_h, end_h, on_duty in spells if not on_duty]
        return sum(gap_h**2 for gap_h in gaps_h) / (2 * WEEK_H) + work_h * WEEK_H / (WEEK_H - sum(gaps_h))
