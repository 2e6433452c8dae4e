"""The hours that a level adds up to in each hour of the week, at a fixed cost for each change."""

import numpy as np

from fleetsim.models.roster import WEEK_H


class WeeklyHours:
    """Time before 0 is left out."""

    def __init__(self) -> None:
        self._level = 0
        self._weeks = 0.0
        self._changes = [0] * WEEK_H
        self._fractions = [0.0] * WEEK_H

    def set(self, time_h: float, level: int) -> None:
        # A rise forgoes the weeks, the hours of this week and the part of this hour that lie before it.
        rise, self._level = level - self._level, level
        weeks, hour = divmod(max(0.0, time_h), WEEK_H)
        self._weeks -= rise * weeks
        self._changes[int(hour)] -= rise
        self._fractions[int(hour)] -= rise * (hour % 1)

    def close(self, time_h: float) -> list[float]:
        self.set(time_h, 0)
        if not (self._weeks or any(self._changes) or any(self._fractions)):
            return [0.0] * WEEK_H
        later = np.cumsum(self._changes[::-1])[::-1] - self._changes
        hours: list[float] = (self._weeks + later + self._fractions).round(9).clip(min=0).tolist()
        return hours
