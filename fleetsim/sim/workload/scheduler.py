"""Whose turn it is for free hosts. It acts once an instant, after all of that instant's faults."""

import math
from collections import Counter
from collections.abc import Callable, Generator, Iterator

from simpy import Event

from fleetsim.readers.job_records import JobLog
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.cold import ColdSpares
from fleetsim.sim.clock import PLACEMENT, OnceAnInstant
from fleetsim.sim.hosts.faults import Corruption
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.streams import Streams
from fleetsim.sim.workload.dispatcher import Dispatcher
from fleetsim.sim.workload.gateway import Gateway
from fleetsim.sim.workload.job import Job
from fleetsim.sim.workload.lifecycle import DONE, HUNG, RESTARTING, RUNNING, SAVED, SET_ASIDE, WAITING
from fleetsim.sim.workload.lines import Line, Lines, Returner
from fleetsim.sim.workload.outlook import Outlook
from fleetsim.sim.workload.plan import Planner
from fleetsim.sim.workload.roll import Roll
from fleetsim.sim.workload.service import Replica
from fleetsim.sim.workload.sizing import largest_offer
from fleetsim.sim.workload.submissions import Submission, submissions
from fleetsim.sim.workload.tenancy import Floor


class Scheduler:
    """Stopped jobs that still hold hosts go first, then waiting jobs, then those that would evict."""

    def __init__(
        self,
        floor: Floor,
        scenario: Scenario,
        planner: Planner,
        log: JobLog,
        streams: Streams,
        guests: frozenset[str],
    ) -> None:
        """`guests` are the jobs and classes that only come through the `gateway`."""
        env, capacity, ledger = floor.env, floor.capacity, floor.ledger
        self._env, self._floor, self._planner, self._rules = env, floor, planner, scenario.scheduler
        self._roll = Roll(floor, scenario, planner, streams, guests, self._job_changed)
        self._jobs, self._lines = self._roll.jobs, Lines(env, ledger)
        self._outlook = Outlook(env, scenario, capacity)
        self._cold = ColdSpares(env, scenario, streams, capacity, floor.meter, self._plans_changed)
        self._dispatcher = Dispatcher(
            env,
            scenario,
            self._lines,
            self._outlook,
            capacity.survey,
            self._cold.joining_h,
            self._take,
            self._placed,
        )
        self._stopped: set[int] = set()
        self._with_slow_hosts: set[int] = set()
        self._call_turn = OnceAnInstant(env, PLACEMENT, self._take_turn).call
        self.on_turn: list[Callable[[], None]] = []
        self.gateway = Gateway(
            floor,
            scenario,
            planner,
            self._roll,
            self._lines,
            guests,
            self._dispatcher.could_start,
            self._guests_changed,
        )
        self._has_cold_spares = scenario.scheduler.cold_spares > 0
        self._plans_ahead = scenario.queue.has_jobs or scenario.scheduler.preempt_after_h is not None
        self.not_started_at_once: Counter[str] = Counter()
        capacity.on_given_back.append(self._plans_changed)
        if scenario.queue.has_jobs:
            queue, span_h = scenario.queue, (env.now, scenario.run.days * 24)
            own = {name: each for name, each in queue.classes.items() if name not in guests}
            jobs = submissions(own, queue.load_factor, scenario.fleet.accelerators, log, streams, span_h)
            env.process(self._admit(jobs))
            is_endless = any(each.jobs_per_day for each in scenario.queue.classes.values())
            ledger.jobs_to_come = is_endless or bool((log.submit_h >= scenario.run.days * 24).any())

    def start(self) -> None:
        self._cold.refill()
        for job in sorted(self._jobs.values(), key=lambda job: -job.priority):
            if offer := largest_offer(job.plan, self._floor.capacity.survey, self._rules.hot_spares):
                job.start(*offer)
                self._placed(job)
            else:
                self.not_started_at_once["replicas" if isinstance(job, Replica) else "jobs"] += 1
                self._job_changed(job)

    def host_changed(self, host: Host) -> None:
        for holder in self._floor.capacity.holders_of(host.number):
            self._jobs[holder].host_changed(host)
        if self._has_cold_spares:
            self._cold.host_changed(host)
        if self._plans_ahead:
            self._plans_changed()
        elif not host.holds and self._is_wanted() and not self._floor.capacity.is_held_whole(host.number):
            self._call_turn()

    def recall(self, holder: int, host: int, key: int) -> None:
        self._jobs[holder].recall(host, key)
        self._dispatcher.forget_reservations()

    def corruption_found(self, spell: Corruption) -> None:
        for number in sorted(self._floor.exposed.get(spell, ())):
            if job := self._jobs.get(number):
                job.corruption_found(spell)

    def switches_changed(self, axes: frozenset[int]) -> None:
        self._floor.switched_off = axes
        for job in self._jobs.values():
            job.route_round(axes)

    def speed_changed(self, holder: int) -> None:
        self._jobs[holder].follow_throttle()

    def label_of(self, holder: int) -> str:
        return self._jobs[holder].plan.name

    def open_day(self) -> None:
        self._roll.open_day()
        if len(self._floor.ledger.days) == 1:  # Long jobs' steps count from now, so their ends are known.
            for job in self._outlook.all_placed():
                self._outlook.placed(job)
            self._dispatcher.forget_reservations()

    def close_day(self) -> None:
        self._roll.close_day()
        self._lines.close_day()

    def close(self) -> None:
        self._lines.close()
        self._roll.close()

    def check(self) -> None:
        self._roll.check()

    def _admit(self, jobs: Iterator[Submission]) -> Generator[Event, None, None]:
        env, instant_h = self._env, -math.inf
        for job in jobs:
            if job.time_h > instant_h:
                instant_h = job.time_h
                yield env.timeout(max(0.0, job.time_h - env.now))
            self._lines.submit(self._planner.queued(job.job_class, job.accelerators), job)
            self._call_turn()

    def _take(self, line: Line, place: int) -> Job:
        waiter = self._lines.take(line, place)
        if isinstance(waiter, Returner):
            return waiter.job
        return self._roll.enroll(line.kind.plan, waiter.label, waiter.key, line.kind.priority, waiter.run_h)

    def _guests_changed(self) -> None:
        self._dispatcher.forget_reservations()
        self._call_turn()

    def _placed(self, job: Job) -> None:
        """Come back when it may be preempted, and when it may grow."""
        self._outlook.placed(job)
        ripe_h = job.placed_h + self._outlook.preempt_after_h
        if job.placed_h == self._env.now < ripe_h < math.inf:
            ripened = self._env.timeout(ripe_h - self._env.now, job.number)
            ripened.callbacks.append(self._job_ripened)
        if job.is_shrunk:
            self._dispatcher.shrunk[job.number] = job
            self._call_turn_at(max(job.runs_from_h, job.restarted_h + job.plan.spec.regrow_after_h))
        else:
            self._dispatcher.shrunk.pop(job.number, None)

    def _job_ripened(self, event: Event) -> None:
        if (self._lines or self.on_turn) and event.value in self._jobs:
            self._call_turn()

    def _job_changed(self, job: Job) -> None:
        if job.phase in (HUNG, SAVED):
            self._stopped.add(job.number)
        elif job.phase in (WAITING, SET_ASIDE, DONE):
            self._outlook.left(job)
            self._dispatcher.shrunk.pop(job.number, None)
            self._stopped.discard(job.number)
            self._with_slow_hosts.discard(job.number)
            if job.phase is DONE:
                del self._jobs[job.number]
            else:
                self._dispatcher.forget_reservations()
            if job.phase is WAITING:
                self._lines.requeue(job)
        else:
            self._with_slow_hosts.add(job.number)
        self._call_turn()

    def _is_wanted(self) -> bool:
        """Whether anybody has a use for more hosts."""
        return bool(
            self._lines
            or self._with_slow_hosts
            or self._dispatcher.shrunk
            or self._has_cold_spares
            or self.on_turn
        )

    def _plans_changed(self) -> None:
        self._dispatcher.forget_reservations()
        if self._is_wanted():
            self._call_turn()

    def _call_turn_at(self, time_h: float) -> None:
        self._env.timeout(max(0.0, time_h - self._env.now)).callbacks.append(self._call_turn)

    def _take_turn(self) -> None:
        for listener in self.on_turn:
            listener()
        if self._stopped:
            # One at a time, so that repair claims the hosts that each job drops before the next one looks.
            job = self._jobs[min(self._stopped)]
            self._stopped.remove(job.number)
            job.recover()
            if job.phase in (RESTARTING, RUNNING, HUNG):
                self._placed(job)
                self._dispatcher.forget_reservations()
            if self._stopped or self._is_wanted():
                self._call_turn()
            return
        self._cold.refill()
        if self._lines or self._dispatcher.shrunk:
            self._dispatcher.dispatch()
        for number in sorted(self._with_slow_hosts):
            if self._jobs[number].review():
                self._with_slow_hosts.remove(number)
            if self._stopped:  # It takes its spare before another job counts on the same one.
                return
