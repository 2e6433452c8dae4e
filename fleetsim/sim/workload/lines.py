"""The jobs that wait. If the first of a line does not fit, nor do the others."""

import math
from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from operator import attrgetter
from typing import NamedTuple

from simpy import Environment

from fleetsim.sim.ledger import Ledger
from fleetsim.sim.workload.job import Job
from fleetsim.sim.workload.line_index import LineIndex
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.story import name_of
from fleetsim.sim.workload.submissions import Submission
from fleetsim.sim.workload_books import JobEvent

AGAIN, SHRUNK, NEW = range(3)
"""Within a priority: long jobs and those that have run, then those that would grow, then new ones."""

BACKFILL_DEPTH = 100
"""How far down a line the scheduler looks for a job that is short enough."""

Order = tuple[int, int, int]
_HOLD_H = attrgetter("hold_h")


class Newcomer(NamedTuple):
    """A job from the queue is no more than this until it first starts, since millions may wait."""

    ticket: int
    hold_h: float
    since_h: float
    """When it was submitted."""
    run_h: float
    key: int
    label: str | int


class Returner(NamedTuple):
    ticket: int
    hold_h: float
    """How long it is expected to hold hosts."""
    since_h: float
    job: Job


class Kind(NamedTuple):
    plan: JobPlan
    priority: int
    standing: int
    may_take_spares: bool


@dataclass(slots=True, eq=False)
class Line:
    kind: Kind
    booked_until_h: float
    waiters: deque[Newcomer | Returner] = field(default_factory=deque)
    shortest_h: float = math.inf
    """The least `hold_h` within the depth of backfill."""

    def order(self, place: int) -> Order:
        return -self.kind.priority, self.kind.standing, self.waiters[place].ticket


class Lines:
    def __init__(self, env: Environment, ledger: Ledger) -> None:
        self._env, self._ledger = env, ledger
        self._lines: dict[Kind, Line] = {}
        self._heads: list[Order] = []  # Sorted.
        self._by_head: dict[Order, Line] = {}
        self.index = LineIndex[Line]()
        self._tickets = count()
        self._queued = 0

    def __bool__(self) -> bool:
        return bool(self._lines)

    def __iter__(self) -> Iterator[Line]:
        return iter(self._lines.values())

    @property
    def top_priority(self) -> float:
        return -self._heads[0][0] if self._heads else -math.inf

    def next_after(self, order: Order | None) -> Line | None:
        """The line whose first job comes next."""
        place = bisect_right(self._heads, order) if order else 0
        return self._by_head[self._heads[place]] if place < len(self._heads) else None

    def submit(self, plan: JobPlan, job: Submission, *, is_new: bool = True) -> None:
        """One that is not new comes from another cluster's line."""
        ledger, now_h = self._ledger, self._env.now
        plan.account.ask(plan.asked, now_h)
        if is_new and ledger.measuring:
            plan.account.counts["submitted"] += 1
            if ledger.job_events:
                ledger.job_events(JobEvent(now_h, name_of(plan, job.label), "submitted", plan.asked))
        hold_h = plan.cycle.elapsed_for_h(0.0, job.run_h) if plan.cycle else job.run_h
        waiter = Newcomer(
            next(self._tickets), hold_h, now_h if is_new else job.time_h, job.run_h, job.key, job.label
        )
        self._join(Kind(plan, plan.spec.priority + job.priority, NEW, False), waiter)

    def requeue(self, job: Job) -> None:
        was_struck = job.story.shock is not None and not job.story.shock.generation
        waiter = Returner(
            next(self._tickets), job.expected_hold_h() if job.plan.is_queued else 0.0, self._env.now, job
        )
        self._join(Kind(job.plan, job.priority, AGAIN, was_struck), waiter)

    def take(self, line: Line, place: int) -> Newcomer | Returner:
        """For its start."""
        waiter = self.withdraw(line, place)
        if isinstance(waiter, Newcomer) and waiter.since_h >= 0:
            line.kind.plan.account.waits_h.add(self._env.now - waiter.since_h)
        return waiter

    def withdraw(self, line: Line, place: int) -> Newcomer | Returner:
        self._change(line, -1)
        waiter = line.waiters[place]
        if not place:
            del self._by_head[line.order(0)], self._heads[bisect_left(self._heads, line.order(0))]
        del line.waiters[place]
        if line.waiters:
            self._index(line, min(map(_HOLD_H, islice(line.waiters, BACKFILL_DEPTH))), new_head=not place)
        else:
            del self._lines[line.kind]
            self.index.remove(line)
        return waiter

    def close_day(self) -> None:
        for line in self._lines.values():
            self._change(line, 0)

    def close(self) -> None:
        for line in self._lines.values():
            submitted_h = (w.since_h for w in line.waiters if isinstance(w, Newcomer))
            line.kind.plan.account.open_waits_h += [self._env.now - at_h for at_h in submitted_h if at_h >= 0]

    def _join(self, kind: Kind, waiter: Newcomer | Returner) -> None:
        line = self._lines.get(kind) or self._lines.setdefault(kind, Line(kind, self._env.now))
        self._change(line, +1)
        line.waiters.append(waiter)
        if len(line.waiters) <= BACKFILL_DEPTH:
            self._index(line, min(line.shortest_h, waiter.hold_h), new_head=len(line.waiters) == 1)

    def _index(self, line: Line, shortest_h: float, *, new_head: bool) -> None:
        if new_head:
            insort(self._heads, line.order(0))
            self._by_head[line.order(0)] = line
        if shortest_h != line.shortest_h:
            least, line.shortest_h = line.kind.plan.footprints[0], shortest_h
            self.index.set(line, 0 if least.share else least.hosts, line.kind.priority, shortest_h)

    def _change(self, line: Line, jobs: int) -> None:
        """Book the line's wait so far. A job that has started before books its own."""
        plan, ledger = line.kind.plan, self._ledger
        waited_h = (self._env.now - line.booked_until_h) * len(line.waiters)
        line.booked_until_h = self._env.now
        if waited_h and line.kind.standing == NEW and ledger.measuring:
            plan.account.waited_h += waited_h
            for time in (ledger.today.jobs, plan.account.time):
                time.waiting += waited_h * plan.asked
        if plan.is_queued:
            self._queued += jobs
            ledger.jobs_waiting.set(self._queued)
