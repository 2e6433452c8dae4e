"""The interval of a mean where keys are uncertain, and each two replicates share a draw of them.

More replicates average luck away, but not the doubt about the keys. The variance between pairs holds both,
and that within pairs holds luck alone, so their difference is the doubt. The interval is for the mean that
the true keys would give. Both variances are estimates, which a generalized pivot allows for.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fleetsim.results.moments import Moments

_LUCK_SHARES = np.linspace(0, 1, 33)


class Pairs:
    """For arrays that come one at a time. One that has no partner counts for nothing."""

    def __init__(self) -> None:
        self._first: NDArray[np.float64] | None = None
        self._means, self._luck = Moments(), Moments()

    def add(self, values: NDArray[np.float64]) -> None:
        if self._first is None:
            self._first = values
            return
        with np.errstate(invalid="ignore"):
            self._means.add((self._first + values) / 2)
            self._luck.add((self._first - values) ** 2 / 4)
        self._first = None

    @property
    def margins(self) -> NDArray[np.float64]:
        count, margins = self._means.count, np.full(self._means.count.shape, np.nan)
        for pairs in np.unique(count[count > 1]):
            these = count == pairs
            margins[these] = _margin(self._means.variance[these], self._luck.mean[these], int(pairs))
        return margins


def margin_of_pairs(values: Sequence[float]) -> float:
    """NaN with fewer than two whole pairs."""
    between, luck, pairs = _variances(values)
    return float(_margin(between, luck, pairs)) if pairs > 1 else np.nan


def doubt_of_pairs(values: Sequence[float]) -> float:
    """The standard deviation that the keys alone cause."""
    between, luck, _ = _variances(values)
    return float(np.sqrt(max(0.0, between - luck)))


def _variances(values: Sequence[float]) -> tuple[float, float, int]:
    """The arguments of `_margin`."""
    pairs = np.reshape(values[: len(values) // 2 * 2], (-1, 2))
    first, second = pairs[~np.isnan(pairs).any(axis=1)].T
    if len(first) < 2:
        return 0.0, 0.0, len(first)
    sums = first + second
    return float((sums - sums[0]).var(ddof=1) / 4), float(((first - second) ** 2).mean() / 4), len(first)


def _margin(between: ArrayLike, luck: ArrayLike, pairs: int) -> NDArray[np.float64]:
    """`between` is the variance of the pairs' means, and `luck` the part of it that luck should explain."""
    total = np.add(between, luck)
    luck_share = np.divide(luck, np.maximum(total, 1e-300))
    return np.asarray(np.sqrt(total * np.interp(luck_share, _LUCK_SHARES, _squared_margins(pairs))))


@lru_cache(maxsize=256)
def _squared_margins(pairs: int) -> NDArray[np.float64]:
    """For each of `_LUCK_SHARES`, where the two variances sum to 1."""
    from scipy.special import chdtri, ndtr

    def truths(freedom: int, nodes: int) -> NDArray[np.float64]:
        """Equally likely ratios of a true variance to its estimate."""
        return np.asarray(freedom / chdtri(freedom, (np.arange(nodes) + 0.5) / nodes))

    between = np.multiply.outer(1 - _LUCK_SHARES, truths(pairs - 1, 96))[:, :, None]
    luck = np.multiply.outer(_LUCK_SHARES, truths(pairs, 12))[:, None, :]
    errors = np.sqrt(np.maximum(between - luck, 0) + between / pairs + 1e-30)
    low, high = np.full(len(errors), -12.0), np.full(len(errors), 4.0)
    for _ in range(14):
        middle = (low + high) / 2
        covers = ndtr(np.exp(middle)[:, None, None] / errors).mean(axis=(1, 2)) > 0.975
        low, high = np.where(covers, low, middle), np.where(covers, middle, high)
    return np.asarray(np.exp(2 * high))
