"""Units of time, and the order of things within one instant."""

import simpy

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# SimPy's own events have priority 0 or 1, so what was under way ends before either of these.
FAULTS_STRIKE = 2
HOSTS_ARE_HANDED_OUT = 3


class Turn(simpy.Event):
    """Happens in this instant, after every event of a lower priority number."""

    def __init__(self, env, priority):
        super().__init__(env)
        self._ok, self._value = True, None
        env.schedule(self, priority)
