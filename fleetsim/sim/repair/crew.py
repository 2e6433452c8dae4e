"""Technicians: by priority and then by age, with work that outlasts a shift picked up by the next."""

import heapq
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from simpy import Environment, Event

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.models.staffing import Staffing
from fleetsim.sim.clock import Alarm
from fleetsim.sim.repair_books import RepairBooks


@dataclass(slots=True, order=True)
class _Task:
    turn: tuple[float, int]
    rack: int = field(compare=False)
    travel_h: float = field(compare=False)
    work_h: float = field(compare=False)
    """Like `travel_h`, what is left."""
    report: Callable[[bool], None] = field(compare=False)
    done: Event = field(compare=False)
    alarm: Alarm = field(compare=False)
    since_h: float = field(default=0.0, compare=False)
    on_site: bool = field(default=False, compare=False)


class Crew:
    def __init__(self, env: Environment, staffing: Staffing, books: RepairBooks) -> None:
        self._env, self._staffing, self._busy = env, staffing, books.technicians_busy
        self._active: dict[tuple[float, int], _Task] = {}
        self._queue: list[_Task] = []
        self._numbers = count()
        self._shift_change, self._shift_change_h = Alarm(env), math.inf
        self._at_work: Counter[int] = Counter()  # By rack.
        self._on_site = 0
        self._left_h: dict[int, float] = {}
        self._waits = [
            books.gauge("waits", cause) for cause in ("technicians_busy", "nobody_on_duty", "travel")
        ]
        self._on_duty = 0

    def work(
        self, work_h: float, travel_h: float, rack: int, priority: float, report: Callable[[bool], None]
    ) -> Event:
        """An event for when the work is done. `report` hears whether a technician is at the host."""
        turn = (-priority, next(self._numbers))
        task = _Task(turn, rack, travel_h, work_h, report, self._env.event(), Alarm(self._env))
        heapq.heappush(self._queue, task)
        self._assign()
        if not task.on_site:
            report(False)
        return task.done

    def _assign(self) -> None:
        self._on_duty, change_h = self._staffing.at(self._env.now)
        if len(self._active) > self._on_duty:
            self._send_home()
        while self._queue and len(self._active) < self._on_duty:
            self._set_out(heapq.heappop(self._queue))
        # An idle crew needs no events.
        if (self._active or self._queue) and change_h not in (self._shift_change_h, math.inf):
            self._shift_change_h = change_h
            self._shift_change.set(change_h - self._env.now, self._assign)
        self._book()

    def _send_home(self) -> None:
        now_h = self._env.now
        for task in list(self._active.values()):
            if (
                task.on_site and task.work_h - (now_h - task.since_h) <= SAME_INSTANT_H
            ):  # It ends with the shift.
                self._close(task)
        for turn in sorted(self._active)[self._on_duty :]:
            task = self._active[turn]
            if task.on_site:
                task.work_h -= now_h - task.since_h
            else:
                task.travel_h -= now_h - task.since_h
            self._stop(task)
            heapq.heappush(self._queue, task)
            task.report(False)

    def _set_out(self, task: _Task) -> None:
        now_h = task.since_h = self._env.now
        self._active[task.turn] = task
        if (
            task.travel_h <= SAME_INSTANT_H
            or self._at_work[task.rack]
            or self._left_h.get(task.rack) == now_h
        ):
            self._arrive(task)
        else:
            task.alarm.set(task.travel_h, partial(self._arrive, task))

    def _arrive(self, task: _Task) -> None:
        def finish() -> None:
            self._close(task)
            self._assign()

        task.on_site, task.travel_h, task.since_h = True, 0.0, self._env.now
        self._at_work[task.rack] += 1
        self._on_site += 1
        task.alarm.set(task.work_h, finish)
        task.report(True)
        self._book()

    def _stop(self, task: _Task) -> None:
        del self._active[task.turn]
        task.alarm.cancel()
        if task.on_site:
            task.on_site = False
            self._at_work[task.rack] -= 1
            self._on_site -= 1

    def _close(self, task: _Task) -> None:
        self._stop(task)
        self._left_h[task.rack] = self._env.now
        task.done.succeed()

    def _book(self) -> None:
        queued, (all_busy, off_duty, travel) = len(self._queue), self._waits
        all_busy.set(queued if self._on_duty else 0)
        off_duty.set(0 if self._on_duty else queued)
        travel.set(len(self._active) - self._on_site)
        self._busy.set(self._env.now, len(self._active))
