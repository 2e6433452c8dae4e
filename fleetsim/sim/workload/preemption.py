"""Whom a job displaces: the lowest priority, then the smallest, then the youngest; no more than it must."""

import math
from typing import NamedTuple

import numpy as np
from simpy import Environment

from fleetsim.models.checkpoints import SAME_INSTANT_H
from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.placement import Mask, Site
from fleetsim.sim.capacity.pool import Numbers
from fleetsim.sim.capacity.survey import Survey
from fleetsim.sim.workload.job import Job
from fleetsim.sim.workload.outlook import Holders, Outlook, cost_of_room

_SHARED_HOSTS_TRIED = 100


class Takeover(NamedTuple):
    site: Site
    victims: list[Job]


class Bid(NamedTuple):
    footprint: Footprint
    priority: int
    spares: int
    """The hot spares that it must leave."""
    avoiding: Mask | None


class Preemptor:
    def __init__(self, env: Environment, outlook: Outlook, survey: Survey) -> None:
        self._env, self._outlook, self._survey = env, outlook, survey
        self._most_hosts: dict[tuple[int, bool], int] = {}

    def forget(self) -> None:
        """Time has passed, a job has moved, or the reservation is another."""
        self._most_hosts.clear()

    def most_hosts(self, priority: int) -> int:
        """Those that are free, and those that a job of this priority could clear."""
        return int(np.count_nonzero(self._takeable(priority) | self._survey.free()))

    def takeover(self, bid: Bid) -> Takeover | None:
        like = bid.priority, bid.avoiding is None
        if not bid.footprint.share and bid.footprint.hosts > self._most_hosts.get(like, math.inf):
            return None
        outlook, survey = self._outlook, self._survey
        allowed = True if bid.avoiding is None else ~bid.avoiding
        takeable = self._takeable(bid.priority) & allowed
        if bid.footprint.share:
            return self._of_a_room(bid, takeable)
        free, holders = survey.free(), outlook.holders()
        self._most_hosts[like] = int(np.count_nonzero(takeable | free & allowed))
        if bid.footprint.hosts > self._most_hosts[like]:
            return None
        costs, hosts = np.where(free, -1.0, math.inf), np.flatnonzero(takeable)
        ranked = np.lexsort((-holders.number[hosts], holders.accelerators[hosts], holders.priority[hosts]))
        costs[hosts[ranked]] = np.arange(len(hosts))
        survey.keep_spares(costs, min(bid.spares, survey.spare_hosts))
        return _of_hosts(bid.footprint, outlook, survey, np.where(allowed, costs, math.inf))

    def _takeable(self, priority: int) -> Mask:
        return self._survey.held() & self._may_go(self._outlook.holders(), priority)

    def _may_go(self, jobs: Holders, priority: int) -> Mask:
        return (jobs.priority < priority) & (jobs.ripe_h <= self._env.now + SAME_INSTANT_H)

    def _of_a_room(self, bid: Bid, takeable: Mask) -> Takeover | None:
        """Hosts are tried by the least that they could cost, until none can do better."""
        holders, (shared, seats) = self._outlook.holders(), self._outlook.rooms()
        level, least, youngest = (
            np.where(takeable, holders.priority, math.inf),
            holders.accelerators.copy(),
            -holders.number,
        )
        lacking = bid.footprint.share - self._survey.room[shared]
        levels = np.where(self._may_go(seats, bid.priority), seats.priority, math.inf)
        level[shared] = np.where(lacking > 0, cost_of_room(levels, lacking), math.inf)
        may_go = levels <= level[shared, None]
        least[shared] = np.maximum(lacking, seats.accelerators.min(axis=1, where=may_go, initial=math.inf))
        youngest[shared] = -seats.number.max(axis=1, where=may_go, initial=0)
        if bid.avoiding is not None:
            level[bid.avoiding] = math.inf
        if level.min() == math.inf:
            return None
        hosts, best, best_cost = np.flatnonzero(level == level.min()), None, math.inf
        for host in hosts[np.lexsort((youngest[hosts], least[hosts]))[:_SHARED_HOSTS_TRIED]].tolist():
            if least[host] >= best_cost:
                break
            victims = self._victims_on(host, bid)
            if (cost := sum(job.plan.asked for job in victims)) < best_cost:
                best, best_cost = Takeover(Site(np.array([host])), victims), cost
        return best

    def _victims_on(self, host: int, bid: Bid) -> list[Job]:
        outlook = self._outlook
        lower = [job for job in outlook.jobs_on(host) if job.priority < bid.priority and outlook.is_ripe(job)]
        if not lower[0].footprint.share:
            return lower
        surplus = self._survey.room.item(host) + sum(job.plan.asked for job in lower) - bid.footprint.share
        victims = []
        for job in sorted(lower, key=lambda job: (-job.priority, -job.plan.asked, job.number)):
            if job.plan.asked <= surplus:
                surplus -= job.plan.asked
            else:
                victims.append(job)
        return victims


def _of_hosts(footprint: Footprint, outlook: Outlook, survey: Survey, costs: np.ndarray) -> Takeover | None:
    if (site := survey.cheapest(footprint, costs)) is None:
        return None
    lots: dict[int, Numbers] = {}  # What must be cleared together, the dearest first.
    for host in site.hosts[np.argsort(-costs[site.hosts])].tolist():
        if jobs := outlook.jobs_on(host):
            lots[jobs[0].number] = jobs[0].tenancy.allocation.hosts
    cleared = costs < 0
    for hosts in lots.values():
        cleared[hosts] = costs[hosts] < math.inf
    surplus = np.count_nonzero(cleared) - footprint.hosts
    for hosts in lots.values():
        if (spared := np.count_nonzero(cleared[hosts])) <= surplus:
            without = cleared.copy()
            without[hosts] = False
            if smaller := survey.cheapest(footprint, np.where(without, costs, math.inf)):
                site, cleared, surplus = smaller, without, surplus - spared
    victims = {job.number: job for host in site.hosts.tolist() for job in outlook.jobs_on(host)}
    return Takeover(site, list(victims.values()))
