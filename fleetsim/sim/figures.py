"""The arithmetic of figures. NaN marks one that is undefined, and infinity one that the run's end hides."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fleetsim.models.arrays import Floats

Figures = dict[tuple[str, ...], float]
"""By path in the result, such as ("metrics", "goodput")."""

Tables = dict[str, dict[str, float]]
Daily = dict[str, Any]
"""Columns, as arrays or lists, with a value a day."""


class ByDay:
    """Amounts under the same headings, in the same order, for each day."""

    def __init__(self, days: Sequence[Mapping[Any, float]]) -> None:
        self._headings = list(map(str, days[0]))
        self._amounts = np.array([tuple(day.values()) for day in days], dtype=np.float64)

    def shares(self, first: int = 0, stop: int | None = None) -> dict[str, float]:
        """Of these days together."""
        return dict(zip(self._headings, _shares(self._amounts[first:stop].sum(axis=0)).tolist(), strict=True))

    def daily_shares(self) -> dict[str, Floats]:
        return dict(zip(self._headings, _shares(self._amounts).T, strict=True))


def total(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    rest = iter(rows)
    totals = dict(next(rest, {}))
    for row in rest:
        for name, amount in row.items():
            if amount or name not in totals:  # Most headings of most days are empty.
                totals[name] = totals.get(name, 0.0) + amount
    return totals


def shares(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    return shares_of(total(rows))


def shares_of(amounts: Mapping[str, float]) -> dict[str, float]:
    return dict(zip(amounts, _shares(np.array([*amounts.values()], dtype=np.float64)).tolist(), strict=True))


def _shares(amounts: Floats) -> Floats:
    """Along the last axis. Amounts that are only rounding, left by adding and taking back, count as none."""
    real = np.where(amounts > 1e-13 * amounts.sum(axis=-1, keepdims=True), amounts, 0.0)
    whole = real.sum(axis=-1, keepdims=True)
    shares: Floats = real / np.where(whole > 0, whole, math.nan)
    return shares


def ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else math.nan


def longest(times_h: Iterable[float]) -> float:
    """Of those that are defined."""
    return max((time_h for time_h in times_h if not math.isnan(time_h)), default=math.nan)
