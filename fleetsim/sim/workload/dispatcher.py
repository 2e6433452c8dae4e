"""One pass over the jobs that want hosts, in their order."""

import heapq
import math
from collections.abc import Callable, Mapping
from itertools import islice

from simpy import Environment

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.scenario.geometry import Footprint
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.survey import Survey
from fleetsim.sim.workload.job import Job
from fleetsim.sim.workload.lifecycle import Phase
from fleetsim.sim.workload.lines import BACKFILL_DEPTH, NEW, SHRUNK, Kind, Line, Lines, Order
from fleetsim.sim.workload.outlook import Outlook, Reservation
from fleetsim.sim.workload.plan import JobPlan
from fleetsim.sim.workload.preemption import Bid, Preemptor, Takeover
from fleetsim.sim.workload.sizing import Offer, largest_offer, offer_to_grow

_Turn = tuple[Order, Line | Job, int]
"""A job that would grow, or a line and a place in it."""


class Dispatcher:
    """The first job that does not fit gets a reservation, which later jobs from the queue must respect."""

    def __init__(
        self,
        env: Environment,
        scenario: Scenario,
        lines: Lines,
        outlook: Outlook,
        survey: Survey,
        joining_h: Mapping[range, float],
        take: Callable[[Line, int], Job],
        on_placed: Callable[[Job], None],
    ) -> None:
        self._env, self._lines, self._outlook, self._survey = env, lines, outlook, survey
        self._joining_h, self._take, self._on_placed = joining_h, take, on_placed
        self._backfill = scenario.queue.backfill if scenario.queue.has_jobs else "greedy"
        self._hot_spares, self._has_queue = scenario.scheduler.hot_spares, scenario.queue.has_jobs
        self.shrunk: dict[int, Job] = {}
        self._passed: list[Kind] = []
        self._reservations: dict[Kind, Reservation | None] = {}
        self._just_reserved = self._is_backfilling = False
        self._preemptor = Preemptor(env, outlook, survey)

    def forget_reservations(self) -> None:
        """They hold for as long as jobs only end when they should, or start where they delay nobody."""
        self._reservations.clear()

    def dispatch(self) -> None:
        """Line by line until one holds the rest up, and then only the lines that could pass it."""
        turns = self._turns()
        self._look_afresh()
        while turns:
            order, who, place = heapq.heappop(turns)
            if isinstance(who, Job):
                if self._grow(who):
                    return
                continue
            found = self._opening(who, place)
            if isinstance(found, int):
                heapq.heappush(turns, (who.order(found), who, found))
            elif found is None:
                if not self._is_backfilling:
                    self._pass_over(who, turns)
            else:
                self._start(who, place, found)
                if isinstance(found, Takeover):  # Its victims join the lines, which calls another turn.
                    return
                if not who.kind.plan.is_queued:  # What a static pod kept for it may now suit another.
                    turns = self._turns()
                elif not self._is_backfilling:
                    self._call_next(order, turns)
                elif place < len(who.waiters):
                    heapq.heappush(turns, (who.order(place), who, place))

    def could_start(self, plan: JobPlan, priority: int) -> Footprint | None:
        """For a job that is not in line: on free hosts or by preempting, and ahead of no job in the queue."""
        if self._has_queue and self._lines.top_priority >= priority:
            return None
        if offer := largest_offer(plan, self._survey, self._hot_spares):
            return offer.footprint
        self._preemptor.forget()
        if self._outlook.outranks_any(priority) and self._takeover(Kind(plan, priority, NEW, False), None):
            return plan.footprints[0]
        return None

    def _look_afresh(self) -> None:
        self._just_reserved = False
        self._preemptor.forget()

    def _turns(self) -> list[_Turn]:
        self._passed, self._is_backfilling = [], False
        turns: list[_Turn] = [((-job.priority, SHRUNK, job.number), job, 0) for job in self.shrunk.values()]
        heapq.heapify(turns)
        self._call_next(None, turns)
        return turns

    def _call_next(self, after: Order | None, turns: list[_Turn]) -> None:
        if line := self._lines.next_after(after):
            heapq.heappush(turns, (line.order(0), line, 0))

    def _pass_over(self, line: Line, turns: list[_Turn]) -> None:
        order = line.order(0)
        if not (turns or self._lines.next_after(order)):
            return
        if self._backfill != "greedy":
            self._passed.append(line.kind)
            if not self._reservation():
                self._call_next(order, turns)
                return
        self._is_backfilling = True
        for other in self._might_start(line.kind.priority):
            if other.order(0) > order:
                heapq.heappush(turns, (other.order(0), other, 0))

    def _might_start(self, top_priority: int) -> list[Line]:
        """By counts alone, so these are no fewer than the lines for which there is an opening."""
        hosts, priority, shortest_h = self._lines.index.columns()
        fits = hosts <= self._survey.free_hosts
        if self._outlook.outranks_any(top_priority):
            reach = self._preemptor.most_hosts(top_priority)
            fits |= (hosts <= reach) & (priority > self._outlook.lowest_priority)
        if reservation := self._reservation():
            ahead_h = reservation.start_h - self._env.now + SAME_INSTANT_H
            harmless = (shortest_h <= ahead_h) | (hosts <= reservation.slack + self._hot_spares)
            if self._outlook.preempt_after_h <= ahead_h:
                harmless |= priority < reservation.priority
            fits &= harmless
        return self._lines.index.chosen(fits)

    def _opening(self, line: Line, place: int) -> Offer | Takeover | int | None:
        """For the job at this place; or else the next place in the line for whose job there is one."""
        kind, survey = line.kind, self._survey
        offer = largest_offer(kind.plan, survey, self._spares_left_by(kind))
        may_preempt = self._outlook.outranks_any(kind.priority)
        if not (offer or may_preempt):
            return None
        reservation = self._reservation() if kind.plan.is_queued else None
        if reservation is None:
            return offer or self._takeover(kind, None)
        if self._backfill == "none":
            return None
        size = kind.plan.on(offer.footprint if offer else kind.plan.footprints[0]).size
        longest_h = self._longest_h(kind, reservation) * size
        is_short = line.waiters[place].hold_h <= longest_h
        if offer is None:
            return self._takeover(kind, None if is_short else reservation)
        if is_short or not reservation.hosts[offer.site.hosts].any():
            return offer
        if 0 < offer.footprint.share <= reservation.room:
            return offer
        if elsewhere := largest_offer(kind.plan, survey, self._spares_left_by(kind), reservation.hosts):
            return elsewhere
        if not self._just_reserved and offer.footprint.hosts <= reservation.slack:
            self.forget_reservations()  # Other hosts may serve it as well by now.
            return self._opening(line, place)
        later = enumerate(islice(line.waiters, place + 1, BACKFILL_DEPTH), place + 1)
        return next((other for other, waiter in later if waiter.hold_h <= longest_h), None)

    def _longest_h(self, kind: Kind, reservation: Reservation) -> float:
        """For which a job may hold reserved hosts. Any time will do if it can be preempted by then."""
        ahead_h = reservation.start_h - self._env.now + SAME_INSTANT_H
        is_ripe_by_then = kind.priority < reservation.priority and self._outlook.preempt_after_h <= ahead_h
        return math.inf if is_ripe_by_then else ahead_h

    def _reservation(self) -> Reservation | None:
        """That of the first job passed over in this turn that can expect to start at all."""
        for kind in self._passed:
            known = self._reservations.get(kind)
            if kind not in self._reservations or (known and known.start_h < self._env.now):
                spares = self._spares_left_by(kind)
                known = self._outlook.reserve(kind.plan.footprints[0], kind.priority, spares, self._joining_h)
                self._reservations = {k: None for k, other in self._reservations.items() if other is None}
                self._reservations[kind], self._just_reserved = known, True
                self._preemptor.forget()
            if known:
                return known
        return None

    def _takeover(self, kind: Kind, avoiding: Reservation | None) -> Takeover | None:
        hosts = avoiding.hosts if avoiding else None
        bid = Bid(kind.plan.footprints[0], kind.priority, self._spares_left_by(kind), hosts)
        found = self._preemptor.takeover(bid)
        return found if found and found.victims else None

    def _start(self, line: Line, place: int, found: Offer | Takeover) -> None:
        reservation = self._reservation() if self._is_backfilling and line.kind.plan.is_queued else None
        job = self._take(line, place)
        for victim in found.victims if isinstance(found, Takeover) else ():
            victim.preempt(job)
        job.start(found.footprint if isinstance(found, Offer) else job.plan.footprints[0], found.site)
        self._on_placed(job)
        self._look_afresh()
        if not reservation or (reservation.room and reservation.hosts[found.site.hosts].any()):
            self.forget_reservations()

    def _grow(self, job: Job) -> bool:
        """A job that has only just restarted loses nothing by it. Its checkpoint calls another turn."""
        since_h = self._env.now - job.restarted_h
        is_due = job.phase is Phase.RUNNING and since_h >= job.plan.spec.regrow_after_h - SAME_INSTANT_H
        if is_due or (not since_h and job.phase in (Phase.RUNNING, Phase.RESTARTING)):
            offer = offer_to_grow(job, self._survey, self._hot_spares)
            if offer and (not since_h or job.gains_by_growing(offer.footprint)) and not self._reservation():
                job.grow(*offer)
                self._on_placed(job)
                self.forget_reservations()
                return job.phase is not Phase.SAVING
        return False

    def _spares_left_by(self, kind: Kind) -> int:
        return 0 if kind.may_take_spares else self._hot_spares
