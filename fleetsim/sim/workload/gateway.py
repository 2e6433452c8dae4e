"""One cluster as the scheduler over several sees it: its room, and the global jobs that wait there."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from fleetsim.scenario.geometry import Footprint, footprint_for
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.workloads import job_entry
from fleetsim.sim.states import State
from fleetsim.sim.workload.job import Job, Luggage
from fleetsim.sim.workload.lifecycle import Phase
from fleetsim.sim.workload.lines import Line, Lines, Returner
from fleetsim.sim.workload.plan import JobPlan, Planner
from fleetsim.sim.workload.roll import Roll
from fleetsim.sim.workload.submissions import Submission
from fleetsim.sim.workload.tenancy import Floor


class Traveler(NamedTuple):
    """A global job that is in no cluster."""

    name: str
    accelerators: int
    priority: int
    label: str | int
    key: int
    left: float
    """Steps; or for a job from the queue, useful hours at a speed of 1."""
    submitted_h: float
    luggage: Luggage | None = None
    """None if it has never started."""


class Gateway:
    def __init__(
        self,
        floor: Floor,
        scenario: Scenario,
        planner: Planner,
        roll: Roll,
        lines: Lines,
        guests: frozenset[str],
        room_for: Callable[[JobPlan, int], Footprint | None],
        on_change: Callable[[], None],
    ) -> None:
        self._floor, self._scenario, self._planner, self._roll = floor, scenario, planner, roll
        self._lines, self._guests, self._on_change = lines, guests, on_change
        self.room_for = room_for
        """Given a plan and a priority, the size at which such a job would start now."""
        self._standing = {
            name: planner.standing(job_entry(scenario, name)) for name in scenario.jobs if name in guests
        }
        self._fits: dict[int, bool] = {}

    def plan_for(self, name: str, accelerators: int) -> JobPlan | None:
        """None if the cluster may not run such a job, or never could."""
        if name not in self._guests or name in self._standing:
            return self._standing.get(name)
        if accelerators not in self._fits:
            self._fits[accelerators] = footprint_for(self._scenario, accelerators) is not None
        return self._planner.queued(name, accelerators) if self._fits[accelerators] else None

    @property
    def up_accelerators(self) -> int:
        ledger, fleet = self._floor.ledger, self._scenario.fleet
        known_down = ledger.hosts_down.level - ledger.hosts_in[State.UNDETECTED]
        return (fleet.hosts - known_down) * fleet.accelerators_per_host

    @property
    def endless_accelerators(self) -> int:
        return sum(self._roll.endless.values())

    @property
    def free_accelerators(self) -> int:
        return self._floor.ledger.accelerators_idle

    @property
    def waiting_accelerators(self) -> int:
        return sum(line.kind.plan.asked * len(line.waiters) for line in self._lines)

    def lines_of_guests(self) -> Iterator[Line]:
        return (line for line in self._lines if line.kind.plan.name in self._guests)

    def running_long_jobs(self) -> list[Job]:
        jobs = self._roll.jobs.values()
        return [job for job in jobs if job.plan.name in self._standing and job.phase is Phase.RUNNING]

    def admit(self, job: Traveler, plan: JobPlan, speed: float, *, is_new: bool) -> None:
        left = job.left / speed if plan.is_queued else job.left
        if plan.is_queued and not job.luggage:
            above = job.priority - plan.spec.priority
            new = Submission(job.submitted_h, job.name, job.label, job.accelerators, left, above, job.key)
            self._lines.submit(plan, new, is_new=is_new)
        else:
            plan.account.ask(plan.asked, self._floor.env.now)
            arrived = self._roll.enroll(plan, job.label, job.key, job.priority, left)
            if job.luggage:
                arrived.arrive(job.luggage)
            self._lines.requeue(arrived)
        self._on_change()

    def withdraw_first(self, line: Line, speed: float) -> Traveler:
        plan, waiter = line.kind.plan, self._lines.withdraw(line, 0)
        if isinstance(waiter, Returner):
            return self.withdraw(waiter.job, speed)
        self._let_go(plan)
        work_h, priority = waiter.run_h * speed, line.kind.priority
        return Traveler(plan.name, plan.asked, priority, waiter.label, waiter.key, work_h, waiter.since_h)

    def withdraw(self, job: Job, speed: float) -> Traveler:
        """One that is in no line."""
        plan, (left, luggage) = job.plan, job.depart()
        self._roll.strike_off(job)
        self._floor.capacity.forget(job.number)
        self._let_go(plan)
        left *= speed if plan.is_queued else 1.0
        now_h = self._floor.env.now
        return Traveler(plan.name, plan.asked, job.priority, job.who.label, job.who.key, left, now_h, luggage)

    def _let_go(self, plan: JobPlan) -> None:
        plan.account.ask(-plan.asked, self._floor.env.now)
        self._on_change()
