"""The checkpoint store, whose bandwidth all jobs share."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from simpy import Environment

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.models.shared_storage import Shares, Writers, shares_of
from fleetsim.sim.clock import LIMITS, Alarm, OnceAnInstant

_BLOCKED_H = 1e9  # A write to a store that is down. Finite, so that the share done of one can be kept.
_TOLERANCE = 0.01  # A smaller change in the time of a write is not passed on to all its jobs.
_SLIGHT = 0.002  # Nor is a delay by transfers, which come and go, of less than this share of the cycle.


@dataclass(slots=True)
class _Kind:
    write_h: float
    jobs: dict[int, Callable[[float], None]] = field(default_factory=dict)


class Storage:
    """Periodic writes are no events: each takes the mean time that the others leave it.

    Restores and the writes before an eviction are transfers, which are events, and share with them.
    """

    def __init__(self, env: Environment, gbyte_s: float | None) -> None:
        self._env, self._full_gbyte_h = env, gbyte_s * 3600 if gbyte_s else math.inf
        self._gbyte_h, self._share_each = self._full_gbyte_h, 1.0
        self._kinds: dict[tuple[float, float], _Kind] = {}
        self._kind_of: dict[int, tuple[float, float]] = {}
        self._review = OnceAnInstant(env, LIMITS, self._share_out)
        # Each transfer under way has got as much as any other since it began, so one count serves all.
        self._got_gbyte, self._counted_until_h = 0.0, env.now
        self._transfers: dict[int, tuple[int, Callable[[], None]]] = {}
        self._ends: list[tuple[float, int, int]] = []
        self._tickets, self._alarm = count(), Alarm(env)

    @property
    def is_up(self) -> bool:
        return self._gbyte_h > 0

    def set_share(self, share: float) -> None:
        self._count()
        self._gbyte_h = share and share * self._full_gbyte_h
        self._review.call()
        self._watch()

    def keep_writing(
        self, job: int, gbyte: float, between_h: float, on_time: Callable[[float], None]
    ) -> None:
        """`on_time` hears how long a write is in the store, now and whenever that changes."""
        if job not in self._kind_of:
            key = self._kind_of[job] = gbyte, between_h
            kind = self._kinds.setdefault(key, _Kind(self._alone_h(gbyte)))
            kind.jobs[job] = on_time
            on_time(kind.write_h)
            self._review.call()

    def transfer(self, job: int, gbyte: float, on_done: Callable[[], None]) -> None:
        self._count()
        ticket = next(self._tickets)
        self._transfers[job] = ticket, on_done
        heapq.heappush(self._ends, (self._got_gbyte + gbyte, ticket, job))
        self._review.call()

    def stop(self, job: int) -> None:
        if key := self._kind_of.pop(job, None):
            del self._kinds[key].jobs[job]
            if not self._kinds[key].jobs:
                del self._kinds[key]
            self._review.call()
        if job in self._transfers:
            self._count()
            del self._transfers[job]
            self._review.call()
            self._watch()

    def _alone_h(self, gbyte: float) -> float:
        return min(gbyte / self._gbyte_h, _BLOCKED_H) if self.is_up else _BLOCKED_H

    def _share_out(self) -> None:
        self._count()
        kinds = sorted(self._kinds.items())
        writers = tuple(
            Writers(self._alone_h(gbyte), between_h, len(k.jobs)) for (gbyte, between_h), k in kinds
        )
        quiet = busy = Shares(tuple(each.alone_h for each in writers), 1.0)
        if 0 < self._gbyte_h < math.inf:
            quiet, busy = shares_of(writers), shares_of(writers, len(self._transfers))
        self._share_each = busy.of_a_transfer
        for (_, kind), each, quiet_h, busy_h in zip(
            kinds, writers, quiet.write_times_h, busy.write_times_h, strict=True
        ):
            write_h = busy_h if busy_h - quiet_h > _SLIGHT * each.between_h else quiet_h
            if abs(write_h - kind.write_h) > _TOLERANCE * write_h:
                kind.write_h = write_h
                for on_time in list(kind.jobs.values()):
                    on_time(write_h)
        self._watch()

    def _each_gbyte_h(self) -> float:
        return self._gbyte_h * self._share_each

    def _count(self) -> None:
        elapsed_h, self._counted_until_h = self._env.now - self._counted_until_h, self._env.now
        if self._transfers and elapsed_h > 0 and self._gbyte_h < math.inf:
            self._got_gbyte += elapsed_h * self._each_gbyte_h()

    def _watch(self) -> None:
        ends = self._ends
        while ends and self._transfers.get(ends[0][2], (None,))[0] != ends[0][1]:
            heapq.heappop(ends)
        if not ends:
            self._got_gbyte = 0.0
        if ends and self.is_up:
            left_h = (ends[0][0] - self._got_gbyte) / self._each_gbyte_h()
            self._alarm.set(left_h if left_h > SAME_INSTANT_H else 0.0, self._finish_first)
        else:
            self._alarm.cancel()

    def _finish_first(self) -> None:
        self._count()
        _, on_done = self._transfers.pop(heapq.heappop(self._ends)[2])
        self._review.call()
        self._watch()
        on_done()
