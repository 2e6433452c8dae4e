"""A job's work in closed form: what it books as it runs, and what it gives back when it crashes."""

import math
from collections.abc import Collection

from fleetsim.models.checkpoints import SAME_INSTANT_H, Cycle
from fleetsim.sim.hosts.faults import Corruption
from fleetsim.sim.ledger import Ledger
from fleetsim.sim.workload.pace import Pace, book_running
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.worklog import Work, WorkLog
from fleetsim.sim.workload_books import JobTime


class Progress:
    """Its `goal` is in steps since time 0, or for a job from the queue in useful hours at full size."""

    def __init__(self, plan: JobPlan, ledger: Ledger, goal: float = math.inf) -> None:
        self.plan = plan
        """At the job's present size."""
        self._ledger, self._account, self._cycle, self.goal = ledger, plan.account, plan.cycle, goal
        self._position_h = 0.0
        self._done = 0.0  # As the job counts it: with the corrupt work.
        self._log = WorkLog()

    def run(self, elapsed_h: float, pace: Pace, corrupting: Collection[Corruption] = ()) -> None:
        """Run and write checkpoints for a time that lies within one day."""
        cycle, log = self._cycle, self._log
        if corrupting:
            if cycle and self._position_h >= cycle.interval_h:  # The write under way holds no new step.
                writing_h = min(elapsed_h, cycle.until_saved_h(self._position_h))
                self.run(writing_h, pace)
                if (elapsed_h := elapsed_h - writing_h) <= 0:
                    return
            log.touch(corrupting)
        ran_h, unsaved_h, saved = elapsed_h, 0.0, True
        if cycle:
            ran_h, self._position_h, saved = cycle.advance(self._position_h, elapsed_h)
            unsaved_h = cycle.running_in_h(self._position_h) if saved else ran_h
        if saved:
            if log.touched_by:
                log.add(self._work(max(0.0, ran_h - unsaved_h), pace, bool(corrupting)))
            log.save()
        if cycle:
            log.add(self._work(unsaved_h, pace, bool(corrupting)))
        self._done += self._done_in(ran_h, pace)
        if self._ledger.measuring:
            self._book(elapsed_h, ran_h, pace, bool(corrupting))

    def pause(self, heading: str, elapsed_h: float, accelerators_down: int = 0) -> None:
        """Book time in which the job holds its hosts and does no work."""
        down = accelerators_down and min(accelerators_down, self.plan.accelerators)
        for time in self._times():
            time.held[heading] += elapsed_h * (self.plan.accelerators - down)
            if down:
                time.hung_on_down_hosts += elapsed_h * down

    def wait(self, elapsed_h: float, accelerators: int) -> None:
        for time in self._times():
            time.waiting += elapsed_h * accelerators

    def misfit(self, elapsed_h: float, accelerators_down: int) -> None:
        """Book what the job asked for and does not hold, or holds and did not ask for."""
        plan = self.plan
        self.wait(elapsed_h, plan.asked - plan.accelerators)
        unused = plan.padding - max(0, accelerators_down - plan.accelerators)
        self._ledger.today.stranded += elapsed_h * unused

    def save(self) -> None:
        self._position_h = 0.0
        self._log.save()

    def is_touched_by(self, spell: Corruption) -> bool:
        return spell in self._log.touched_by

    def roll_back(self, before: Corruption | None = None) -> float:
        """Move sound work that is given back to `lost_work`, on the days that it was done. Returns it."""
        total = 0.0
        for work in self._log.take_back(before):
            self._done -= work.done
            self._account.steps_kept -= work.steps
            lost = work.useful + work.slow_network + work.stragglers + work.stale_offsets
            total += lost
            for time in (work.day.jobs, self._account.time):
                held = time.held
                held["lost_work"] += lost
                held["useful"] -= work.useful
                if lost != work.useful:
                    held["slow_network"] -= work.slow_network
                    held["stragglers"] -= work.stragglers
                    held["stale_offsets"] -= work.stale_offsets
        self._position_h = 0.0
        return total

    def finish(self) -> None:
        """Make the count of steps exact, which rounding leaves a hair off."""
        if not self.plan.is_queued:
            self._account.steps_kept += self.goal - self._done

    @property
    def left(self) -> float:
        return max(0.0, self.goal - self._done)

    @property
    def pauses_to_write(self) -> bool:
        return self._cycle is not None and self._cycle.write_h > 0 and self._cycle.interval_h < math.inf

    def set_write_h(self, write_h: float) -> None:
        """A write that is under way keeps the share of it that is done."""
        assert self._cycle
        self._position_h = self._position_in(cycle := Cycle(self._cycle.interval_h, write_h))
        self._cycle = cycle

    def share_unsaved(self) -> float:
        """How much of a write it takes to save now."""
        if not self._cycle or self._position_h <= SAME_INSTANT_H:
            return 0.0
        return self.until_saved_h() / self._cycle.write_h if self._cycle.write_h else 1.0

    def until_saved_h(self) -> float:
        return self._cycle.until_saved_h(self._position_h) if self._cycle else 0.0

    def until_writing_h(self) -> float:
        return max(0.0, self._cycle.interval_h - self._position_h) if self._cycle else 0.0

    def until_finished_h(self, step_h: float, healthy_step_h: float, *, as_planned: bool = False) -> float:
        """With steps of this length, and writes as they are now or as they were planned.

        A long job's steps count from time 0, so it cannot finish in the warm-up.
        """
        if self.goal == math.inf or not (self.plan.is_queued or self._ledger.measuring):
            return math.inf
        unit_h = step_h / healthy_step_h if self.plan.is_queued else step_h
        running_h, cycle = self.left * unit_h / self.plan.size, self.plan.cycle if as_planned else self._cycle
        return cycle.elapsed_for_h(self._position_in(cycle), running_h) if cycle else running_h

    def _position_in(self, cycle: Cycle) -> float:
        if cycle is self._cycle or not self._cycle or self._position_h <= cycle.interval_h:
            return self._position_h
        return cycle.interval_h + cycle.write_h * (1 - self.share_unsaved())

    def _done_in(self, ran_h: float, pace: Pace) -> float:
        if self.plan.is_queued:
            return ran_h * pace.useful * self.plan.size
        return ran_h / pace.step_h * self.plan.size if self._ledger.measuring else 0.0

    def _times(self) -> tuple[JobTime, ...]:
        return (self._ledger.today.jobs, self._account.time) if self._ledger.measuring else ()

    def _work(self, ran_h: float, pace: Pace, corrupt: bool) -> Work:
        day, done, running = self._ledger.today, self._done_in(ran_h, pace), ran_h * self.plan.accelerators
        if corrupt or not self._ledger.measuring:
            return Work(day, done)
        return Work(
            day,
            done,
            0.0 if self.plan.is_queued else done,
            running * pace.useful,
            running * pace.slow_network,
            running * pace.stragglers,
            running * pace.stale_offsets,
        )

    def _book(self, elapsed_h: float, ran_h: float, pace: Pace, corrupt: bool) -> None:
        account, accelerators, steps = self._account, self.plan.accelerators, ran_h / pace.step_h
        for time in self._times():
            book_running(time, ran_h * accelerators, pace, corrupt)
            time.held["checkpointing"] += (elapsed_h - ran_h) * accelerators
        if self.plan.is_queued:
            return
        account.steps_kept += 0.0 if corrupt else steps * self.plan.size
        account.steps_run += steps
        account.running_h += ran_h
        account.allreduce_s += steps * pace.allreduce_s
        account.exposed_s += steps * pace.condition.exposed_s
        if pace.saved_h:
            account.saved_h += steps * pace.saved_h
            account.steps_slowed += steps if pace.saved_h < -1e-9 * pace.step_h else 0.0
        account.steps.add(pace.condition, steps)
