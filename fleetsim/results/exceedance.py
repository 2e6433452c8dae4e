"""A stratified sample of years to the mean loss and the chance of exceeding each, with 95% intervals.

The strata divide a larger sample, the sifted years, whose own error is part of every interval.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fleetsim.models.arrays import Floats

_Z = 1.959964
_MOST_DOUBT = 0.5  # In years, as in Jeffreys' interval.


class Stratum(NamedTuple):
    sifted: int
    losses: Floats
    """Of a random few of the sifted years: two or more, or all."""

    @property
    def unseen(self) -> float:
        return 1 - len(self.losses) / self.sifted

    @property
    def variance(self) -> float:
        return float(self.losses.var(ddof=1)) if len(self.losses) > 1 else 0.0


class Estimate(NamedTuple):
    """None is what the years cannot tell."""

    value: float | None
    low: float | None
    high: float | None
    plain_years: int | None
    """How many years taken as they come would give as narrow an interval."""


class Curve(NamedTuple):
    """At each loss that was seen, from the least, the chance that a year loses more."""

    loss: Floats
    chance: Floats
    low: Floats
    high: Floats


def weights_of(strata: Sequence[Stratum]) -> Floats:
    """The share of all years that each simulated one stands for."""
    counts = [len(each.losses) for each in strata]
    return np.repeat(_shares(strata) / counts, counts)


def is_plain(strata: Sequence[Stratum]) -> bool:
    return len(strata) == 1


def mean_of(strata: Sequence[Stratum]) -> Estimate:
    """Satterthwaite's interval, with its upper end raised by the Cornish-Fisher term for skew."""
    from scipy.special import stdtrit

    shares, sifted = _shares(strata), sum(each.sifted for each in strata)
    means, variances = np.array([(each.losses.mean(), each.variance) for each in strata]).T
    counts = np.array([len(each.losses) for each in strata])
    mean = float(shares @ means)
    of_a_year = float(shares @ (variances + (means - mean) ** 2))
    terms = np.append(shares**2 * [each.unseen for each in strata] * variances / counts, of_a_year / sifted)
    if not terms.sum():
        return Estimate(mean, mean, mean, int(counts.sum()))
    freedom = 1 / ((terms / terms.sum()) ** 2 / np.maximum(np.append(counts, counts.sum()) - 1, 1)).sum()
    margin = float(stdtrit(freedom, 0.975)) * math.sqrt(terms.sum())
    plain_years = sifted if is_plain(strata) else round(of_a_year * (_Z / margin) ** 2)
    # A sample that lacks its rare large losses has both too low a mean and too narrow an interval.
    cubes = np.array([each.unseen * ((each.losses - each.losses.mean()) ** 3).sum() for each in strata])
    skew = max(0.0, float((shares / counts) ** 3 @ cubes / terms.sum() ** 1.5))
    above = margin * (1 + skew * (2 * _Z**2 + 1) / (6 * _Z))
    return Estimate(mean, max(0.0, mean - margin), mean + above, plain_years)


def curve_of(strata: Sequence[Stratum]) -> Curve:
    loss = np.unique(np.concatenate([each.losses for each in strata]))
    counts = np.array([[len(each.losses)] for each in strata])
    above = counts - np.array([np.sort(each.losses).searchsorted(loss, "right") for each in strata])
    chance = _shares(strata) @ (above / counts)
    if is_plain(strata):
        return Curve(
            loss,
            chance,
            1 - _clopper_pearson(counts[0] - above[0], counts[0]),
            _clopper_pearson(above[0], counts[0]),
        )
    distances = _distances(strata, loss)
    low, high = 1 - _most(strata, counts - above, -distances), _most(strata, above, distances)
    return Curve(loss, chance, np.minimum(low, chance), np.maximum(high, chance))


def level_of(strata: Sequence[Stratum], curve: Curve, once_in_years: int) -> Estimate:
    """The interval holds every loss at which the curve's band allows that chance."""
    chance, sifted = 1 / once_in_years, sum(each.sifted for each in strata)
    at = int(np.argmax(curve.chance <= chance * (1 + 1e-9)))
    first = int(np.argmax(curve.low <= chance))
    last = max(at, int(np.flatnonzero(curve.high > chance).max(initial=-1)) + 1)
    value = float(curve.loss[at]) if sifted >= once_in_years else None
    if last == len(curve.loss):
        return Estimate(value, float(curve.loss[first]), None, None)
    width = max(curve.high[at] - curve.low[at], curve.chance[first] - curve.chance[last])
    plain_years = min(sifted, round(chance * (1 - chance) * (2 * _Z / width) ** 2))
    return Estimate(
        value, float(curve.loss[first]), float(curve.loss[last]), sifted if is_plain(strata) else plain_years
    )


def _shares(strata: Sequence[Stratum]) -> Floats:
    sifted = np.array([each.sifted for each in strata], dtype=np.float64)
    return np.asarray(sifted / sifted.sum())


def _clopper_pearson(hits: NDArray[np.int64], count: NDArray[np.int64]) -> Floats:
    """Its upper end."""
    from scipy.special import betaincinv

    return np.where(hits < count, betaincinv(hits + 1, np.maximum(count - hits, 1), 0.975), 1.0)


def _distances(strata: Sequence[Stratum], loss: Floats) -> Floats:
    """From each stratum's mean, in its standard deviations. The usual spread keeps each above zero."""
    usual = float(_shares(strata) @ [each.variance for each in strata])
    usual = max(usual, 1e-12 * (loss[-1] - loss[0]) ** 2) or 1.0
    return np.array(
        [(loss - each.losses.mean()) / math.sqrt(each.variance + usual / len(each.losses)) for each in strata]
    )


def _most(strata: Sequence[Stratum], hits: NDArray[np.int64], distances: Floats) -> Floats:
    """The upper end for the share of years that lie beyond each loss, by a beta of that mean and variance.

    A stratum may hold such years though none was seen. So each is credited with half a one more, or with as
    many as a heavy tail would put that far out, if that is fewer.
    """
    from scipy.special import betaincinv

    shares, sifted = _shares(strata), sum(each.sifted for each in strata)
    counts, unseen = np.array([[[len(each.losses)], [each.unseen]] for each in strata]).swapaxes(0, 1)
    doubt = unseen * np.minimum(_MOST_DOUBT, counts / (1 + np.maximum(distances, 0.0) ** 3))
    within = (hits + doubt) / (counts + doubt)
    mean = (shares @ within * sifted + _MOST_DOUBT) / (sifted + 2 * _MOST_DOUBT)
    variance = shares**2 @ (unseen * within * (1 - within) / counts) + mean * (1 - mean) / sifted
    size = mean * (1 - mean) / variance
    return np.asarray(betaincinv(mean * size, (1 - mean) * size, 0.975))
