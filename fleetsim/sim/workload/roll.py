"""The jobs and replicas that have come into being and have not finished, by number."""

import math
from collections.abc import Callable
from itertools import count

from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import standing_entries
from fleetsim.sim.ledger import check_balance
from fleetsim.sim.streams import Streams, derive
from fleetsim.sim.workload.job import Job
from fleetsim.sim.workload.lifecycle import Identity
from fleetsim.sim.workload.plan import JobPlan, Planner
from fleetsim.sim.workload.progress import Progress
from fleetsim.sim.workload.service import Replica, ReplicaProgress, Service
from fleetsim.sim.workload.tenancy import Floor


class Roll:
    def __init__(
        self,
        floor: Floor,
        scenario: Scenario,
        planner: Planner,
        streams: Streams,
        guests: frozenset[str],
        notify: Callable[[Job], None],
    ) -> None:
        self._floor, self._notify, self._numbers = floor, notify, count()
        self.jobs: dict[int, Job] = {}
        self.endless: dict[int, int] = {}
        """The accelerators of each that never ends."""
        self._services: list[Service] = []
        env, ledger = floor.env, floor.ledger
        for entry in standing_entries(scenario):
            if entry.name in guests:
                continue
            plan, key, spec = planner.standing(entry), streams.key(entry.section, entry.name), entry.job
            plan.account.ask(plan.asked * spec.count, env.now)
            if entry.section == "services":
                self._services.append(Service(env, scenario.services[entry.name], plan, ledger))
            for copy in range(spec.count):
                who = Identity(next(self._numbers), copy, derive(key, 0, copy), spec.priority)
                if spec.steps is None:
                    self.endless[who.number] = plan.asked
                if entry.section == "services":
                    self.jobs[who.number] = replica = Replica(
                        floor, who, ReplicaProgress(plan, ledger), notify
                    )
                    replica.service = self._services[-1]
                else:
                    goal = math.inf if spec.steps is None else spec.steps
                    self.jobs[who.number] = Job(floor, who, Progress(plan, ledger, goal), notify)

    def enroll(self, plan: JobPlan, label: str | int, key: int, priority: int, goal: float) -> Job:
        who, progress = (
            Identity(next(self._numbers), label, key, priority),
            Progress(plan, self._floor.ledger, goal),
        )
        job = self.jobs[who.number] = Job(self._floor, who, progress, self._notify)
        if goal == math.inf:
            self.endless[who.number] = plan.asked
        return job

    def strike_off(self, job: Job) -> None:
        del self.jobs[job.number]
        self.endless.pop(job.number, None)

    def open_day(self) -> None:
        for job in self.jobs.values():
            if not job.plan.is_queued:
                job.open_day()

    def close_day(self) -> None:
        for job in list(self.jobs.values()):
            job.close_day()
        for service in self._services:
            service.close_day()

    def close(self) -> None:
        for service in self._services:
            service.close()

    def check(self) -> None:
        """Each job's time is booked from its submission, or time 0, to its end."""
        ledger, now_h = self._floor.ledger, self._floor.env.now
        for accounts in (ledger.accounts, ledger.services, ledger.queued):
            for name, account in accounts.items():
                booked_h = sum(account.time.budget().values()) + account.headroom
                check_balance(
                    f"the hours of {name!r}", booked_h, account.asked_h(now_h), account.scale_h(now_h)
                )
