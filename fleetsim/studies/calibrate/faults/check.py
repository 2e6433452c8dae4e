"""A log's statistics beside the ranges of logs drawn from a scenario."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fleetsim.models.duration_bins import SHORTEST_H
from fleetsim.models.likelihood import Floats
from fleetsim.models.outage_history import Outages
from fleetsim.models.outage_sampler import draw_outages
from fleetsim.models.outage_stats import STATISTICS, measure
from fleetsim.results.intervals import finite
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.uncertainty import drawn

_REPLICATES = (39, 200)
"""With 39, the least and the greatest bound a 95% range."""
_OUTAGES_IN_ALL = 5_000_000

Figures = Mapping[str, Floats]


@dataclass(frozen=True)
class Comparison:
    logged: Figures
    ranges: Figures
    """Each has the low end, the median and the high end of the replicates."""
    replicates: int

    @classmethod
    def of(cls, logged: Outages, replicates: Iterable[Outages]) -> "Comparison":
        figures = [measure(each) for each in replicates]
        ranges = {name: _range(np.array([each[name] for each in figures])) for name in figures[0]}
        return cls(measure(logged), ranges, len(figures))

    def rows(self) -> dict[str, dict[str, Any]]:
        """Those of the statistics that both define."""
        rows = {}
        for name in STATISTICS:
            value, (low, median, high) = finite(float(self.logged[name])), self.ranges[name].tolist()
            if value is not None and finite(median) is not None:
                inside = low - 1e-9 <= value <= high + 1e-9
                rows[name] = {"log": value, "median": median, "low": low, "high": high, "inside": inside}
        return rows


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


def _range(values: Floats) -> Floats:
    """By the quantiles between which one more replicate would fall 95 times in 100."""
    defined = values[~np.isnan(values.reshape(len(values), -1)).any(axis=1)]
    if not len(defined):
        return np.full((3, *values.shape[1:]), np.nan)
    return np.asarray(np.quantile(defined, [0.025, 0.5, 0.975], axis=0, method="weibull"))
