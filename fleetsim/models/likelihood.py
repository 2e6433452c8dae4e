"""Maximum likelihood, its uncertainty, and the choice between models by BIC."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from fleetsim.models.arrays import Floats

Bounds = Sequence[tuple[float, float]]

LOGIT_BOUNDS = (-12.0, 12.0)
_WIDEST_SIGMA = 1.0
"""Where the data say next to nothing, a parameter is taken to be known to a factor of e."""
_STEP = 1e-3
_SLOPE_STEP = 1e-7


@dataclass(frozen=True, eq=False)
class Estimate:
    """Parameters are logarithms and log-odds, in which their errors are nearest to normal."""

    theta: Floats
    log_likelihood: Callable[[Floats], float]

    @cached_property
    def best(self) -> float:
        return self.log_likelihood(self.theta)

    def bic(self, observations: float) -> float:
        return len(self.theta) * math.log(max(observations, 8.0)) - 2 * self.best

    @cached_property
    def covariance(self) -> Floats:
        """The inverse of the observed information."""
        size, at = len(self.theta), self.log_likelihood
        steps, information = _STEP * np.eye(size), np.zeros((size, size))
        for i, j in combinations_with_replacement(range(size), 2):
            along, across = steps[i] + steps[j], steps[i] - steps[j]
            bend = sum(at(self.theta + s * across) - at(self.theta + s * along) for s in (1, -1))
            information[i, j] = information[j, i] = bend / (4 * _STEP**2)
        values, vectors = np.linalg.eigh(information)
        return np.asarray(vectors / np.maximum(values, _WIDEST_SIGMA**-2) @ vectors.T)


def maximize(
    log_likelihood: Callable[[Floats], float], starts: Iterable[ArrayLike], bounds: Bounds, size: float
) -> Estimate:
    """The best of the local maxima. `size`, about the number of observations, scales the search."""
    from scipy.optimize import minimize

    low, high = np.array(bounds).T

    def loss_and_slopes(theta: Floats) -> tuple[float, Floats]:
        """By forward differences. SciPy's own take about as long to set up as the likelihoods do to run."""
        loss, slopes = -log_likelihood(theta) / size, np.empty(len(theta))
        for i, value in enumerate(theta.tolist()):
            near = theta.copy()
            near[i] += _SLOPE_STEP if value + _SLOPE_STEP <= high[i] else -_SLOPE_STEP
            slopes[i] = (-log_likelihood(near) / size - loss) / (near[i] - value)
        return loss, slopes

    found = [
        minimize(
            loss_and_slopes,
            np.clip(start, low, high),
            method="L-BFGS-B",
            jac=True,
            bounds=bounds,
            options={"ftol": min(1e-8, 1e-6 / size), "gtol": 1e-3 / size, "maxcor": 20},
        )
        for start in starts
    ]
    return Estimate(min(found, key=lambda result: result.fun).x, log_likelihood)


def shares_of(log_odds: Floats) -> Floats:
    """Shares that sum to 1, from the log-odds of all but the last against the last."""
    odds = np.exp(np.concatenate([log_odds, [0.0]]))
    return np.asarray(odds / odds.sum())


def log_odds_of(shares: Floats) -> Floats:
    return np.asarray(np.log(shares[:-1] / shares[-1]))


def safe_log(values: Floats) -> Floats:
    return np.log(np.maximum(values, 1e-300))
