"""The order of things that happen at one instant.

First whatever was under way ends (SimPy's ordinary priority), then faults strike, then jobs are placed.
"""

from collections.abc import Callable

from simpy import Environment, Event
from simpy.events import NORMAL, EventPriority

FAULTS = EventPriority(NORMAL + 1)
PLACEMENT = EventPriority(NORMAL + 2)


class LateTimeout(Event):
    """A timeout that lets events of an earlier priority go first."""

    def __init__(self, env: Environment, delay_h: float, priority: EventPriority) -> None:
        super().__init__(env)
        self._ok, self._value = True, None
        env.schedule(self, priority, delay_h)


class Alarm:
    """One pending call. Setting it again, or cancelling it, voids the earlier one."""

    __slots__ = ("_call", "_env", "_timeout")

    def __init__(self, env: Environment) -> None:
        self._env = env
        self._timeout: Event | None = None
        self._call: Callable[[], None] | None = None

    def set(self, delay_h: float, call: Callable[[], None]) -> None:
        self._timeout, self._call = self._env.timeout(max(0.0, delay_h)), call
        self._timeout.callbacks.append(self._ring)

    def cancel(self) -> None:
        self._timeout = self._call = None

    def _ring(self, timeout: Event) -> None:
        call = self._call
        if timeout is self._timeout and call:
            self.cancel()
            call()
