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
from fleetsim.sim.workload.outlook import Holders, Outlook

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

    def takeover(self, bid: Bid) -> Takeover | None:
        like = bid.priority, bid.avoiding is None
        if not bid.footprint.share and bid.footprint.hosts > self._most_hosts.get(like, math.inf):
            return None
        outlook, survey, now_h = self._outlook, self._survey, self._env.now + SAME_INSTANT_H
        holders, allowed = outlook.holders(), True if bid.avoiding is None else ~bid.avoiding
        if bid.footprint.share:
            lowest = -holders.minus_priority
            takeable = (
                survey.shareable() & (lowest < bid.priority) & (-holders.minus_ripe_h <= now_h) & allowed
            )
            return _of_a_room(bid, outlook, survey, _cheapest_first(takeable, holders, lowest))
        takeable = survey.held() & (holders.priority < bid.priority) & (holders.ripe_h <= now_h) & allowed
        free = survey.free()
        self._most_hosts[like] = int(np.count_nonzero(takeable | free & allowed))
        if bid.footprint.hosts > self._most_hosts[like]:
            return None
        costs = np.where(free, -1.0, math.inf)
        costs[_cheapest_first(takeable, holders, holders.priority)] = np.arange(np.count_nonzero(takeable))
        survey.keep_spares(costs, min(bid.spares, survey.spare_hosts))
        return _of_hosts(bid.footprint, outlook, survey, np.where(allowed, costs, math.inf))


def _cheapest_first(takeable: Mask, holders: Holders, priorities: np.ndarray) -> Numbers:
    hosts = np.flatnonzero(takeable)
    return hosts[np.lexsort((-holders.number[hosts], holders.accelerators[hosts], priorities[hosts]))]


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


def _of_a_room(bid: Bid, outlook: Outlook, survey: Survey, hosts: Numbers) -> Takeover | None:
    for host in hosts[:_SHARED_HOSTS_TRIED].tolist():
        lower = [job for job in outlook.jobs_on(host) if job.priority < bid.priority and outlook.is_ripe(job)]
        if lower and not lower[0].footprint.share:
            return Takeover(Site(np.array([host])), lower)
        surplus = survey.room_in(host) + sum(job.plan.asked for job in lower) - bid.footprint.share
        if lower and surplus >= 0:
            victims = []
            for job in sorted(lower, key=lambda job: (-job.priority, -job.plan.asked, job.number)):
                if job.plan.asked <= surplus:
                    surplus -= job.plan.asked
                else:
                    victims.append(job)
            return Takeover(Site(np.array([host])), victims)
    return None
