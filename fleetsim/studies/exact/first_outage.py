"""The mean time from a healthy host to its first leaving service."""

import math
from typing import Any

from fleetsim.models.arrays import Floats
from fleetsim.models.exploration import Weighted
from fleetsim.models.markov import Chain
from fleetsim.models.steady_state import long_run
from fleetsim.studies.exact.faults import Faults
from fleetsim.studies.exact.host import Host
from fleetsim.studies.exact.regimes import explore_in_regimes
from fleetsim.studies.exact.repairs import Repairs
from fleetsim.studies.exact.scope import Scope

_FOR_EVER_H = 1e200


def mean_time_to_failure_h(scope: Scope, faults: Faults, repairs: Repairs, healthy: Host) -> float:
    """Infinite if the host may serve for ever. An outage that takes no time counts."""
    sources = [mode for mode in scope.sources if any(map(faults.can_end_service, scope.course(mode)))]

    def moves(host: Host | None, regime: str | None) -> Weighted[Host | None]:
        """None is a host that has left service."""
        if host is None:
            return []
        ways = *faults.strikes(host, regime, sources), *faults.ticks_in_service(host), *faults.ticks(host)
        return [(rate, onward if repairs.serves(onward) else None) for rate, onward in ways]

    start: Weighted[Host | None] = [(1.0, healthy)]
    chain = explore_in_regimes(scope, start, moves, lambda host: host.troubles if host else 0, _time_in_each)
    steady = long_run(chain)
    stays = any(host and share for (host, _), share in zip(chain.states, steady.shares, strict=True))
    return math.inf if stays else float(steady.passing.sum())


def _time_in_each(chain: Chain[Any]) -> Floats:
    """With this at stake, what is cut is the chance of meeting the cut before the outage."""
    steady = long_run(chain)
    return steady.passing + _FOR_EVER_H * steady.shares
