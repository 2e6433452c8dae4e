"""How long a fleet takes to get over its incidents, from its count of hosts down."""

import math
from collections.abc import Iterable

from fleetsim.scenario.changes import Incident

_STILL_DOWN = 0.1


class Recovery:
    """It is over when nine tenths of the rise are gone, and stay gone until `end_h`."""

    def __init__(self, start_h: float, end_h: float) -> None:
        self._start_h, self._end_h = start_h, end_h
        self._before = self._peak = 0
        self.took_h = 0.0
        """Infinite until it is over."""

    def note(self, time_h: float, hosts_down: int) -> None:
        if time_h < self._start_h:
            self._before = self._peak = hosts_down
        elif self.took_h < math.inf and time_h > self._end_h:
            return
        elif hosts_down > self._before + _STILL_DOWN * (self._peak - self._before):
            self._peak, self.took_h = max(self._peak, hosts_down), math.inf
        elif self.took_h == math.inf:
            self.took_h = time_h - self._start_h


def recovery_from(incidents: Iterable[Incident]) -> Recovery | None:
    """From those that strike hosts, or else from those that only set factors."""
    all_of_them = list(incidents)
    counted = [incident for incident in all_of_them if incident.fault] or all_of_them
    return Recovery(min(i.at_h for i in counted), max(i.at_h + i.for_h for i in counted)) if counted else None
