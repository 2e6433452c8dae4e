"""Replicates in, one at a time; the tables of a result out."""

import math
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fleetsim.results.intervals import Entry, finite, half_width, summarize
from fleetsim.results.moments import Moments
from fleetsim.results.pairs import Pairs
from fleetsim.results.tables import Columns

NAMED_TABLES = ("jobs", "services", "job_classes", "job_sizes", "cascade_generations")
SUMMARY_TABLES = (
    "metrics",
    "host_states",
    "time_budget",
    "goodput_budget",
    "energy_mwh",
    "cost_usd",
    *NAMED_TABLES,
)
SHARE_METRICS = frozenset(
    {
        "goodput",
        "fleet_goodput",
        "worst_week_goodput",
        "availability",
        "accelerator_availability",
        "utilization",
        "technician_utilization",
        "offset_gain",
        "offset_loss_share",
        "second_hand_loss_share",
        "slo_attainment",
        "timeout_share",
        "replica_availability",
        "slot_utilization",
        "throttled_share",
        "comm_fraction",
    }
)
_NUMBERED_TABLES = ("job_sizes", "cascade_generations", "cascade_sizes")
_SIGNED_METRICS = ("offset_gain",)
_SHARE_TABLES = ("host_states", "time_budget", "goodput_budget")
_DAILY_WITH_INTERVALS = (
    "goodput",
    "fleet_goodput",
    "availability",
    "hosts_down",
    "repair_backlog",
    "energy_mwh",
    "mean_power_mw",
    "peak_power_mw",
    "throttled_share",
    "jobs_waiting",
    "request_p99_ms",
    "slo_attainment",
)
_UNDEFINED_WITH_NO_JOBS = ("goodput", "wait_mean_h", "wait_p50_h", "wait_p99_h", "branching_ratio")

FigurePath = tuple[str, ...]


class Tally:
    """Keeps each replicate's figures, and only running moments of its days.

    If `paired`, each two replicates share a draw of the uncertain keys.
    """

    def __init__(self, *, paired: bool = False) -> None:
        self._pairs = Pairs() if paired else None
        self.count = 0
        self._columns: dict[FigurePath, array[float]] = {}
        self._daily_names: list[str] = []
        self._days = Moments()

    def add(self, figures: Mapping[FigurePath, float], daily: Mapping[str, Sequence[float]]) -> None:
        for path, value in figures.items():
            column = self._columns[path] = self._padded(path)
            column.append(value)
        self.count += 1
        self._daily_names = list(daily)
        values = np.array(list(daily.values()), dtype=np.float64)
        self._days.add(values)
        if self._pairs:
            self._pairs.add(values)

    def values(self, *path: str) -> list[float]:
        """A value a replicate."""
        return self._padded(path).tolist()

    def entry(self, *path: str) -> Entry:
        is_share = path[0] in _SHARE_TABLES or (path[0] in SUMMARY_TABLES and path[-1] in SHARE_METRICS)
        floor = -math.inf if path[0] in SUMMARY_TABLES and path[-1] in _SIGNED_METRICS else 0.0
        return summarize(self.values(*path), 1.0 if is_share else math.inf, floor, paired=bool(self._pairs))

    def tables(self) -> dict[str, Any]:
        """An entry for each figure, nested by its path."""
        tables: dict[str, Any] = {name: {} for name in SUMMARY_TABLES}
        for path in self._paths():
            table = tables
            for part in path[:-1]:
                table = table.setdefault(part, {})
            table[path[-1]] = self.entry(*path)
        return tables

    def named(self) -> dict[str, FigurePath]:
        """The summary's figures, as users name them."""
        paths = self._paths()
        return {
            path[1] if table == "metrics" else ".".join(path): path
            for table in SUMMARY_TABLES
            for path in paths
            if path[0] == table
        }

    def replicates(self) -> Columns:
        columns = {name: list(map(finite, self.values(*path))) for name, path in self.named().items()}
        return {"replicate": list(range(self.count)), **columns}

    def daily(self) -> Columns:
        means = self._days.mean
        margins = self._pairs.margins if self._pairs else half_width(self._days.variance, self._days.count)
        margins = np.broadcast_to(margins, means.shape)
        columns: Columns = {"day": list(range(means.shape[1]))}
        for name, mean, margin in zip(self._daily_names, means, margins, strict=True):
            columns[name] = _defined(mean)
            if name in _DAILY_WITH_INTERVALS:
                ceiling = 1.0 if name in SHARE_METRICS else math.inf
                columns[f"{name}_low"] = _defined(np.maximum(mean - margin, 0.0))
                columns[f"{name}_high"] = _defined(np.minimum(mean + margin, ceiling))
        return columns

    def _paths(self) -> list[FigurePath]:
        """Rows that are named by a number, of which a replicate may lack some, go in its order."""
        return sorted(self._columns, key=lambda path: int(path[1]) if path[0] in _NUMBERED_TABLES else -1)

    def _padded(self, path: FigurePath) -> "array[float]":
        """Up to the last replicate. A count that a replicate lacks is 0."""
        column = self._columns.get(path) or array("d")
        if len(column) < self.count:
            absent = math.nan if path[0] in NAMED_TABLES and path[-1] in _UNDEFINED_WITH_NO_JOBS else 0.0
            column.extend([absent] * (self.count - len(column)))
        return column


def _defined(values: NDArray[np.float64]) -> list[float | None]:
    cells = values.astype(object)
    cells[~np.isfinite(values)] = None
    return list(cells)
