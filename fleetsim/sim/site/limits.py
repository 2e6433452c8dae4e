"""The watts that the whole site, each power domain and each cooling domain can give hosts."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.energy import HostDraw
from fleetsim.scenario.changes import Target
from fleetsim.scenario.domains import hosts_per_domain
from fleetsim.scenario.schema import Scenario
from fleetsim.sim.capacity.placement import Mask
from fleetsim.sim.incidents import Cut

_TARGETS: tuple[Target, ...] = ("power", "power_domain", "cooling_domain")


class Limit(NamedTuple):
    """Of one kind of domain. The site is a kind with one."""

    domain_hosts: int
    watts: Floats


class Limits:
    """With no cap, a domain is taken to be sized for its hosts' full draw."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._draw, self._hosts = scenario, HostDraw.of(scenario), scenario.fleet.hosts
        self.domain_hosts = [hosts_per_domain(scenario, target) for target in _TARGETS]
        self._sizes = [np.diff([*range(0, self._hosts, each), self._hosts]) for each in self.domain_hosts]

    def under(self, cuts: Collection[Cut], pue: float, cooling_share: float) -> list[Limit]:
        """The site's comes first."""
        power, cooling = self._scenario.power, self._scenario.cooling
        site, of_power, of_cooling = shares = [np.ones(len(sizes)) for sizes in self._sizes]
        for cut in cuts:
            share = {"power_domain": of_power, "cooling_domain": of_cooling, "cooling": of_cooling}.get(
                cut.takes, site
            )
            where = list(cut.of.domains) or slice(None)
            share[where] = np.minimum(share[where], cut.leaves)
        of_cooling *= cooling_share
        caps_kw = (power.cap_kw and power.cap_kw / pue, power.domain_cap_kw, cooling.domain_cap_kw)
        limits = []
        for share, sizes, each, cap_kw, fabric_w in zip(
            shares, self._sizes, self.domain_hosts, caps_kw, (power.network_w, 0.0, 0.0), strict=True
        ):
            rated_w = np.where(share < 1, share * (sizes * self._draw.full_w + fabric_w), math.inf)
            limits.append(Limit(each, (share * cap_kw * 1000 if cap_kw else rated_w) - fabric_w))
        return limits

    def hosts_that_fit(self, limits: list[Limit]) -> list[list[int]]:
        """In each domain, were they all to compute at the lowest speed."""
        return [
            np.clip(limit.watts / self._draw.least_w + 1e-9, 0, sizes).astype(np.int64).tolist()
            for limit, sizes in zip(limits, self._sizes, strict=True)
        ]

    def hosts_kept_on(self, fitting: list[list[int]]) -> Mask:
        """The highest-numbered go first."""
        numbers, kept = np.arange(self._hosts), np.ones(self._hosts, dtype=np.bool_)
        for each, fit in zip(self.domain_hosts[1:], fitting[1:], strict=True):
            kept &= numbers % each < np.array(fit)[numbers // each]
        return kept & (np.cumsum(kept) <= fitting[0][0])
