"""Whose turn it is for free hosts. It acts once an instant, after all of that instant's faults."""

from collections import deque
from itertools import count

from simpy import Environment, Event

from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.clock import PLACEMENT, LateTimeout
from fleetsim.sim.hosts.faults import Corruption
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.hosts.hosts import Hosts
from fleetsim.sim.ledger import Ledger, check_balance
from fleetsim.sim.workload.job import Job, Phase
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.tenancy import Floor, Tenancy


class Scheduler:
    """Stopped jobs that still hold hosts go first, then waiting jobs, then those that would evict."""

    def __init__(
        self, env: Environment, plans: list[JobPlan], hosts: Hosts, capacity: Capacity, ledger: Ledger
    ) -> None:
        self._env, self._hosts, self._capacity, self._ledger = env, hosts, capacity, ledger
        self._plans = plans
        copies = [(plan, copy) for plan in plans for copy in range(plan.spec.count)]
        self._jobs = [
            Job(env, number, *copy, ledger, self._job_changed) for number, copy in enumerate(copies)
        ]
        self._stopped: set[int] = set()
        self._with_slow_hosts: set[int] = set()
        # If the first job of a footprint does not fit, nor do the others, so each has its own line.
        self._waiting: dict[Footprint, deque[tuple[int, Job]]] = {}
        self._tickets = count()
        self._floor = Floor(hosts, capacity)
        self._turn_is_due = False
        self.not_started_at_once = 0
        capacity.on_given_back.append(self._call_turn)

    def start(self) -> None:
        for job in self._jobs:
            if not self._place(job):
                self.not_started_at_once += 1
                self._job_changed(job)

    def host_changed(self, host: Host) -> None:
        holders = self._capacity.holders_of(host.number)
        for holder in holders:
            self._jobs[holder].host_changed(host)
        is_wanted = not host.holds and (self._waiting or self._with_slow_hosts)
        if is_wanted and all(self._jobs[holder].plan.footprint.share for holder in holders):
            self._call_turn()

    def recall(self, holder: int, host: int, key: int) -> None:
        self._jobs[holder].recall(key)

    def corruption_found(self, spell: Corruption) -> None:
        for number in sorted(self._floor.exposed.get(spell, ())):
            self._jobs[number].corruption_found(spell)

    def switches_changed(self, axes: frozenset[int]) -> None:
        self._floor.switched_off = axes
        for job in self._jobs:
            job.route_round(axes)

    def open_day(self) -> None:
        for job in self._jobs:
            job.open_day()

    def close_day(self) -> None:
        for job in self._jobs:
            job.close_day()

    def check(self) -> None:
        """Each job's time is booked from time 0 to its end."""
        for plan in self._plans:
            account = self._ledger.accounts[plan.name]
            asked_h = sum(account.finishes_h) + (plan.spec.count - len(account.finishes_h)) * self._env.now
            booked_h = sum(account.time.budget().values()) / plan.accelerators
            check_balance(f"the hours of the job '{plan.name}'", booked_h, asked_h, self._env.now)

    def _job_changed(self, job: Job) -> None:
        if job.phase is Phase.WAITING:
            self._waiting.setdefault(job.plan.footprint, deque()).append((next(self._tickets), job))
        elif job.phase in (Phase.HUNG, Phase.SAVED):
            self._stopped.add(job.number)
        else:
            self._with_slow_hosts.add(job.number)
        self._call_turn()

    def _call_turn(self) -> None:
        if not self._turn_is_due:
            self._turn_is_due = True
            LateTimeout(self._env, 0, PLACEMENT).callbacks.append(self._take_turn)

    def _take_turn(self, _: Event) -> None:
        self._turn_is_due = False
        if self._stopped:
            # One at a time, so that repair claims the hosts that each job drops before the next one looks.
            number = min(self._stopped)
            self._stopped.remove(number)
            self._jobs[number].recover()
            if self._stopped or self._waiting or self._with_slow_hosts:
                self._call_turn()
            return
        if self._waiting:
            self._place_waiting()
        for number in sorted(self._with_slow_hosts):
            if self._jobs[number].review():
                self._with_slow_hosts.remove(number)
            if self._stopped:  # It takes its spare before another job counts on the same one.
                return

    def _place_waiting(self) -> None:
        """The longest wait first, passing over jobs that do not fit."""
        lines = dict(self._waiting)
        while lines:
            footprint = min(lines, key=lambda footprint: lines[footprint][0][0])
            line = lines[footprint]
            if not self._place(line[0][1]):
                del lines[footprint]
                continue
            line.popleft()
            if not line:
                del self._waiting[footprint]
            lines = dict(self._waiting)  # What was reserved for it may now suit a job that was passed over.

    def _place(self, job: Job) -> bool:
        allocation = self._capacity.allocate(job.number, job.plan.footprint, job.plan.spec.stress)
        if allocation:
            job.start(Tenancy(job.plan, job.workers, allocation, self._floor))
        return allocation is not None
