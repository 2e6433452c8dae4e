"""Where a job can go among the free hosts, and at which of its sizes."""

import math
from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fleetsim.scenario.geometry import Footprint
from fleetsim.sim.capacity.placement import Mask, Site
from fleetsim.sim.capacity.survey import Survey
from fleetsim.sim.workload.job import Job
from fleetsim.sim.workload.plan import JobPlan

_HOSTS = attrgetter("hosts")


class Offer(NamedTuple):
    footprint: Footprint
    site: Site


def largest_offer(plan: JobPlan, survey: Survey, spares: int, avoiding: Mask | None = None) -> Offer | None:
    """It leaves so many hosts as hot spares."""
    sizes = plan.footprints
    fitting = 1 if plan.footprint.share else bisect_right(sizes, survey.free_hosts, key=_HOSTS)
    for place in reversed(range(fitting)):
        site = survey.find(sizes[place], avoiding)
        if site and (not spares or survey.leaves_spares(site, spares)):
            return Offer(sizes[place], site)
    return None


def offer_to_grow(job: Job, survey: Survey, spares: int) -> Offer | None:
    sizes, own = job.plan.footprints, job.tenancy.allocation.hosts
    larger = range(*(bisect_right(sizes, len(own) + more, key=_HOSTS) for more in (0, survey.free_hosts)))
    if larger:
        costs = np.where(survey.free(), 1.0, math.inf)
        survey.keep_spares(costs, min(spares, survey.spare_hosts))
        costs[own[survey.held()[own]]] = 0.0
        for place in reversed(larger):
            if site := survey.cheapest(sizes[place], costs):
                return Offer(sizes[place], site)
    return None
