"""Whether the repairs of some causes hold worse than those of others."""

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.likelihood import Estimate, maximize, safe_log
from fleetsim.models.outage_history import Outages, Places
from fleetsim.models.relapse_fit import Hazard, no_relapse_by

_LOG_ODDS = (-6.0, 4.0)


def fit_relapse_chance(
    outages: Outages, these: Places, hazard: Hazard, fresh: Floats, design_effect: float
) -> Estimate:
    """The log-odds that a repair of `these` outages relapses, with the rest of `hazard` as it is.

    `fresh` has each begun outage's chance of being no relapse under `hazard`. The likelihood is a ratio
    to that of `hazard`.
    """
    shared = float(hazard.relapse_chances.sum())
    repaired = these[outages.ended[these]]
    next_h = outages.next_start_h[repaired]
    relapsed = 1 - no_relapse_by(hazard, np.minimum(next_h, outages.span_h) - outages.end_h[repaired])
    # A host's next outage is the next in the log. One that never came was no relapse.
    next_fresh, again = np.ones(len(repaired)), np.isfinite(next_h)
    next_fresh[again] = fresh[np.cumsum(outages.begun)[repaired[again]]]

    def log_ratio(theta: Floats) -> float:
        scale = 1 / (1 + np.exp(-theta[0])) / shared
        ratios = next_fresh * (1 - scale * relapsed) / (1 - relapsed) + (1 - next_fresh) * scale
        return float(safe_log(ratios).sum()) / design_effect

    return maximize(log_ratio, [[np.log(shared / (1 - shared))]], [_LOG_ODDS], max(1, len(repaired)))
