"""The figures by which a model's outages are compared with a log's. NaN stands for undefined."""

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.outage_history import Outages

STATISTICS = {
    "outages": "Outages",
    "down_pct": "Mean share down, %",
    "hosts_down_p99": "Hosts down P99",
    "repair_p50_h": "Repair P50, h",
    "repair_p99_h": "Repair P99, h",
    "daily_dispersion": "By day, variance/mean",
    "host_dispersion": "By host, variance/mean",
    "again_within_day_pct": "Again within a day, %",
}
LEVELS = np.array([0.02, 0.05, *np.arange(1, 10) / 10, 0.95, 0.98, 0.99, 0.995])
"""Of the curves that are quantiles."""
GAPS_H = np.array([0.1, 0.25, 0.5, 1, 2, 4, 8, 24, 48, 96, 168, 336, 720])
"""Of the curve `again`."""

_P50, _P99, _A_DAY = LEVELS.tolist().index(0.5), LEVELS.tolist().index(0.99), GAPS_H.tolist().index(24)
_LEAST_DAYS = 3


def measure(outages: Outages) -> dict[str, Floats]:
    """Each of `STATISTICS`, with no dimension, and the curves `hosts_down`, `repair_h` and `again`."""
    times_h, counts = outages.hosts_down
    time_at_h = np.bincount(np.maximum(counts, 0), np.diff(times_h))
    hosts_down = np.searchsorted(np.cumsum(time_at_h), LEVELS * outages.span_h).astype(np.float64)
    begun, whole = outages.begun, outages.begun & outages.ended
    repair_h, again = np.full(len(LEVELS), np.nan), np.full(len(GAPS_H), np.nan)
    if whole.any():
        end_h = outages.end_h[whole]
        repair_h = np.quantile(end_h - outages.start_h[whole], LEVELS)
        gaps_h = np.sort(outages.next_start_h[whole] - end_h)
        again = np.searchsorted(gaps_h, GAPS_H + 1e-6) / len(gaps_h)
    days = int(outages.span_h / 24 + 1e-9)
    by_day = np.bincount((outages.start_h[begun] / 24 + 1e-9).astype(np.int64), minlength=days)[:days]
    by_host = np.unique(outages.hosts[begun], return_counts=True)[1]
    figures = {
        "outages": begun.sum(),
        "down_pct": 100 * time_at_h @ np.arange(len(time_at_h)) / outages.span_h / outages.fleet_hosts,
        "hosts_down_p99": hosts_down[_P99],
        "repair_p50_h": repair_h[_P50],
        "repair_p99_h": repair_h[_P99],
        "daily_dispersion": _dispersion(by_day.astype(np.float64), days) if days >= _LEAST_DAYS else np.nan,
        "host_dispersion": _dispersion(by_host.astype(np.float64), outages.fleet_hosts),
        "again_within_day_pct": 100 * again[_A_DAY],
        "hosts_down": hosts_down,
        "repair_h": repair_h,
        "again": again,
    }
    return {name: np.asarray(value, np.float64) for name, value in figures.items()}


def _dispersion(counts: Floats, size: int) -> float:
    """Variance over mean, where the counts that are not given, up to `size`, are 0."""
    total = counts.sum()
    return (
        float((counts @ counts - total**2 / size) / (size - 1) * size / total)
        if total and size > 1
        else np.nan
    )
