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
from fleetsim.sim.meter import Load
from fleetsim.sim.workload.plan import transfer_h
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


WAITING, RESTARTING, RUNNING, SAVING, SAVED, HUNG, SET_ASIDE, DONE = Phase


class Identity(NamedTuple):
    number: int
    label: str | int
    """The number of its copy, its number in its class, or its id in the log."""
    key: int
    """For its own draws."""
    priority: int


class Lifecycle:
    def __init__(
        self, floor: Floor, who: Identity, progress: Progress, notify: Callable[[Any], None]
    ) -> None:
        env, plan = floor.env, progress.plan
        self._env, self._floor, self._progress, self._notify = env, floor, progress, notify
        self.who, (self.number, label, self._key, self.priority) = who, who
        self._copy = 0 if plan.is_queued else int(label)
        self.plan = plan
        """At the size that it asked for."""
        self.phase = WAITING
        self.story = Story(env, floor.ledger, plan, label)
        self.restarted_h = self.runs_from_h = self._booked_until_h = env.now
        self._workers: Workers | None = None
        self._tuner: Tuner | None = None
        self._tenancy: Tenancy | None = None
        self._poison = Poison.drawn(env, plan.spec.poison, who.key, floor.strike)
        self._alarm, self._drain_alarm = Alarm(env), Alarm(env)
        self._accelerators_down = 0
        self._down_by_host: dict[int, int] = {}
        self._meter = floor.meter if floor.meter.is_on else None
        self._arrives_h = -math.inf  # When its checkpoint will have come from another cluster.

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
            healthy_h, healthy_h, as_planned=True
        )

    def expected_hold_h(self) -> float:
        """Of a job from the queue that waits to go on, at full size."""
        return mean_of(self.plan.spec.restart_min) / 60 + self._progress.until_finished_h(
            1.0, 1.0, as_planned=True
        )

    def load(self) -> Load:
        if not self._tenancy:
            return Load()
        accelerators = self._progress.plan.accelerators
        if self.phase is not RUNNING:
            return Load(
                accelerators - (min(self._accelerators_down, accelerators) if self.phase is HUNG else 0)
            )
        pace = self._tenancy.truth.pace
        swings = pace.computing < 1 - 1e-9 or self._progress.pauses_to_write
        computing, (_, spared_at_peak, spared) = accelerators * pace.computing, pace.throttling
        return Load(
            accelerators, accelerators, accelerators * spared_at_peak, computing, computing * spared, swings
        )

    def open_day(self) -> None:
        if self.phase is RUNNING:
            self._pace_changed()

    def close_day(self) -> None:
        self._book()
        if self.phase is RUNNING and self._until_finished_h() <= SAME_INSTANT_H:
            self._finish()

    @property
    def _paused_h(self) -> float:
        return self._tuner.pause_h if self._tuner else 0.0

    def _book(self) -> None:
        """Book the time since the last change. Every change of phase, pace or size calls this first."""
        if self._meter:
            self._meter.will_change(self)
        now_h = self._env.now
        if now_h <= self._booked_until_h:
            return
        elapsed_h, self._booked_until_h = now_h - self._booked_until_h, now_h
        progress, plan, phase, tenancy = self._progress, self._progress.plan, self.phase, self._tenancy
        if not tenancy:
            if phase is not DONE:
                progress.wait(elapsed_h, plan.asked)
            return
        if plan.padding or plan is not self.plan:
            progress.misfit(elapsed_h, self._accelerators_down)
        if phase is RUNNING:
            if self._tuner and (paused_h := min(elapsed_h, self._tuner.pause_h)):
                self._tuner.pause_h -= paused_h
                progress.pause("retuning", paused_h)
                plan.account.retuning_h += paused_h * self._floor.ledger.measuring
                elapsed_h -= paused_h
            if elapsed_h:
                progress.run(elapsed_h, tenancy.truth.pace, tenancy.corrupting)
        elif phase is RESTARTING:
            progress.pause("restart", elapsed_h)
            self.story.lose(elapsed_h * plan.accelerators)
        elif phase is HUNG:
            progress.pause("detection", elapsed_h, self._accelerators_down)
            self.story.lose(elapsed_h * plan.accelerators)
        elif phase is SAVING:
            progress.pause("checkpointing", elapsed_h)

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
        restart_h = 0.0 if key is None else plan.restart_min(key) / 60
        if self._arrives_h > now_h:
            restart_h += self._arrives_h - now_h
        self.phase, self.restarted_h, self.runs_from_h = RESTARTING, now_h, now_h + restart_h
        self._accelerators_down, self._down_by_host = 0, {}
        if key is not None and plan.uses_store:
            self.runs_from_h += transfer_h(plan.scenario, plan.spec)
            self._wait_then_transfer(restart_h, plan.spec.checkpoint_gbyte, self._restored)
        elif restart_h > 0:
            self._alarm.set(restart_h, self._resume)
        else:
            self._resume()
        tenancy = self.tenancy
        if tenancy.suspects:
            self._notify(self)
        tenancy.crash_cut_rings()

    def _wait_then_transfer(self, wait_h: float, gbyte: float, on_done: Callable[[], None]) -> None:
        self._alarm.set(wait_h, lambda: self._floor.store.transfer(self.number, gbyte, on_done))

    def _restored(self) -> None:
        """The store may have kept it past the turn that was called for its growth."""
        self.runs_from_h = self._env.now
        self._resume()
        if self.is_shrunk:
            self._notify(self)

    def _resume(self) -> None:
        self._run()
        self.story.shock = None
        if self._poison:
            self._poison.start(self.tenancy.allocation)

    def _run(self) -> None:
        self._book()
        self.phase = RUNNING
        if self._tuner:
            self._tuner.watch()
        if self.plan.uses_store and (cycle := self.plan.cycle) and cycle.interval_h < math.inf:
            spec = self.plan.spec
            between_h = cycle.interval_h + spec.checkpoint_write_s / 3600
            self._floor.store.keep_writing(
                self.number, spec.checkpoint_gbyte, between_h, self._set_write_time
            )
        self._pace_changed()

    def _set_write_time(self, in_store_h: float) -> None:
        self._book()
        self._progress.set_write_h(self.plan.spec.checkpoint_write_s / 3600 + in_store_h)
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
        if self.plan.uses_store:
            self._floor.store.stop(self.number)
        if self._tuner:
            self._tuner.suspend()
        if self._poison:
            self._poison.stop()

    def _save(self) -> None:
        def saved() -> None:
            self._book()
            self._progress.save()
            self.phase = SAVED
            self._notify(self)

        self._stop(SAVING)
        spec = self.plan.spec
        if spec.checkpoint_gbyte and (share := self._progress.share_unsaved()) > 0:
            self._wait_then_transfer(
                share * spec.checkpoint_write_s / 3600, share * spec.checkpoint_gbyte, saved
            )
        elif write_h := self._progress.until_saved_h():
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
        self._leave(DONE)

    def _leave(self, phase: Phase) -> None:
        self.tenancy.release(will_return=phase is WAITING and not self.plan.is_queued)
        self._tenancy, self._progress.plan = None, self.plan
        self._stop(phase)
        self._notify(self)
