"""The arithmetic of figures. NaN marks one that is undefined, and infinity one that the run's end hides."""

import math
from collections.abc import Iterable, Mapping

Figures = dict[tuple[str, ...], float]
"""By path in the result, such as ("metrics", "goodput")."""

Tables = dict[str, dict[str, float]]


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
    """Amounts that are only rounding, left by adding and taking back, count as none."""
    noise = 1e-13 * sum(amounts.values())
    whole = sum([amount for amount in amounts.values() if amount > noise])
    if not whole > 0:
        return dict.fromkeys(amounts, math.nan)
    return {name: amount / whole if amount > noise else 0.0 for name, amount in amounts.items()}


def ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else math.nan


def longest(times_h: Iterable[float]) -> float:
    """Of those that are defined."""
    return max((time_h for time_h in times_h if not math.isnan(time_h)), default=math.nan)
