"""The workers of a job whose speeds differ or who copy input. A change touches only its own links."""

import copy
import math
from collections.abc import Collection

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.census import Census, Pairs
from fleetsim.models.offsets import best_offsets, ends_by_link
from fleetsim.models.step_time import Kinds
from fleetsim.sim.capacity.pool import Numbers
from fleetsim.sim.workload.pace import Cases
from fleetsim.sim.workload.plan import JobPlan

# Speeds and waits are rounded to this share of a healthy compute, so that workers fall into few kinds.
_GRAIN = 2e-4


class Workers:
    """Arrays have a row a link, and times in units of `compute_s`. Offsets belong to ranks, not to hosts."""

    def __init__(self, plan: JobPlan, number: int) -> None:
        """`number` counts the copies of the job."""
        spec = self._spec = plan.spec
        self._number = number
        self.plan, self._count = plan, plan.footprint.hosts * spec.workers_per_host
        self._per_link = min(spec.workers_per_link, self._count)
        shape = (-(-self._count // self._per_link), self._per_link)
        self._lasting, self._slowdowns, self._stretches = np.zeros(shape), np.ones(shape), np.ones(shape)
        self._speeds, self._healthy_copies = np.ones(shape), np.zeros(shape)
        self._by_rank(self._healthy_copies)[:] = alone = spec.copy_s / spec.compute_s
        # A whole fraction of a copy, so that whole copies stay exact.
        self._wait_grain = alone / 2 ** math.ceil(math.log2(max(64, alone / _GRAIN))) or 1.0
        self.offsets = np.zeros(shape)
        self._is_staggered = self.is_throttled = False
        self._pairs = np.zeros((len(Cases._fields), *shape), dtype=np.complex128)
        self._censuses = [Census() for _ in Cases._fields]
        self._uncounted: set[int] = set()
        self.touched: set[int] = set()
        """Links whose times may have changed since someone last cleared this."""

    def seat_all(self, hosts: Numbers) -> None:
        """As healthy hosts."""
        self._by_rank(self._lasting)[:] = self._lasting_of(hosts)
        self._slowdowns[:] = self._stretches[:] = 1.0
        self._touch(0, len(hosts))

    def seat(self, rank: int, host: int) -> None:
        self._by_rank(self._lasting)[rank] = self._lasting_of(np.array([host]))
        self._touch(rank, rank + 1)

    def impair(self, rank: int, slowdown: float, stretch: float) -> None:
        self._by_rank(self._slowdowns)[rank] = slowdown
        self._by_rank(self._stretches)[rank] = stretch
        self._touch(rank, rank + 1)

    def throttle(self, speeds: Floats) -> None:
        """By rank."""
        by_rank = self._by_rank(self._speeds)
        for rank in np.flatnonzero(by_rank[:, 0] != speeds).tolist():
            self._touch(rank, rank + 1)
        by_rank[:], self.is_throttled = speeds[:, None], bool(speeds.min() < 1)

    def times(self, links: Numbers) -> Floats:
        """The median computes, and the copies as they would be alone on the link."""
        computes = self._lasting[links] * self._slowdowns[links] / self._speeds[links]
        return np.array([computes, self._healthy_copies[links] * self._stretches[links]])

    def set_offsets(self, links: Numbers, offsets: Floats) -> None:
        self.offsets[links] = offsets
        self._uncounted.update(links.tolist())
        if offsets.any() and not self._is_staggered:
            self._is_staggered = True
            self._uncounted.update(range(len(self.offsets)))

    def cases(self) -> Cases[Kinds]:
        if self._uncounted:
            self._recount(np.array(sorted(self._uncounted)))
            self._uncounted.clear()
        return Cases(*(census.kinds for census in self._censuses))

    def kinds_if(self, slow: Collection[tuple[int, float, float]]) -> Kinds:
        """If only these ranks were impaired, by a slowdown and a stretch, and the offsets were fresh."""
        healthy = self.cases().healthy
        if not slow:
            return healthy
        links = np.array(sorted({link for rank, _, _ in slow for link in self._links_of(rank, rank + 1)}))
        ranks = (links[:, None] * self._per_link + np.arange(self._per_link)) // self._spec.workers_per_host
        computes, copies = self._lasting[links], self._healthy_copies[links]
        for rank, slowdown, stretch in slow:
            computes[ranks == rank] *= slowdown
            copies[ranks == rank] *= stretch
        census = copy.copy(self._censuses[0])
        census.replace(self._pairs[0, links].ravel(), self._fresh(computes, copies).ravel())
        return census.kinds

    def _recount(self, links: Numbers) -> None:
        healthy_copies, (computes, copies) = self._healthy_copies[links], self.times(links)
        # Most changes leave a link's copies alone, and most jobs set no offsets, so cases coincide.
        straggling = self._fresh(computes, healthy_copies)
        slowed = straggling if np.array_equal(copies, healthy_copies) else self._fresh(computes, copies)
        actual = unstaggered = slowed
        if self._is_staggered:
            actual = self._paired(computes, ends_by_link(self.offsets[links], copies))
            unstaggered = self._paired(computes, ends_by_link(np.zeros_like(copies), copies))
        healthy = self._fresh(self._lasting[links], healthy_copies)
        pairs = np.array(Cases(healthy, straggling, slowed, actual, unstaggered))
        for census, old, new in zip(self._censuses, self._pairs[:, links], pairs, strict=True):
            if (changed := old != new).any():
                census.replace(old[changed], new[changed])
        self._pairs[:, links] = pairs

    def _fresh(self, computes: Floats, copies: Floats) -> Pairs:
        """With the best offsets. A job that sets none is not measured against them."""
        if self._is_staggered:
            return self._paired(computes, best_offsets(computes, copies) + copies)
        return self._paired(computes, ends_by_link(np.zeros_like(copies), copies))

    def _paired(self, computes: Floats, waits: Floats) -> Pairs:
        pairs: Pairs = computes + 1j * (np.round(waits / self._wait_grain) * self._wait_grain)
        return pairs

    def _lasting_of(self, hosts: Numbers) -> Floats | float:
        plan, spec = self.plan, self._spec
        if not spec.speed_spread:
            return 1.0
        if plan.footprint.share:  # It has other accelerators than its neighbors on the host.
            generator = plan.streams.generator("speed", plan.name, self._number, hosts.item())
            speeds = generator.standard_normal((1, spec.workers_per_host))
        else:
            speeds = plan.speeds(spec.workers_per_host)[hosts]
        return np.exp(np.round(spec.speed_spread * speeds / _GRAIN) * _GRAIN)

    def _by_rank(self, values: Floats) -> Floats:
        """A view with a row a host."""
        return values.reshape(-1)[: self._count].reshape(-1, self._spec.workers_per_host)

    def _links_of(self, first_rank: int, end_rank: int) -> range:
        per_host, per_link = self._spec.workers_per_host, self._per_link
        return range(first_rank * per_host // per_link, -(-end_rank * per_host // per_link))

    def _touch(self, first_rank: int, end_rank: int) -> None:
        links = self._links_of(first_rank, end_rank)
        self._uncounted.update(links)
        self.touched.update(links)
