"""The life of one copy of a training job."""

import math
from collections.abc import Callable
from enum import Enum, auto

from simpy import Environment

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.sim.clock import Alarm
from fleetsim.sim.hosts.faults import Corruption
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.ledger import JobAccount, Ledger
from fleetsim.sim.streams import uniform
from fleetsim.sim.workload.eviction import evicted_by, view_of, wants_eviction
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.progress import Progress
from fleetsim.sim.workload.tenancy import Tenancy
from fleetsim.sim.workload.tuning import Tuner
from fleetsim.sim.workload.workers import Workers


class Phase(Enum):
    WAITING = auto()
    RESTARTING = auto()
    RUNNING = auto()
    """Its pauses for periodic checkpoints and for new offsets included."""
    SAVING = auto()
    """The checkpoint before an eviction."""
    SAVED = auto()
    """For an instant, until its turn for spares."""
    HUNG = auto()
    """Crashed: until all its crashes are noticed, and its turn for spares comes."""
    DONE = auto()


class Job:
    """It changes hosts only when the scheduler calls it, and asks for that through `notify`."""

    def __init__(
        self,
        env: Environment,
        number: int,
        plan: JobPlan,
        copy: int,
        ledger: Ledger,
        notify: Callable[["Job"], None],
    ) -> None:
        self._env, self._ledger, self._notify = env, ledger, notify
        self.number, self.plan = number, plan
        self.phase = Phase.WAITING
        self._account = ledger.accounts.setdefault(plan.name, JobAccount())
        self._progress = Progress(plan, ledger, self._account)
        self._policy = plan.policies.degraded.make()
        self.workers = Workers(plan, copy) if plan.spec.has_unlike_workers else None
        self._tuner: Tuner | None = None
        if self.workers and plan.spec.shares_links:
            self._tuner = Tuner(env, plan, copy, self.workers, self._retune)
        self._tenancy: Tenancy | None = None
        self._alarm = Alarm(env)
        self._booked_until_h = self._restarted_h = env.now
        self._accelerators_down = 0
        self._stopped_by: int | None = None  # The key of the fault behind the next restart.
        self._reviewed: object = None  # The known faults that the policy has already chosen to live with.

    @property
    def tenancy(self) -> Tenancy:
        assert self._tenancy is not None
        return self._tenancy

    def start(self, tenancy: Tenancy) -> None:
        """Only a job that has run before pays for a restart."""
        self._book()
        self._tenancy = tenancy
        self._restart()

    def host_changed(self, host: Host) -> None:
        self._book()
        tenancy = self.tenancy
        tenancy.update(host)
        self._accelerators_down = sum(tenancy.allocation.lost.values())
        if host.holds and self.phase is not Phase.HUNG:
            self._crash(host.key)
        elif self.phase is Phase.RUNNING:
            self._run()
        if not tenancy.undetected and (self.phase is Phase.HUNG or tenancy.suspects):
            self._notify(self)
        tenancy.crash_cut_rings()

    def route_round(self, axes: frozenset[int]) -> None:
        if self._tenancy:
            self._book()
            self._tenancy.truth.route_round(axes)
            if self.phase is Phase.RUNNING:
                self._run()

    def recall(self, key: int) -> None:
        """Operators want one of its hosts back. A job that has stopped drops it anyway."""
        if self.phase is Phase.HUNG:
            self.tenancy.cede()
        elif self.phase in (Phase.RUNNING, Phase.RESTARTING):
            self._book()
            self._stopped_by = key
            self._save()

    def corruption_found(self, spell: Corruption) -> None:
        self._book()
        if self.phase is not Phase.DONE and self._progress.is_touched_by(spell):
            self._progress.roll_back(spell)
            if self.phase not in (Phase.WAITING, Phase.HUNG):
                self._crash(spell.key)
                self._notify(self)

    def recover(self) -> None:
        """After a crash or an eviction's checkpoint: take spares and restart, or give all hosts back."""
        tenancy = self.tenancy
        if tenancy.undetected:
            return
        self._book()
        move = tenancy.propose()
        if self.phase is Phase.SAVED:
            if evicted := evicted_by(move, tenancy):
                self._stopped_by = tenancy.suspects[min(evicted)].faults[-1].key
            elif (
                not tenancy.allocation.lost
            ):  # While it saved, the spare went elsewhere or the fault cleared.
                self._run()
                self._notify(self)
                return
            self._account.evictions += self._ledger.measuring
        if move is None:
            self._leave(Phase.WAITING)
        else:
            tenancy.move(move)
            self._restart()

    def review(self) -> bool:
        """Put the known slow hosts to the policy. False if that must wait until more hosts are free."""
        if self.phase not in (Phase.RUNNING, Phase.RESTARTING) or not self.tenancy.suspects:
            return True
        tenancy = self.tenancy
        leaving = evicted_by(tenancy.propose(), tenancy)
        question = (leaving, tenancy.news) if leaving else None
        if question and question != self._reviewed:
            self._book()
            restarting_h = self._env.now - self._restarted_h if self.phase is Phase.RESTARTING else math.inf
            view = view_of(self.plan, tenancy, self._progress, leaving, self._env.now, restarting_h)
            if wants_eviction(self.plan, self._policy, view):
                self._save()
                return True
            self._reviewed = question
        return leaving == tenancy.suspects.keys()

    def open_day(self) -> None:
        if self.phase is Phase.RUNNING:
            self._watch_for_finish()

    def close_day(self) -> None:
        self._book()
        if self.phase is Phase.RUNNING and self._until_finished_h() <= SAME_INSTANT_H:
            self._finish()

    def _book(self) -> None:
        """Book the time since the last change. Every change of phase or pace calls this first."""
        elapsed_h, self._booked_until_h = self._env.now - self._booked_until_h, self._env.now
        if elapsed_h <= 0:
            return
        match self.phase:
            case Phase.RUNNING:
                if self._tuner and (paused_h := min(elapsed_h, self._tuner.pause_h)):
                    self._tuner.pause_h -= paused_h
                    self._progress.pause("retuning", paused_h, 0)
                    elapsed_h -= paused_h
                if elapsed_h:
                    self._progress.run(elapsed_h, self.tenancy.truth.pace, self.tenancy.corrupting)
            case Phase.HUNG:
                self._progress.pause("detection", elapsed_h, self._accelerators_down)
            case Phase.RESTARTING:
                self._progress.pause("restart", elapsed_h, 0)
            case Phase.SAVING:
                self._progress.pause("checkpointing", elapsed_h, 0)
            case Phase.WAITING:
                self._progress.wait(elapsed_h)

    def _crash(self, key: int) -> None:
        self._stopped_by = key
        self._stop(Phase.HUNG)
        self._progress.roll_back()
        self.tenancy.cede()
        self._ledger.today.interruptions += 1
        self._account.interruptions += self._ledger.measuring

    def _restart(self) -> None:
        self.phase, self._restarted_h, self._accelerators_down = Phase.RESTARTING, self._env.now, 0
        key, plan = self._stopped_by, self.plan
        restart_min = 0.0 if key is None else plan.restart_min(uniform(key, plan.restart_label))
        if restart_min > 0:
            self._alarm.set(restart_min / 60, self._run)
        else:
            self._run()
        if self.tenancy.suspects:
            self._notify(self)
        self.tenancy.crash_cut_rings()

    def _run(self) -> None:
        self._book()
        self.phase = Phase.RUNNING
        if self._tuner:
            self._tuner.watch()
        self._watch_for_finish()

    def _retune(self) -> None:
        self._book()
        if self._tuner and self._tuner.retune():
            self._account.retunes += self._ledger.measuring
            self._watch_for_finish()

    def _stop(self, phase: Phase) -> None:
        self.phase = phase
        self._alarm.cancel()
        if self._tuner:
            self._tuner.suspend()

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
        pause_h = self._tuner.pause_h if self._tuner else 0.0
        return pause_h + self._progress.until_finished_h(self.tenancy.truth.pace.step_h)

    def _watch_for_finish(self) -> None:
        """Only within today, so that void timeouts do not pile up in the event queue."""
        if self.plan.spec.steps is not None:
            remaining_h = self._until_finished_h()
            if self._env.now + remaining_h <= self._ledger.today.start_h + 24:
                self._alarm.set(remaining_h, self._finish)
            else:
                self._alarm.cancel()

    def _finish(self) -> None:
        self._book()
        self._progress.finish()
        self._account.finishes_h.append(self._env.now)
        self._leave(Phase.DONE)

    def _leave(self, phase: Phase) -> None:
        self.tenancy.release(will_return=phase is Phase.WAITING)
        self._tenancy = None
        self._stop(phase)
        self._notify(self)
