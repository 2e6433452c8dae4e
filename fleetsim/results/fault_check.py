"""A log's statistics beside the ranges of simulated logs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.outage_history import Outages
from fleetsim.models.outage_stats import STATISTICS, measure
from fleetsim.results.intervals import finite

Figures = Mapping[str, Floats]

_SLACK = 0.01
"""A median this near is no miss, however narrow the range."""


@dataclass(frozen=True)
class Comparison:
    logged: Figures
    ranges: Figures
    """Each has the low end, the median and the high end of the replicates."""
    shares_below: Mapping[str, float]
    """Of the replicates, against the log's figure. A tie counts half."""
    replicates: int

    @classmethod
    def of(cls, logged: Outages, replicates: Iterable[Outages]) -> "Comparison":
        figures = [measure(each) for each in replicates]
        own, drawn = (
            measure(logged),
            {name: np.array([each[name] for each in figures]) for name in figures[0]},
        )
        below = {name: _share_below(drawn[name], float(own[name])) for name in STATISTICS}
        return cls(own, {name: _range(values) for name, values in drawn.items()}, below, len(figures))

    def rows(self) -> list[dict[str, Any]]:
        """Those of the statistics that both define."""
        rows = []
        for name, label in STATISTICS.items():
            value, (low, median, high) = finite(float(self.logged[name])), self.ranges[name].tolist()
            if value is not None and finite(median) is not None:
                row = {"name": name, "label": label, "log": value, "median": median, "low": low, "high": high}
                inside = low - 1e-9 <= value <= high + 1e-9 or abs(median - value) <= _SLACK * value
                rows.append(row | {"inside": inside, "percentile": 100 * self.shares_below[name]})
        return rows


@dataclass(frozen=True, eq=False)
class FaultCheck:
    outages: Outages
    model: Comparison
    exponential: Comparison
    back_test: Comparison | None
    """The second half of the log, against a fit to the first."""


def _share_below(values: Floats, logged: float) -> float:
    signs = np.sign(np.round(logged - values, 9))
    return float(np.nansum(signs) / max(1, np.isfinite(signs).sum()) + 1) / 2


def _range(values: Floats) -> Floats:
    """By the quantiles between which one more replicate would fall 95 times in 100."""
    defined = values[~np.isnan(values.reshape(len(values), -1)).any(axis=1)]
    if not len(defined):
        return np.full((3, *values.shape[1:]), np.nan)
    return np.asarray(np.quantile(defined, [0.025, 0.5, 0.975], axis=0, method="weibull"))
