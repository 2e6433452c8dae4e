"""The daily and weekly cycles in counts of arrivals, where the counts support any.

Real arrivals come in bursts, so a Poisson likelihood would find a cycle in any log. These are least-squares
fits, judged against the scatter that the counts really have.
"""

import math
from collections.abc import Sequence

import numpy as np

from fleetsim.models.arrays import Floats

_LEAST_DAYS_FOR_HOURS = 3
LEAST_DAYS_FOR_WEEKDAYS = 14
_LEVEL = 0.01


def daily_cycle(counts: Floats) -> Floats | None:
    """From a row of 24 counts for each day. The factors have a mean of 1, and as few harmonics as will do."""
    if len(counts) < _LEAST_DAYS_FOR_HOURS:
        return None
    angles = np.arange(24) * math.pi / 12
    waves = np.column_stack([wave(n * angles) for n in range(1, 13) for wave in (np.cos, np.sin)])
    shapes = [waves[:, :terms] for terms in (2, 4, 6, 8, 12, 23)]
    levelled = counts - counts.mean(axis=1, keepdims=True) + counts.mean()
    return _best_cycle(levelled.ravel(), 0, shapes, len(counts))


def weekly_cycle(counts: Floats, first_weekday: int) -> Floats | None:
    """From a count for each day. The factors start on Monday, which is 0, and have a mean of 1."""
    if len(counts) < LEAST_DAYS_FOR_WEEKDAYS:
        return None
    weekend = (np.arange(7) >= 5).astype(np.float64)
    return _best_cycle(counts, first_weekday, [weekend[:, None], np.eye(7)[:, 1:]], 1)


def _best_cycle(counts: Floats, first: int, shapes: Sequence[Floats], levels: int) -> Floats | None:
    """The best of the shapes by BIC, if an F test prefers it to none. `levels` means were fitted before."""
    from scipy.special import fdtrc

    period = len(shapes[0])
    phases = (first + np.arange(len(counts))) % period
    bases = [np.column_stack([np.ones(period), shape]) for shape in shapes]
    cycles = [basis @ np.linalg.lstsq(basis[phases], counts)[0] for basis in bases]
    residuals = [counts - cycle[phases] for cycle in cycles]
    flat = float(np.sum((counts - counts.mean()) ** 2))
    if flat < 1e-9:
        return None
    squares = [max(float(each @ each), 1e-12 * flat) for each in residuals]
    size = max(2.0, (len(counts) - levels) / _noise_at(period, residuals[-1]))
    terms = [shape.shape[1] for shape in shapes]
    best = int(np.argmin(size * np.log(squares) + np.array(terms) * math.log(size)))
    spare = size - terms[best]
    gain = max(0.0, flat / squares[best] - 1)
    if spare < 1 or fdtrc(terms[best], spare, gain * spare / terms[best]) > _LEVEL:
        return None
    # A smooth curve can dip below 0 in a quiet hour that does have arrivals.
    factors = np.maximum(cycles[best], np.bincount(phases, counts).clip(0) / np.bincount(phases) / 2)
    return np.asarray(factors / factors.mean())


def _noise_at(period: int, residuals: Floats) -> float:
    """A busy spell lasts, which puts more of the noise at the cycle's frequency: by this factor, from 1 up.

    It is measured at the frequencies nearby. A short log has few, so an AR(1) sets a floor.
    """
    if (total := float(residuals @ residuals)) < 1e-9:
        return 1.0
    lag = max(0.0, float(residuals[1:] @ residuals[:-1]) / total)
    floor = (1 - lag**2) / (1 - 2 * lag * math.cos(2 * math.pi / period) + lag**2)
    distances = np.abs(np.fft.rfftfreq(len(residuals)) * period - 1)
    nearby = np.abs(np.fft.rfft(residuals)[(distances > 1e-9) & (distances < 0.51)]) ** 2
    return max(1.0, floor, float(nearby.mean()) / total)
