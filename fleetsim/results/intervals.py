"""The replicates' values of one figure to its mean, 95% interval and spread."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fleetsim.results.pairs import margin_of_pairs


class Entry(TypedDict):
    mean: float | None
    low: float | None
    high: float | None
    p05: float | None
    p50: float | None
    p90: float | None
    p95: float | None


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def half_width(variance: ArrayLike, count: ArrayLike) -> NDArray[np.float64]:
    """Of Student's 95% interval for a mean. NaN with fewer than two values."""
    from scipy.special import stdtrit

    n = np.where(np.asarray(count) > 1, count, np.nan)
    return np.asarray(stdtrit(n - 1, 0.975) * np.sqrt(np.asarray(variance) / n))


@lru_cache(maxsize=1024)
def _half_width_of_one(count: int) -> float:
    return float(half_width(1.0, count))


def summarize(
    values: Sequence[float], ceiling: float = math.inf, floor: float = 0.0, *, paired: bool = False
) -> Entry:
    """Undefined values (NaN) are left out. A censored one (infinite) hides whatever depends on it.

    Intervals stop at `floor` and `ceiling`. If `paired`, each two values share a draw of the uncertain keys.
    """
    known = sorted(filterfalse(math.isnan, values))
    if len(known) < 2:
        only = finite(known[0]) if known else None
        return Entry(mean=only, low=None, high=None, p05=only, p50=only, p90=only, p95=only)
    mean = margin = math.nan
    if math.isfinite(known[-1]):
        mean = known[0] if known[0] == known[-1] else math.fsum(known) / len(known)
        squares = math.fsum((value - mean) ** 2 for value in known)
        margin = math.sqrt(squares / (len(known) - 1)) * _half_width_of_one(len(known))
        if paired:
            margin = margin_of_pairs(values)
    return Entry(
        mean=finite(mean),
        low=None if math.isnan(margin) else max(floor, mean - margin),
        high=None if math.isnan(margin) else min(ceiling, mean + margin),
        p05=_percentile(known, 0.05),
        p50=_percentile(known, 0.50),
        p90=_percentile(known, 0.90),
        p95=_percentile(known, 0.95),
    )


def _percentile(ordered: list[float], level: float) -> float | None:
    index, fraction = divmod(level * (len(ordered) - 1), 1)
    below = ordered[int(index)]
    return finite(below + fraction * (ordered[int(index) + 1] - below) if fraction else below)
