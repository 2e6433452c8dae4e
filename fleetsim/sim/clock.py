"""The order of things that happen at one instant.

First whatever was under way ends (SimPy's ordinary priority), then faults strike, then jobs are placed,
by each cluster and then between clusters. Last, power and storage are shared out among them.
"""

from collections.abc import Callable, Generator
from heapq import heappop, heappush
from typing import Any

from simpy import Environment, Event
from simpy.events import NORMAL, URGENT, EventPriority

from fleetsim.models.checkpoints import SAME_INSTANT_H

FAULTS = EventPriority(NORMAL + 1)
PLACEMENT = EventPriority(NORMAL + 2)
POOLING = EventPriority(NORMAL + 3)
LIMITS = EventPriority(NORMAL + 4)
_ROUNDER = 1.5 * 2**52  # Adding this and taking it away again leaves the nearest whole number.


class Clock(Environment):
    """Puts a time that misses a whole millisecond by rounding alone onto it.

    Otherwise a repair of 0.2 h from 0.1 h would end just after a fault at 0.3 h.
    """

    __slots__ = ("_now",)

    def __init__(self, initial_time: float = 0.0) -> None:
        super().__init__(initial_time)
        for name in ("event", "process", "timeout"):  # SimPy binds these ahead, but not for a subclass.
            setattr(self, name, getattr(self, name))

    def schedule(self, event: Event, priority: EventPriority = NORMAL, delay: float = 0) -> None:
        time_h = self._now
        if delay:
            time_h += delay
            whole_h = (time_h * 3_600_000.0 + _ROUNDER - _ROUNDER) / 3_600_000.0
            miss_h = abs(time_h - whole_h)
            if miss_h < SAME_INSTANT_H and miss_h < 1e-12 * (abs(self._now) + delay):
                time_h = max(self._now, whole_h)
        heappush(self._queue, (time_h, priority, next(self._eid), event))

    def run_until(self, time_h: float) -> None:
        """Stop ahead of that instant's events. It is `run`, less a call and a `try` for each event."""
        if time_h <= self._now:
            return
        stop, queue = LateTimeout(self, time_h - self._now, URGENT), self._queue
        while True:
            self._now, _, _, event = heappop(queue)
            if event is stop:
                return
            callbacks, event.callbacks = event.callbacks, None  # type: ignore[assignment]
            for callback in callbacks:
                callback(event)
            if not event._ok:
                raise event._value


Clock.now = Clock._now  # type: ignore[misc,assignment]  # The slot itself, in place of a property that reads it.


class LateTimeout(Event):
    """A timeout that lets events of an earlier priority go first. A delay below 0 counts as none."""

    def __init__(self, env: Environment, delay_h: float, priority: EventPriority) -> None:
        self.env, self.callbacks, self._ok, self._value = env, [], True, None
        env.schedule(self, priority, delay_h if delay_h > 0.0 else 0.0)


class Errand(Event):
    """A process that nothing waits for or interrupts, so that its end is no event."""

    def __init__(self, env: Environment, work: Generator[Event, Any, None]) -> None:
        self.env, self.callbacks, self._ok, self._value = env, [self._resume], True, None
        self._work = work
        env.schedule(self, URGENT)

    def _resume(self, event: Event) -> None:
        try:
            while (event := self._work.send(event._value)).callbacks is None:
                pass  # It has happened already.
        except StopIteration:
            return
        event.callbacks.append(self._resume)


class OnceAnInstant:
    """However often it is called for, the work is done once, when its priority comes."""

    def __init__(self, env: Environment, priority: EventPriority, work: Callable[[], None]) -> None:
        self._env, self._priority, self._work, self._is_due = env, priority, work, False

    def call(self, _: object = None) -> None:
        if not self._is_due:
            self._is_due = True
            LateTimeout(self._env, 0.0, self._priority).callbacks.append(self._do)

    def _do(self, _: Event) -> None:
        self._is_due = False
        self._work()


class Alarm:
    """One pending call. Setting it again, or cancelling it, voids the earlier one."""

    __slots__ = ("_call", "_env", "_timeout")

    def __init__(self, env: Environment) -> None:
        self._env = env
        self._timeout: Event | None = None
        self._call: Callable[[], None] | None = None

    def set(self, delay_h: float, call: Callable[[], None]) -> None:
        self._timeout, self._call = LateTimeout(self._env, delay_h, NORMAL), call
        self._timeout.callbacks.append(self._ring)

    @property
    def is_set(self) -> bool:
        return self._timeout is not None

    def cancel(self) -> None:
        self._timeout = self._call = None

    def _ring(self, timeout: Event) -> None:
        call = self._call
        if timeout is self._timeout and call:
            self._timeout = self._call = None
            call()
