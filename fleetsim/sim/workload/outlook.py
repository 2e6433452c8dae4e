"""What the scheduler knows of each held host: when it will be free, and who may take it sooner."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from simpy import Environment

from fleetsim.models.arrays import Floats
from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.scenario.geometry import Footprint
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.capacity import Capacity
from fleetsim.sim.capacity.placement import Mask
from fleetsim.sim.capacity.pool import Numbers
from fleetsim.sim.workload.job import Job


class Reservation(NamedTuple):
    """The hosts on which a waiting job is expected to start, and when."""

    start_h: float
    hosts: Mask
    priority: int
    slack: int
    """How many other hosts will be free by then."""
    room: int
    """The accelerators of its own host that a job smaller than a host will leave free."""


class Holders(NamedTuple):
    """An array for each, by host. Of several jobs on a host, each has the largest."""

    end_h: Floats
    ripe_h: Floats
    """From when it may be preempted."""
    priority: Floats
    accelerators: Floats
    number: Floats


class Outlook:
    """The arrays are brought up to date only when they are read."""

    def __init__(self, env: Environment, scenario: Scenario, capacity: Capacity) -> None:
        self._env, self._capacity, self._count = env, capacity, scenario.fleet.hosts
        after_h = scenario.scheduler.preempt_after_h
        self.preempt_after_h = math.inf if after_h is None else after_h
        self._table = np.zeros((len(Holders._fields), 0))
        self._placed: dict[int, Job] = {}
        self._priorities: Counter[int] = Counter()
        self._shared_host: dict[int, int] = {}
        self._rows: dict[int, tuple[float, ...]] = {}
        self._stale_jobs: dict[int, Job] = {}
        self._stale_hosts: set[int] = set()
        self._per_host = scenario.fleet.accelerators_per_host
        self._seats = np.zeros((len(Holders._fields), 0, self._per_host))
        self._stale_seats: set[int] = set()

    def placed(self, job: Job) -> None:
        """Or moved, or restarted."""
        if job.plan.footprint.share:
            self.left(job)
        if job.number not in self._placed:
            self._placed[job.number] = job
            self._priorities[job.priority] += 1
        if job.plan.footprint.share:
            host = self._shared_host[job.number] = job.tenancy.allocation.hosts.item()
            self._stale_hosts.add(host)
        else:
            self._stale_jobs[job.number] = job

    def left(self, job: Job) -> None:
        if self._placed.pop(job.number, None):
            self._priorities[job.priority] -= 1
            if not self._priorities[job.priority]:
                del self._priorities[job.priority]
            if job.plan.footprint.share:
                self._stale_hosts.add(self._shared_host.pop(job.number))
                self._rows.pop(job.number, None)
            else:
                self._stale_jobs.pop(job.number, None)

    def all_placed(self) -> list[Job]:
        return list(self._placed.values())

    @property
    def lowest_priority(self) -> float:
        return min(self._priorities, default=math.inf)

    def outranks_any(self, priority: int) -> bool:
        return self.preempt_after_h < math.inf and self.lowest_priority < priority

    def jobs_on(self, host: int) -> list[Job]:
        return [self._placed[number] for number in self._capacity.holders_of(host)]

    def is_ripe(self, job: Job) -> bool:
        return job.placed_h + self.preempt_after_h <= self._env.now + SAME_INSTANT_H

    def holders(self) -> Holders:
        """They mean nothing for a host that no job holds."""
        if not self._table.size:
            self._table = np.zeros((len(Holders._fields), self._count))
        for job in self._stale_jobs.values():
            self._table[:, job.tenancy.allocation.hosts] = np.array(self._row(job))[:, None]
        for host in self._stale_hosts:
            tenants = [job for job in self.jobs_on(host) if job.plan.footprint.share]
            for job in tenants:
                if job.number not in self._rows:
                    self._rows[job.number] = self._row(job)
            if tenants:
                self._table[:, host] = list(
                    map(max, zip(*(self._rows[j.number] for j in tenants), strict=True))
                )
        self._stale_seats |= self._stale_hosts
        self._stale_jobs.clear()
        self._stale_hosts.clear()
        return Holders(*self._table)

    def rooms(self) -> tuple[Numbers, Holders]:
        """The shared and partial hosts that take jobs. For each, a row with the holder of each accelerator.

        Where one is free or dead, its figures are infinite.
        """
        self.holders()
        if not self._seats.size:
            self._seats = np.full((len(Holders._fields), self._count, self._per_host), math.inf)
        for host in self._stale_seats:
            tenants = (job for job in self.jobs_on(host) if job.plan.footprint.share)
            seats = [self._rows[job.number] for job in tenants for _ in range(job.plan.footprint.share)]
            self._seats[:, host] = math.inf
            self._seats[:, host, : len(seats)] = np.transpose(seats)
        self._stale_seats.clear()
        survey, has_tenants = self._capacity.survey, Holders(*self._seats).number[:, 0] < math.inf
        hosts = np.flatnonzero(survey.shareable() & (has_tenants | (survey.room > 0)))
        return hosts, Holders(*self._seats[:, hosts])

    def reserve(
        self, footprint: Footprint, priority: int, spares: int, joining_h: Mapping[range, float]
    ) -> Reservation | None:
        """None if the job could not start even once all jobs that will end had ended."""
        survey, now_h = self._capacity.survey, self._env.now

        def gone_h(jobs: Holders) -> Floats:
            # A job that is overdue may end at any moment, and yet a free host is sooner.
            ends_h = np.where(jobs.priority < priority, np.minimum(jobs.end_h, jobs.ripe_h), jobs.end_h)
            return np.maximum(ends_h, now_h + SAME_INSTANT_H)

        free_h = np.where(survey.held(), gone_h(self.holders()), math.inf)
        free_h[survey.free()] = now_h
        for hosts, time_h in joining_h.items():
            free_h[hosts.start : hosts.stop] = time_h
        survey.keep_spares(free_h, spares)
        if footprint.share:
            shared, seats = self.rooms()
            seats_h = gone_h(seats)
            free_h[shared] = cost_of_room(seats_h, footprint.share - survey.room[shared])
        if (soonest := survey.cheapest(footprint, free_h)) is None:
            return None
        start_h, room = float(free_h[soonest.hosts].max()), 0
        # Of the hosts that will do, those that come last, so that the free ones stay of use to others.
        latest = survey.cheapest(footprint, np.where(free_h <= start_h, -free_h, math.inf)) or soonest
        reserved = np.zeros(self._count, dtype=np.bool_)
        reserved[latest.hosts] = True
        if footprint.share and (its_row := reserved[shared]).any():
            room = (
                survey.room[latest.hosts].item() + int((seats_h[its_row] <= start_h).sum()) - footprint.share
            )
        slack = int(np.count_nonzero(free_h <= start_h)) - footprint.hosts
        return Reservation(start_h, reserved, priority, slack, room)

    def _row(self, job: Job) -> tuple[float, ...]:
        ripe_h = job.placed_h + self.preempt_after_h
        return job.expected_end_h(), ripe_h, job.priority, job.plan.asked, job.number


def cost_of_room(seats: Floats, lacking: Numbers) -> Floats:
    """For each row of costs, the largest among the cheapest so many."""
    return np.sort(seats, axis=1)[np.arange(len(seats)), np.maximum(lacking - 1, 0)]
