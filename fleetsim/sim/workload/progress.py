"""A job's work in closed form: what it books as it runs, and what it gives back when it crashes."""

import math
from dataclasses import dataclass

from fleetsim.sim.ledger import Day, JobAccount, Ledger
from fleetsim.sim.workload.impairments import Pace
from fleetsim.sim.workload.plan import JobPlan


@dataclass(slots=True)
class _Unsaved:
    """Work booked on one day that a crash would take back."""

    day: Day
    steps: float = 0.0
    useful: float = 0.0
    slow_network: float = 0.0
    stragglers: float = 0.0


class Progress:
    def __init__(self, plan: JobPlan, ledger: Ledger, account: JobAccount) -> None:
        self._plan, self._ledger, self._account = plan, ledger, account
        self._cycle = plan.cycle
        self._position_h = 0.0
        self._steps = 0.0  # Kept since time 0.
        self._unsaved: list[_Unsaved] = []

    def run(self, elapsed_h: float, pace: Pace) -> None:
        """Run and write checkpoints for a time that lies within one day."""
        ran_h = unsaved_h = elapsed_h
        if self._cycle:
            ran_h, self._position_h, saved = self._cycle.advance(self._position_h, elapsed_h)
            unsaved_h = min(self._position_h, self._cycle.interval_h) if saved else ran_h
            if saved:
                self._unsaved.clear()
        if not self._ledger.measuring:
            return
        account, accelerators, steps = self._account, self._plan.accelerators, ran_h / pace.step_h
        running = ran_h * accelerators
        for time in (self._ledger.today.jobs, account.time):
            time.held["useful"] += running * pace.useful
            time.held["slow_network"] += running * pace.slow_network
            time.held["stragglers"] += running * pace.stragglers
            time.held["checkpointing"] += (elapsed_h - ran_h) * accelerators
            time.computing += running * pace.computing
        self._steps += steps
        account.steps_kept += steps
        account.steps_run += steps
        account.running_h += ran_h
        account.steps.add(pace.condition, steps)
        if self._cycle:
            self._note_unsaved(unsaved_h, pace)

    def pause(self, heading: str, elapsed_h: float, hosts_down: int) -> None:
        """Book time in which the job holds its hosts and does no work."""
        if self._ledger.measuring:
            down = hosts_down * self._plan.scenario.fleet.accelerators_per_host
            for time in (self._ledger.today.jobs, self._account.time):
                time.held[heading] += elapsed_h * (self._plan.accelerators - down)
                time.hung_on_down_hosts += elapsed_h * down

    def wait(self, elapsed_h: float) -> None:
        if self._ledger.measuring:
            for time in (self._ledger.today.jobs, self._account.time):
                time.waiting += elapsed_h * self._plan.accelerators

    def save(self) -> None:
        self._position_h = 0.0
        self._unsaved.clear()

    def roll_back(self) -> None:
        """Move the work since the last checkpoint to `lost_work`, on the days that it was done."""
        for work in self._unsaved:
            self._steps -= work.steps
            self._account.steps_kept -= work.steps
            for time in (work.day.jobs, self._account.time):
                time.held["useful"] -= work.useful
                time.held["slow_network"] -= work.slow_network
                time.held["stragglers"] -= work.stragglers
                time.held["lost_work"] += work.useful + work.slow_network + work.stragglers
        self.save()

    def finish(self) -> None:
        """Make the count of steps exact, which rounding leaves a hair off."""
        self._account.steps_kept += (self._plan.spec.steps or 0) - self._steps

    def until_saved_h(self) -> float:
        return self._cycle.until_saved_h(self._position_h) if self._cycle else 0.0

    def until_finished_h(self, step_h: float) -> float:
        """If nothing changes. Steps count from time 0, so no job finishes in the warm-up."""
        if self._plan.spec.steps is None or not self._ledger.measuring:
            return math.inf
        running_h = max(0.0, self._plan.spec.steps - self._steps) * step_h
        return self._cycle.elapsed_for_h(self._position_h, running_h) if self._cycle else running_h

    def _note_unsaved(self, ran_h: float, pace: Pace) -> None:
        if not self._unsaved or self._unsaved[-1].day is not self._ledger.today:
            self._unsaved.append(_Unsaved(self._ledger.today))
        work, running = self._unsaved[-1], ran_h * self._plan.accelerators
        work.steps += ran_h / pace.step_h
        work.useful += running * pace.useful
        work.slow_network += running * pace.slow_network
        work.stragglers += running * pace.stragglers
