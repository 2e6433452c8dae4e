"""What a job does about faults, repairs and other jobs."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, get_args

from fleetsim.policies.degraded import DegradedPolicy
from fleetsim.policies.drain import DrainChoice, DrainPolicy, DrainView
from fleetsim.policies.registry import consult
from fleetsim.scenario.draws import mean_of
from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.placement import Site
from fleetsim.sim.hosts.faults import Corruption
from fleetsim.sim.hosts.host import Host
from fleetsim.sim.streams import derive, keyed, label
from fleetsim.sim.workload.eviction import evicted_by, view_of, wants_eviction
from fleetsim.sim.workload.lifecycle import (
    HUNG,
    RESTARTING,
    RUNNING,
    SAVED,
    SAVING,
    SET_ASIDE,
    WAITING,
    Identity,
    Lifecycle,
)
from fleetsim.sim.workload.poison import CrashRecord
from fleetsim.sim.workload.progress import Progress
from fleetsim.sim.workload.tenancy import Floor

_STOP = label("stop")


class Luggage(NamedTuple):
    """What a job that has run takes to another cluster, besides its checkpoint."""

    stopped_by: int
    key: int
    is_poison: bool
    arrives_h: float = -math.inf


class Job(Lifecycle):
    """It changes hosts only when the scheduler calls it, and asks for that through `notify`."""

    __slots__ = ("_after_saving", "_crashes", "_must_restart", "_reviewed", "_stopped_by", "placed_h")

    def __init__(
        self, floor: Floor, who: Identity, progress: Progress, notify: Callable[[Any], None]
    ) -> None:
        super().__init__(floor, who, progress, notify)
        self.placed_h = -math.inf
        self._stopped_by: int | None = None  # The key of what lies behind the next restart.
        self._must_restart = False  # After its checkpoint, even if it keeps all its hosts.
        self._after_saving: Callable[[], bool] | None = None
        self._reviewed: object = None  # The known faults that the policy has already chosen to live with.
        quarantine = self.plan.scenario.scheduler.quarantine
        self._crashes = None if quarantine.crashes is None else CrashRecord(quarantine)

    def start(self, footprint: Footprint, site: Site) -> None:
        self._book()
        self.placed_h = self._env.now
        self._occupy(footprint, site)
        accelerators = self._progress.plan.accelerators
        self.story.note("started" if self._stopped_by is None else "resumed", accelerators)
        if self.is_shrunk:
            self.story.note("shrunk", accelerators)
        self._start_over()

    def gains_by_growing(self, footprint: Footprint) -> bool:
        """Whether it would finish sooner, for all that it must save and restart."""
        plan, spec = self._progress.plan, self.plan.spec
        saved_h = (self.expected_end_h() - self._env.now) * (1 - plan.size / self.plan.on(footprint).size)
        return saved_h > (plan.cycle.write_h if plan.cycle else 0.0) + mean_of(spec.restart_min) / 60

    def grow(self, footprint: Footprint, site: Site) -> None:
        """It takes the hosts at once, and then saves and restarts."""
        self._book()
        self._stop(SAVING)
        self.tenancy.release(will_return=False)
        self._occupy(footprint, site)
        self.story.note("grown", self._progress.plan.accelerators)
        self._stopped_by, self._must_restart = self._own_key(), True
        self._save()
        self.tenancy.crash_cut_rings()

    def host_changed(self, host: Host) -> None:
        self._book()
        tenancy = self.tenancy
        tenancy.update(host)
        down = tenancy.allocation.lost.get(host.number, 0)
        self._accelerators_down += down - self._down_by_host.pop(host.number, 0)
        if down:
            self._down_by_host[host.number] = down
        if host.holds and self.phase is not HUNG:
            self._crash(host.key)
        elif self.phase is RUNNING:
            self._run()
        if not tenancy.undetected and (self.phase is HUNG or tenancy.suspects):
            self._notify(self)
        tenancy.crash_cut_rings()

    def route_round(self, axes: frozenset[int]) -> None:
        if self._tenancy:
            self._book()
            self._tenancy.truth.route_round(axes)
            if self.phase is RUNNING:
                self._run()

    def follow_throttle(self) -> None:
        self._book()
        self.tenancy.follow_throttle()
        if self.phase is RUNNING:
            self._run()

    @property
    def has_run(self) -> bool:
        return self._stopped_by is not None

    def save_for(self, leave: Callable[[], bool]) -> None:
        """Write a checkpoint, and then go on, unless `leave` has taken the job away."""
        self._book()
        self._after_saving, self._stopped_by = leave, self._own_key()
        self._save()

    def depart(self) -> tuple[float, Luggage | None]:
        """For another cluster: the work that it has left, and what else it takes."""
        self._book()
        if self._tenancy:
            self._leave(SET_ASIDE)
        if self._stopped_by is None:
            return self._progress.left, None
        return self._progress.left, Luggage(self._stopped_by, self._key, self._poison is not None)

    def arrive(self, luggage: Luggage) -> None:
        self._stopped_by, self._key, is_poison, self._arrives_h = luggage
        self._poison = self._poison if is_poison else None
        self.story.note("moved")

    def recall(self, host: int, key: int) -> None:
        """Operators want one of its hosts back. A job that stops for any reason drops it."""
        if self.phase is HUNG:
            self.tenancy.cede()
        elif self.phase in (RUNNING, RESTARTING):
            self._book()
            until_writing_h = self._progress.until_writing_h() if self.phase is RUNNING else 0.0
            choice = self._drain_choice(host, until_writing_h)
            if choice == "job_end" or (choice == "checkpoint" and until_writing_h == math.inf):
                return
            self._stopped_by = key
            if choice == "checkpoint" and until_writing_h:
                self._drain_alarm.set(self._paused_h + until_writing_h, self._save_if_still_recalled)
                return
            if choice == "preempt":
                self._must_restart = True
                self.story.struck("evicted")
                self.story.lose(self._progress.roll_back())
            self._save()

    def preempt(self, by: "Job") -> None:
        self._book()
        self.story.preempted(by.story)
        self.story.lose(self._progress.roll_back())
        self._stopped_by = self._own_key()
        self._leave(WAITING)

    def corruption_found(self, spell: Corruption) -> None:
        self._book()
        if self._progress.is_touched_by(spell):
            lost_h = self._progress.roll_back(spell)
            if self._tenancy and self.phase is not HUNG:
                self._crash(spell.key)
                self._notify(self)
            self.story.lose(lost_h)

    def recover(self) -> None:
        """After a crash or a checkpoint: take spares and restart, or give all hosts back."""
        tenancy = self.tenancy
        if tenancy.undetected:
            return
        self._book()
        leave, self._after_saving = self._after_saving, None
        if leave and self.phase is SAVED and leave():
            return
        if self.phase is HUNG and (aside_h := self._set_aside_h()) is not None:
            self._leave(SET_ASIDE)
            self._alarm.set(aside_h, self._requeue)
            return
        move = tenancy.propose()
        if self.phase is SAVED and not self._must_restart:
            if evicted := evicted_by(move, tenancy):
                self._stopped_by = tenancy.suspects[min(evicted)].faults[-1].key
            elif not tenancy.allocation.lost:  # While it saved, the spare went or the fault cleared.
                self._resume()
                self._notify(self)
                return
            self.story.struck("evicted")
        if move is None:
            self._leave(WAITING)
        else:
            tenancy.move(move)
            self._start_over()

    def review(self) -> bool:
        """Put the known slow hosts to the policy. False if that must wait until more hosts are free."""
        if self.phase not in (RUNNING, RESTARTING) or not self.tenancy.suspects:
            return True
        tenancy = self.tenancy
        leaving = evicted_by(tenancy.propose(), tenancy)
        question = (leaving, tenancy.news) if leaving else None
        if question and question != self._reviewed:
            self._book()
            restarting_h = self._env.now - self.restarted_h if self.phase is RESTARTING else math.inf
            view = view_of(self._progress.plan, tenancy, self._progress, leaving, self._env.now, restarting_h)
            if wants_eviction(self.plan, self._degraded_policy, view):
                self._save()
                return True
            self._reviewed = question
        return leaving == tenancy.suspects.keys()

    @cached_property
    def _degraded_policy(self) -> DegradedPolicy:
        return self.plan.policies.degraded.make()

    @cached_property
    def _drain_policy(self) -> DrainPolicy:
        return self.plan.policies.drain.make()

    def _start_over(self) -> None:
        self._must_restart, self._after_saving = False, None
        self._restart(self._stopped_by)

    def _crash(self, key: int) -> None:
        self._stopped_by = key
        self._stop(HUNG)
        if self._crashes:
            self._crashes.crashed(self._env.now - self.runs_from_h)
        self.story.struck("interrupted")
        self.story.lose(self._progress.roll_back())
        self.tenancy.cede()
        self._floor.ledger.today.interruptions += 1

    def _set_aside_h(self) -> float | None:
        """How long it stays out of the queue after a crash. None if it keeps its other hosts."""
        if self._crashes and (held_h := self._crashes.quarantine_h(self._own_key)) is not None:
            self.story.note("quarantined")
            self._poison = None
            return held_h
        requeue_min = self.plan.spec.requeue_min
        return None if requeue_min is None else keyed(requeue_min, _STOP)(self._own_key()) / 60

    def _requeue(self) -> None:
        self._book()
        self.phase = WAITING
        self._notify(self)

    def _drain_choice(self, host: int, until_writing_h: float) -> str:
        view = DrainView(
            time_h=self._env.now,
            host=host,
            job=self.plan.name,
            job_hosts=self.footprint.hosts,
            priority=self.priority,
            until_checkpoint_h=until_writing_h,
            until_end_h=self.expected_end_h() - self._env.now,
        )
        key, name, _ = self.plan.policies.drain
        return consult(key, name, self._drain_policy, view, get_args(DrainChoice))

    def _save_if_still_recalled(self) -> None:
        if self.tenancy.allocation.lost:
            self._book()
            self._save()

    def _own_key(self) -> int:
        """A new one each time, for the draws of a stop that no fault caused."""
        self._key = derive(self._key, _STOP)
        return self._key
