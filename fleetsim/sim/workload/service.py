"""An inference service: one queue of requests before the slots of the replicas that serve."""

import math
from collections import Counter, deque
from collections.abc import Collection
from typing import NamedTuple

from simpy import Environment

from fleetsim.models.latencies import Latencies
from fleetsim.models.requests import RequestQueue
from fleetsim.scenario import services
from fleetsim.sim.figures import ratio
from fleetsim.sim.hosts.faults import Corruption
from fleetsim.sim.ledger import Day, Ledger
from fleetsim.sim.meter import Load
from fleetsim.sim.workload.job import Job
from fleetsim.sim.workload.lifecycle import Phase
from fleetsim.sim.workload.pace import Pace, book_computing, book_running
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.progress import Progress
from fleetsim.sim.workload_books import JobTime


class _Serving(NamedTuple):
    stretch: float
    """How many times `service_ms` a request takes."""
    pace: Pace
    corrupt: bool


class Service:
    def __init__(self, env: Environment, spec: services.Service, plan: JobPlan, ledger: Ledger) -> None:
        self._env, self._spec, self._plan, self._ledger = env, spec, plan, ledger
        self._queue = RequestQueue(spec.service_ms, spec.slo_ms, spec.timeout_ms)
        self._serving: dict[int, _Serving] = {}
        self._replicas: Counter[_Serving] = Counter()
        self._booked_until_h = env.now
        self._open_days: deque[Day | None] = deque()  # Their requests still wait. None is of the warm-up.

    def replica_changed(self, number: int, pace: Pace | None, corrupt: bool = False) -> None:
        """With no pace, it serves no requests."""
        new = pace and _Serving(float(f"{pace.step_h * 3600 / self._spec.compute_s:.4g}"), pace, corrupt)
        if new != self._serving.get(number):
            self._catch_up()
            if old := self._serving.pop(number, None):
                self._replicas -= Counter([old])
            if new:
                self._serving[number] = new
                self._replicas[new] += 1

    def close_day(self) -> None:
        self._catch_up()
        self._open_days.append(self._ledger.today if self._ledger.measuring else None)
        self._book_requests(self._queue.turn_page())

    def close(self) -> None:
        self._book_requests(self._queue.close()[: len(self._open_days)])

    def _book_requests(self, pages: list[Latencies]) -> None:
        """A request belongs to the day on which it arrived."""
        for latencies in pages:
            if day := self._open_days.popleft():
                self._plan.account.latencies.add(latencies)
                day.requests[self._plan.name] = {
                    "request_p99_ms": latencies.quantiles_ms([0.99])[0],
                    "slo_attainment": ratio(latencies.within_slo, latencies.requests),
                }

    def _catch_up(self) -> None:
        spec, by_stretch = self._spec, Counter[float]()
        for serving, replicas in self._replicas.items() if self._booked_until_h < self._env.now else ():
            by_stretch[serving.stretch] += replicas * spec.slots_per_replica
        slots, busy_h = tuple(sorted(by_stretch.items())), dict.fromkeys(by_stretch, 0.0)
        elapsed_h = self._env.now - self._booked_until_h
        while (start_h := self._booked_until_h) < self._env.now:
            requests_per_s, end_h = spec.requests_per_s, self._env.now
            for step_h, cycle in spec.calendar:
                step = math.floor(start_h / step_h)
                requests_per_s, end_h = (
                    requests_per_s * cycle[step % len(cycle)],
                    min(end_h, (step + 1) * step_h),
                )
            shares = self._queue.advance((end_h - start_h) * 3600, requests_per_s, slots)
            for (stretch, _), share in zip(slots, shares, strict=True):
                busy_h[stretch] += share * (end_h - start_h)
            self._booked_until_h = end_h
        late_share = self._queue.take_late_share()
        if self._ledger.measuring and elapsed_h:
            self._book(elapsed_h, busy_h, late_share)

    def _book(self, elapsed_h: float, busy_h: dict[float, float], late_share: float) -> None:
        today, account = self._ledger.today, self._plan.account
        for (stretch, pace, corrupt), replicas in self._replicas.items():
            accelerators = replicas * self._plan.accelerators
            late_h = accelerators * busy_h[stretch] * late_share
            for time in (today.services, account.time):
                book_running(time, accelerators * busy_h[stretch] - late_h, pace, corrupt)
                time.held["lost_work"] += late_h
                book_computing(time, late_h, pace)
            headroom = accelerators * (elapsed_h - busy_h[stretch])
            today.headroom += headroom
            account.headroom += headroom


class ReplicaProgress(Progress):
    def run(self, elapsed_h: float, pace: Pace, corrupting: Collection[Corruption] = ()) -> None:
        """The service books this time, since only it knows how busy the replica was."""

    def _times(self) -> tuple[JobTime, ...]:
        return (self._ledger.today.services, self._account.time) if self._ledger.measuring else ()


class Replica(Job):
    """It has nothing to save and no end to wait for, so it gives a host up at once."""

    service: Service

    def _pace_changed(self) -> None:
        if self._paused_h > 1e-12:
            self.service.replica_changed(self.number, None)
            self._alarm.set(self._paused_h, self._end_pause)
        else:
            self.service.replica_changed(self.number, self.tenancy.truth.pace, bool(self.tenancy.corrupting))

    def _end_pause(self) -> None:
        self._book()
        assert self._tuner
        self._tuner.pause_h = 0.0
        self._pace_changed()

    def _stop(self, phase: Phase) -> None:
        super()._stop(phase)
        self.service.replica_changed(self.number, None)

    def load(self) -> Load:
        """Its slots work out of step."""
        return super().load()._replace(swings=False)

    def _drain_choice(self, host: int, until_writing_h: float) -> str:
        return "now"

    def _set_aside_h(self) -> None:
        return None
