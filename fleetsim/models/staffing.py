"""How many technicians are on duty: the week's roster, and the holidays'."""

import math
from bisect import bisect_right
from functools import lru_cache

from fleetsim.models.roster import ROUNDING_H, Roster
from fleetsim.models.weekly import WeeklyHours
from fleetsim.scenario.repair import YEAR_DAYS, Repair, Shift

_UNLIMITED = Shift(technicians=10**9)
_roster = lru_cache(maxsize=16)(Roster)  # Every replicate needs the same ones.


class Staffing:
    def __init__(self, repair: Repair) -> None:
        shifts = repair.shifts.values()
        self._working_day = _roster(tuple(shifts) or (_UNLIMITED,))
        self._holiday = _roster(tuple(shift for shift in shifts if shift.works_holidays))
        self._holidays = set(repair.holidays)
        midnights = {day + end for day in self._holidays for end in (0, 1)}
        self._midnights = sorted(midnights | {day + YEAR_DAYS for day in midnights})

    def at(self, time_h: float) -> tuple[int, float]:
        """The technicians on duty, and the time at which that may next change."""
        if not self._holidays:
            return self._working_day.at(time_h)
        year, day = divmod(math.floor((time_h + ROUNDING_H) / 24), YEAR_DAYS)
        on_duty, change_h = (self._holiday if day in self._holidays else self._working_day).at(time_h)
        midnight = self._midnights[bisect_right(self._midnights, day)]
        return on_duty, min(change_h, 24.0 * (year * YEAR_DAYS + midnight))

    def hours_on_duty(self, end_h: float) -> list[float]:
        """From time 0, by hour of the week."""
        hours, time_h = WeeklyHours(), 0.0
        while time_h < end_h:
            on_duty, change_h = self.at(time_h)
            hours.set(time_h, on_duty)
            time_h = change_h
        return hours.close(end_h)
