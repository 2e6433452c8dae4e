"""Technicians: first come, first served, with work that outlasts a shift picked up by the next."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from simpy import Environment, Event

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.models.roster import Roster
from fleetsim.sim.clock import Alarm


@dataclass(slots=True, eq=False)
class _Task:
    remaining_h: float
    report: Callable[[bool], None]
    done: Event
    alarm: Alarm
    resumed_h: float = 0.0


class Crew:
    def __init__(self, env: Environment, roster: Roster | None) -> None:
        """With no roster there are as many technicians as are needed."""
        self._env, self._roster = env, roster
        # Both are oldest first, and all active tasks are older than all queued ones.
        self._active: dict[_Task, None] = {}
        self._queue: deque[_Task] = deque()
        self._shift_change, self._shift_change_h = Alarm(env), math.inf

    def work(self, duration_h: float, report: Callable[[bool], None]) -> Event:
        """An event for when the work is done. `report` hears whether a technician is on it."""
        if self._roster is None:
            report(True)
            return self._env.timeout(duration_h)
        task = _Task(duration_h, report, self._env.event(), Alarm(self._env))
        self._queue.append(task)
        self._assign()
        if task not in self._active:
            report(False)
        return task.done

    def _assign(self) -> None:
        assert self._roster is not None
        on_duty, change_h = self._roster.at(self._env.now)
        if len(self._active) > on_duty:
            self._send_home(on_duty)
        while self._queue and len(self._active) < on_duty:
            self._resume(self._queue.popleft())
        # An idle crew needs no events.
        if (self._active or self._queue) and change_h not in (self._shift_change_h, math.inf):
            self._shift_change_h = change_h
            self._shift_change.set(change_h - self._env.now, self._assign)

    def _send_home(self, staying: int) -> None:
        now_h = self._env.now
        for task in list(self._active):
            task.remaining_h -= now_h - task.resumed_h
            task.resumed_h = now_h
            if task.remaining_h <= SAME_INSTANT_H:  # It ends with the shift.
                self._close(task)
        while len(self._active) > staying:
            task, _ = self._active.popitem()
            task.alarm.cancel()
            self._queue.appendleft(task)
            task.report(False)

    def _resume(self, task: _Task) -> None:
        def finish() -> None:
            self._close(task)
            self._assign()

        self._active[task] = None
        task.resumed_h = self._env.now
        task.alarm.set(task.remaining_h, finish)
        task.report(True)

    def _close(self, task: _Task) -> None:
        del self._active[task]
        task.alarm.cancel()
        task.done.succeed()
