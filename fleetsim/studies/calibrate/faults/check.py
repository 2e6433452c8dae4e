"""Logs drawn from a fitted scenario, for comparison with the real one."""

from dataclasses import replace

import numpy as np

from fleetsim.models.duration_bins import SHORTEST_H
from fleetsim.models.outage_history import Outages
from fleetsim.models.outage_sampler import draw_outages
from fleetsim.results.fault_check import Comparison
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.uncertainty import drawn

_REPLICATES = (39, 200)
"""With 39, the least and the greatest bound a 95% range."""
_OUTAGES_IN_ALL = 5_000_000


def compare(logged: Outages, scenario: Scenario, tick_h: float) -> Comparison:
    """Each replicate has its own draw of the uncertain keys, and the log's coarseness."""
    generator = np.random.default_rng(0)
    count = int(np.clip(_OUTAGES_IN_ALL // max(1, len(logged.hosts)), *_REPLICATES))
    replicates = (
        draw_outages(drawn(scenario, lambda _: generator.normal()), generator) for _ in range(count)
    )
    return Comparison.of(logged, (_stamped(each, tick_h) for each in replicates))


def _stamped(outages: Outages, tick_h: float) -> Outages:
    if tick_h <= SHORTEST_H:
        return outages
    start_h, end_h = (np.floor(times_h / tick_h) * tick_h for times_h in (outages.start_h, outages.end_h))
    return replace(outages, start_h=start_h, end_h=end_h)
