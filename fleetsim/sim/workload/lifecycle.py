"""A job as its time passes: its phase, what that books, and the timers that end it."""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.placement import Site
from fleetsim.sim.clock import Alarm
from fleetsim.sim.streams import uniform
from fleetsim.sim.workload.poison import Poison
from fleetsim.sim.workload.progress import Progress
from fleetsim.sim.workload.story import Story
from fleetsim.sim.workload.tenancy import Floor, Tenancy
from fleetsim.sim.workload.tuning import Tuner
from fleetsim.sim.workload.workers import Workers


class Phase(Enum):
    WAITING = auto()
    RESTARTING = auto()
    RUNNING = auto()
    """Its pauses for periodic checkpoints and for new offsets included."""
    SAVING = auto()
    """The checkpoint before an eviction, or before it grows."""
    SAVED = auto()
    """For an instant, until its turn for spares."""
    HUNG = auto()
    """Crashed: until all its crashes are noticed, and its turn for spares comes."""
    SET_ASIDE = auto()
    """In quarantine, or on its way back to the queue."""
    DONE = auto()


class Identity(NamedTuple):
    number: int
    name: str
    key: int
    """For its own draws."""
    priority: int
    copy: int = 0


class Lifecycle:
    def __init__(
        self, floor: Floor, who: Identity, progress: Progress, notify: Callable[[Any], None]
    ) -> None:
        env, plan = floor.env, progress.plan
        self._env, self._floor, self._progress, self._notify = env, floor, progress, notify
        self.number, name, self._key, self.priority, self._copy = who
        self.plan = plan
        """At the size that it asked for."""
        self.phase = Phase.WAITING
        self.story = Story(env, floor.ledger, plan, name)
        self.restarted_h = self.runs_from_h = self._booked_until_h = env.now
        self._workers: Workers | None = None
        self._tuner: Tuner | None = None
        self._tenancy: Tenancy | None = None
        self._poison = Poison.drawn(env, plan.spec.poison, who.key, floor.strike)
        self._alarm, self._drain_alarm = Alarm(env), Alarm(env)
        self._accelerators_down = 0

    @property
    def tenancy(self) -> Tenancy:
        assert self._tenancy is not None
        return self._tenancy

    @property
    def footprint(self) -> Footprint:
        """The present one."""
        return self._progress.plan.footprint

    @property
    def is_shrunk(self) -> bool:
        return self._progress.plan is not self.plan

    def expected_end_h(self) -> float:
        """Of a job that holds hosts, if it ran at its healthy pace from now on."""
        if self._progress.goal == math.inf:
            return math.inf
        healthy_h = self.tenancy.truth.pace.healthy_step_h
        return max(self._booked_until_h, self.runs_from_h) + self._progress.until_finished_h(
            healthy_h, healthy_h
        )

    def expected_hold_h(self) -> float:
        """Of a job from the queue that waits to go on, at full size."""
        return mean_of(self.plan.spec.restart_min) / 60 + self._progress.until_finished_h(1.0, 1.0)

    def open_day(self) -> None:
        if self.phase is Phase.RUNNING:
            self._pace_changed()

    def close_day(self) -> None:
        self._book()
        if self.phase is Phase.RUNNING and self._until_finished_h() <= SAME_INSTANT_H:
            self._finish()

    @property
    def _paused_h(self) -> float:
        return self._tuner.pause_h if self._tuner else 0.0

    def _book(self) -> None:
        """Book the time since the last change. Every change of phase, pace or size calls this first."""
        elapsed_h, self._booked_until_h = self._env.now - self._booked_until_h, self._env.now
        if elapsed_h <= 0:
            return
        progress, plan = self._progress, self._progress.plan
        if self._tenancy and (plan.padding or plan is not self.plan):
            progress.misfit(elapsed_h, self._accelerators_down)
        match self.phase:
            case Phase.RUNNING:
                if self._tuner and (paused_h := min(elapsed_h, self._tuner.pause_h)):
                    self._tuner.pause_h -= paused_h
                    progress.pause("retuning", paused_h)
                    plan.account.retuning_h += paused_h * self._floor.ledger.measuring
                    elapsed_h -= paused_h
                if elapsed_h:
                    progress.run(elapsed_h, self.tenancy.truth.pace, self.tenancy.corrupting)
            case Phase.HUNG:
                progress.pause("detection", elapsed_h, self._accelerators_down)
                self.story.lose(elapsed_h * plan.accelerators)
            case Phase.RESTARTING:
                progress.pause("restart", elapsed_h)
                self.story.lose(elapsed_h * plan.accelerators)
            case Phase.SAVING:
                progress.pause("checkpointing", elapsed_h)
            case Phase.WAITING | Phase.SET_ASIDE:
                progress.wait(elapsed_h, plan.asked)

    def _occupy(self, footprint: Footprint, site: Site) -> None:
        plan = self._progress.plan = self.plan.on(footprint)
        if plan.spec.has_unlike_workers and not (self._workers and self._workers.plan is plan):
            self._workers = Workers(plan, self._copy)
            if plan.spec.shares_links:
                self._tuner = Tuner(self._env, plan, self._copy, self._workers, self._retune)
        allocation = self._floor.capacity.allocate(self.number, footprint, site, plan.spec.stress)
        self._tenancy = Tenancy(plan, self._workers, allocation, self._floor)

    def _restart(self, key: int | None) -> None:
        """`key` is that of what stopped the job. With none, it has not run before, and starts at once."""
        plan, now_h = self.plan, self._env.now
        restart_h = 0.0 if key is None else plan.restart_min(uniform(key, plan.restart_label)) / 60
        self.phase, self.restarted_h, self.runs_from_h = Phase.RESTARTING, now_h, now_h + restart_h
        self._accelerators_down = 0
        if restart_h > 0:
            self._alarm.set(restart_h, self._resume)
        else:
            self._resume()
        if self.tenancy.suspects:
            self._notify(self)
        self.tenancy.crash_cut_rings()

    def _resume(self) -> None:
        self._run()
        self.story.shock = None
        if self._poison:
            self._poison.start(self.tenancy.allocation)

    def _run(self) -> None:
        self._book()
        self.phase = Phase.RUNNING
        if self._tuner:
            self._tuner.watch()
        self._pace_changed()

    def _retune(self) -> None:
        self._book()
        if self._tuner and self._tuner.retune():
            self.plan.account.counts["retuned"] += self._floor.ledger.measuring
            self._pace_changed()

    def _stop(self, phase: Phase) -> None:
        self.phase = phase
        self._alarm.cancel()
        self._drain_alarm.cancel()
        if self._tuner:
            self._tuner.suspend()
        if self._poison:
            self._poison.stop()

    def _save(self) -> None:
        def saved() -> None:
            self._book()
            self._progress.save()
            self.phase = Phase.SAVED
            self._notify(self)

        self._stop(Phase.SAVING)
        if write_h := self._progress.until_saved_h():
            self._alarm.set(write_h, saved)
        else:
            saved()

    def _until_finished_h(self) -> float:
        pace = self.tenancy.truth.pace
        return self._paused_h + self._progress.until_finished_h(pace.step_h, pace.healthy_step_h)

    def _pace_changed(self) -> None:
        """A long job's finish is watched for only on its day, so that void timeouts do not pile up."""
        if self._progress.goal < math.inf:
            remaining_h = self._until_finished_h()
            if self.plan.is_queued or self._env.now + remaining_h <= self._floor.ledger.today.start_h + 24:
                self._alarm.set(remaining_h, self._finish)
            else:
                self._alarm.cancel()

    def _finish(self) -> None:
        self._book()
        self._progress.finish()
        self.story.note("finished")
        self.plan.account.last_finish_h = self._env.now
        self.plan.account.ask(-self.plan.asked, self._env.now)
        self._leave(Phase.DONE)

    def _leave(self, phase: Phase) -> None:
        self.tenancy.release(will_return=phase is Phase.WAITING and not self.plan.is_queued)
        self._tenancy, self._progress.plan = None, self.plan
        self._stop(phase)
        self._notify(self)
