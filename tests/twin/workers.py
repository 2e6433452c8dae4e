"""A job's workers: their times, the links that they share, and their start offsets."""

import math
from dataclasses import dataclass
from functools import lru_cache
from operator import add, mul

from tests.shared_link import ends_on_one_link
from tests.twin.clock import MINUTE
from tests.twin.hosts import nics_lost, slowdown


@dataclass(slots=True, eq=False)
class Plan:
    """For each worker, when its copy ends and its median compute."""

    copied: tuple
    compute: tuple
    last_jitter: list | None = None
    last_seconds: float = 0.0

    def seconds(self, jitter):
        if jitter is not self.last_jitter:
            self.last_jitter = jitter
            self.last_seconds = max(map(add, self.copied, map(mul, self.compute, jitter)))
        return self.last_seconds


_plan_of = lru_cache(maxsize=64)(Plan)  # Most of a step's five plans are alike, and are worked out once.


class Workers:
    """`look` makes the plan in force, and those that the books compare it with."""

    def __init__(self, job):
        self.job, self.spec, self.scenario = job, job.spec, job.fleet.scenario
        self.policy = self.scenario.policy.offsets.name
        self.count = job.size * self.spec.workers_per_host
        width = self.spec.workers_per_link
        self.links = [slice(first, first + width) for first in range(0, self.count, width)]
        self.share_links = bool(self.spec.copy_us) and width > 1
        self.offsets = [0] * self.count
        self.has_offsets = False
        self.times = None
        self.last_measured = [None] * len(self.links)
        self.until_retune, self.since = math.inf, -math.inf

    def look(self):
        times = self._times(lost_nics=True, stragglers=True)
        is_idle = self.has_offsets and self.until_retune == math.inf
        if times != self.times and is_idle and self.policy == "adaptive":
            self.until_retune, self.since = self.spec.retune_delay_min * MINUTE, self.job.env.now
        if self.times is None and self.share_links and self.policy != "none":
            self.has_offsets = True
            self._measure(times)
        self.times = times
        self.actual = self._plan(times, self.offsets)
        self.no_offsets = self._plan(times, [0] * self.count)
        self.best = self._best_plan(times)
        self.best_with_all_nics = self._best_plan(self._times(lost_nics=False, stragglers=True))
        self.healthy = self._best_plan(self._times(lost_nics=False, stragglers=False))

    def stop(self):
        if self.until_retune < math.inf:
            self.until_retune = self.spec.retune_delay_min * MINUTE

    def retune(self):
        """Ends the delay, and says whether any link got new offsets."""
        self.until_retune = math.inf
        changed = self._measure(self.times)
        self.actual = self._plan(self.times, self.offsets)
        return changed

    def _measure(self, times):
        def noisy(seconds):
            return seconds * math.exp(self.job.fleet.rng.gauss(0, self.spec.timing_noise))

        before, self.last_measured = self.last_measured, [times[link] for link in self.links]
        offsets, gains = list(self.offsets), False
        for link, old in zip(self.links, before, strict=True):
            if times[link] != old:
                seen = [(noisy(x), noisy(c)) for x, c in times[link]]
                offsets[link] = longest_first(seen)
                shorter = last_finish(offsets[link], seen) < last_finish(self.offsets[link], seen) - 1e-9
                gains |= shorter or old is None
        if gains:
            self.offsets = offsets
        return gains

    def _times(self, *, lost_nics, stragglers):
        """(copy, compute) of each worker."""
        spec, nics = self.spec, self.scenario.fleet.nics_per_host
        times = []
        for host in self.job.hosts:
            lost = nics_lost(host.faults) if lost_nics and self.scenario.network.kind == "switched" else 0
            copy = spec.copy_us / 1e6 * (nics / (nics - lost))
            compute = spec.compute_s * (slowdown(host.faults) if stragglers else 1)
            for place in range(spec.workers_per_host):
                speed = host.speed(place) if spec.speed_spread else 0
                times.append((copy, compute * math.exp(spec.speed_spread * speed)))
        return times

    def _best_plan(self, times):
        if not self.has_offsets:
            return self._plan(times, self.offsets)
        return self._plan(times, [offset for link in self.links for offset in longest_first(times[link])])

    def _plan(self, times, offsets):
        copies, compute = zip(*times, strict=True)
        if not self.share_links:
            return _plan_of(copies, compute)
        ends = tuple(end for link in self.links for end in copy_ends(offsets[link], copies[link]))
        return _plan_of(ends, compute)


def longest_first(times):
    """Offsets at which one link's workers copy back to back, the longest compute first."""
    offsets, clock = [0] * len(times), 0
    for worker in sorted(range(len(times)), key=lambda worker: -times[worker][1]):
        offsets[worker] = clock
        clock += times[worker][0]
    return offsets


def last_finish(offsets, times):
    copies, compute = zip(*times, strict=True)
    return max(map(add, copy_ends(offsets, copies), compute))


def copy_ends(offsets, copies):
    return ends_on_one_link(offsets, copies, rounding=1e-12)
