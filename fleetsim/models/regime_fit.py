"""Fleet-wide regimes: a hidden Markov chain in continuous time that sets the rate behind daily counts."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.likelihood import Estimate, maximize

LEAST_DAYS = 14
_MOST_REGIMES = 3
_CHANGE_TIMES = (np.arange(5) + 0.5) / 5
"""When in a day the regime changes, if it does."""


class Chain(NamedTuple):
    log_rates: Floats
    """Against the log's mean rate."""
    jumps_per_day: Floats
    """The generator."""

    @property
    def shares(self) -> Floats:
        """Of time, in the long run."""
        balance = self.jumps_per_day.T.copy()
        balance[-1] = 1
        return np.asarray(np.linalg.solve(balance, np.eye(len(balance))[-1]))

    @property
    def factors(self) -> Floats:
        """Their long-run mean is 1."""
        rates = np.exp(self.log_rates)
        return np.asarray(rates / (self.shares @ rates))

    def variance_of_mean(self, days: float) -> float:
        """Of the factor over so many days."""
        excess = self.factors - 1
        lasting = np.linalg.solve(self.shares[None, :] - self.jumps_per_day, excess)
        return float(min(2 * (self.shares * excess) @ lasting / days, self.shares @ excess**2))


@dataclass(frozen=True, eq=False)
class RegimeFit:
    """Of two regimes or more."""

    estimate: Estimate
    bic_gain: float
    daily_factors: Floats
    """What the rate likely was on each day, against its mean over the log."""


def chain_of(theta: Floats) -> Chain:
    count = math.isqrt(len(theta))
    jumps = np.zeros((count, count))
    jumps[~np.eye(count, dtype=bool)] = np.exp(theta[count:])
    return Chain(theta[:count], jumps - np.diag(jumps.sum(axis=1)))


def fit_regimes(counts: Floats, served_h: Floats) -> RegimeFit:
    """From each day's incidents, and the host-hours served in it. BIC counts days."""
    days, expected = len(counts), served_h * counts.sum() / served_h.sum()
    log_likelihood = partial(_log_likelihood, counts, expected)
    steady = Estimate(np.zeros(1), lambda _: -float(expected.sum())).bic(days)
    spread = min(2.0, math.sqrt(max(0.01, ((counts - expected) ** 2 - counts).sum() / (expected @ expected))))
    fits: list[Estimate] = []
    for count in range(2, _MOST_REGIMES + 1):
        jumps = count * (count - 1)
        # No regime is shorter than a day on average, since daily counts could not show that.
        bounds = [(-7.0, 7.0)] * count + [(-math.log(20 * days), -math.log(count - 1))] * jumps
        even, rare = np.linspace(-1, 1, count) * spread, np.linspace(-0.2, 1.5, count) * max(1.0, spread)
        starts = [np.append(even, np.full(jumps, -3.5)), np.append(rare, np.linspace(-4, -1, jumps))]
        fits.append(maximize(log_likelihood, starts, bounds, days))
        if fits[-1].bic(days) > steady:
            break
    best = Estimate(_calmest_first(min(fits, key=lambda fit: fit.bic(days)).theta), log_likelihood)
    factors = _likely_rates(counts, expected, chain_of(best.theta))
    return RegimeFit(best, steady - best.bic(days), factors / np.average(factors, weights=served_h))


def _calmest_first(theta: Floats) -> Floats:
    log_rates, jumps = chain_of(theta)
    order = np.argsort(log_rates)
    return np.append(log_rates[order], np.log(jumps[np.ix_(order, order)][~np.eye(len(order), dtype=bool)]))


def _days(counts: Floats, expected: Floats, chain: Chain) -> tuple[Floats, Floats, float]:
    """By day, first regime, last regime and time of change: the joint chance of the count and that path.

    Also the mean rate on each path, and the logarithm of a factor that was taken out of the chances.
    """
    from scipy.linalg import expm

    rates = np.exp(chain.log_rates)
    means = rates[:, None, None] * _CHANGE_TIMES + rates[None, :, None] * (1 - _CHANGE_TIMES)
    logs = np.multiply.outer(counts, np.log(means)) - np.multiply.outer(expected, means)
    tops = logs.max(axis=(1, 2, 3), keepdims=True)
    moves = expm(chain.jumps_per_day)[..., None] / len(_CHANGE_TIMES)
    return np.exp(np.maximum(logs - tops, -200)) * moves, means, float(tops.sum())


def _log_likelihood(counts: Floats, expected: Floats, theta: Floats) -> float:
    """The days' matrices are multiplied in pairs, which takes few steps."""
    chain = chain_of(theta)
    paths, _, total = _days(counts, expected, chain)
    steps = paths.sum(axis=3)
    while len(steps) > 1:
        paired = len(steps) // 2 * 2
        steps = np.concatenate([steps[:paired:2] @ steps[1:paired:2], steps[paired:]])
        sums = steps.sum(axis=(1, 2), keepdims=True)
        steps, total = np.maximum(steps / sums, 1e-150), total + float(np.log(sums).sum())
    return total + math.log(chain.shares @ steps[0].sum(axis=1))


def _likely_rates(counts: Floats, expected: Floats, chain: Chain) -> Floats:
    """Given all days, by the forward and backward passes."""
    paths, means, _ = _days(counts, expected, chain)
    steps, before, after = paths.sum(axis=3), [chain.shares], [np.ones(len(means))]
    for forward, backward in zip(steps[:-1], steps[:0:-1], strict=True):
        for beliefs, belief in ((before, before[-1] @ forward), (after, backward @ after[-1])):
            beliefs.append(belief / belief.sum())
    weights = np.einsum("di,dijt,dj->dijt", before, paths, after[::-1])
    return np.asarray((weights * means).sum(axis=(1, 2, 3)) / weights.sum(axis=(1, 2, 3)))
