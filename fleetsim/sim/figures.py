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
            totals[name] = totals.get(name, 0.0) + amount
    return totals


def shares(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Amounts that are only rounding, left by adding and taking back, count as none."""
    totals = total(rows)
    noise = 1e-13 * sum(totals.values())
    amounts = {name: amount if amount > noise else 0.0 for name, amount in totals.items()}
    whole = sum(amounts.values())
    return {name: ratio(amount, whole) for name, amount in amounts.items()}


def ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else math.nan


def longest(times_h: Iterable[float]) -> float:
    """Of those that are defined."""
    return max((time_h for time_h in times_h if not math.isnan(time_h)), default=math.nan)
