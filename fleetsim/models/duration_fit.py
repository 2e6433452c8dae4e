"""The distribution behind durations of which some have not ended."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.duration_bins import SHORTEST_H, Bins, binned
from fleetsim.models.likelihood import (
    LOGIT_BOUNDS,
    Bounds,
    Estimate,
    log_odds_of,
    maximize,
    safe_log,
    shares_of,
)

Family = Literal["mixture", "weibull", "lognormal"]
"""A mixture of one phase is the exponential."""

_MOST_PHASES = 5
_ENDED_A_PARAMETER = 4
_MEAN_ERRORS, _MEAN_SLACK = 3.0, 0.03


@dataclass(frozen=True, eq=False)
class DurationFit:
    family: Family
    estimate: Estimate
    bic: float

    @property
    def name(self) -> str:
        phases = (len(self.estimate.theta) + 1) // 2
        if self.family != "mixture":
            return self.family
        return "exponential" if phases == 1 else f"{phases} exponentials"

    def draw(self, theta: Floats | None = None) -> dict[str, Any]:
        """As a scenario writes it, in hours."""
        theta = self.estimate.theta if theta is None else theta
        if self.family == "mixture":
            return mixture_draw(*_phases(theta))
        scale, spread = np.exp(theta).tolist()
        if self.family == "weibull":
            return {"dist": "weibull", "mean": scale * math.gamma(1 + 1 / spread), "shape": spread}
        return {"dist": "lognormal", "mean": scale * math.exp(spread**2 / 2), "sigma": spread}


def mixture_draw(weights: Floats, means: Floats) -> dict[str, Any]:
    if len(means) == 1:
        return {"dist": "exponential", "mean": float(means[0])}
    return {"dist": "mixture", "weights": (weights / weights.sum()).tolist(), "means": means.tolist()}


def fit_durations(
    ended_h: Floats,
    open_h: Floats,
    tick_h: float = 0.0,
    design_effect: float = 1.0,
    observations: float | None = None,
) -> list[DurationFit]:
    """The candidates, the best by BIC first. At least one duration must have ended.

    `open_h` are the ages of those that have not. `design_effect` is how many durations tell as much as one
    independent one. `observations` is the count for BIC, where these durations are part of a larger fit.

    A Weibull or lognormal is left out if it gets the mean wrong: it can suit the bulk and miss the tail,
    and capacity hangs on the mean.
    """
    sample = _Sample(binned(ended_h, tick_h), binned(open_h, tick_h), design_effect)
    count = (observations or len(ended_h) + len(open_h)) / design_effect
    most = len(ended_h) / design_effect / _ENDED_A_PARAMETER
    fits: list[DurationFit] = []
    for estimate in _mixtures(sample, min(_MOST_PHASES, max(1, int(most + 1) // 2))):
        fits.append(DurationFit("mixture", estimate, estimate.bic(count)))
        if len(fits) > 1 and fits[-1].bic > fits[-2].bic:
            break
    logs = sample.logs(ended_h)
    sigma = max(0.05, float(logs.std()))
    others: list[tuple[Family, float, tuple[float, float]]] = [
        ("weibull", 1.2 / sigma, (0.15, 50.0)),
        ("lognormal", sigma, (0.02, 4.0)),
    ]
    for family, spread, (least, greatest) in others if most >= 2 else ():
        bounds = [sample.log_scales, (math.log(least), math.log(greatest))]
        estimate = sample.fit(family, [np.array([logs.mean(), math.log(spread)])], bounds)
        if sample.has_its_mean(family, estimate.theta):
            fits.append(DurationFit(family, estimate, estimate.bic(count)))
    return sorted(fits, key=lambda fit: fit.bic)


def _phases(theta: Floats) -> tuple[Floats, Floats]:
    """Weights and means."""
    count = (len(theta) + 1) // 2
    return shares_of(theta[count:]), np.exp(theta[:count])


def _survival(family: Family, theta: Floats, times_h: Floats) -> Floats:
    from scipy.special import ndtr

    if family == "mixture":
        weights, means = _phases(theta)
        return np.asarray(np.exp(times_h[..., None] / -means) @ weights)
    logs, spread = safe_log(times_h) - theta[0], math.exp(theta[1])
    if family == "weibull":
        return np.asarray(np.exp(-np.exp(np.minimum(logs * spread, 6.5))))
    return np.asarray(ndtr(-logs / spread))


@dataclass(frozen=True)
class _Sample:
    ended: Bins
    open: Bins
    design_effect: float

    @property
    def shortest_h(self) -> float:
        return max(SHORTEST_H / 2, self.ended.tick_h / 1000)

    @property
    def total_h(self) -> float:
        return float(self.ended.counts @ self.ended.mean_h + self.open.counts @ self.open.mean_h)

    @property
    def longest_h(self) -> float:
        return float(max(self.ended.high_h[-1], self.open.high_h.max(initial=0)))

    @property
    def mean_h(self) -> float:
        """Of the exponential."""
        return max(self.shortest_h, self.total_h / self.ended.counts.sum())

    @property
    def log_scales(self) -> tuple[float, float]:
        """A log cannot tell a phase that is far longer than anything in it from one without end."""
        return math.log(self.shortest_h), math.log(2 * max(self.longest_h, self.mean_h))

    def logs(self, durations_h: Floats) -> Floats:
        """For a search to start from. A duration of 0 is a part of a tick."""
        return np.log(np.maximum(durations_h, max(self.shortest_h, self.ended.tick_h / 8)))

    def fit(self, family: Family, starts: list[Floats], bounds: Bounds) -> Estimate:
        return maximize(partial(self._log_likelihood, family), starts, bounds, self.ended.counts.sum())

    def has_its_mean(self, family: Family, theta: Floats) -> bool:
        """Up to the longest duration seen, against the Kaplan-Meier curve."""
        times_h = np.concatenate([self.ended.mean_h, self.open.mean_h])
        order = np.argsort(times_h, kind="stable")
        counts = np.concatenate([self.ended.counts, self.open.counts])[order]
        at_risk = np.cumsum(counts[::-1])[::-1]
        alive = np.cumprod(1 - np.where(order < len(self.ended.counts), counts, 0) / at_risk)
        seen_h = np.diff(times_h[order], prepend=0.0) @ np.append(1.0, alive[:-1])
        grid_h = np.append(0.0, np.geomspace(1e-4, self.longest_h, 2000))
        survival = _survival(family, theta, grid_h)
        mean_h = np.trapezoid(survival, grid_h)
        variance = max(0.0, np.trapezoid(2 * grid_h * survival, grid_h) - mean_h**2)
        error_h = math.sqrt(variance * self.design_effect / self.ended.counts.sum())
        return bool(abs(mean_h - seen_h) <= max(_MEAN_ERRORS * error_h, _MEAN_SLACK * seen_h))

    def _log_likelihood(self, family: Family, theta: Floats) -> float:
        ended = self.ended
        before, after = ended.averaged(_survival(family, theta, ended.edges_h))
        total = ended.counts @ safe_log(before - after)
        total += self.open.counts @ safe_log(_survival(family, theta, self.open.mean_h))
        return float(total) / self.design_effect


def _mixtures(sample: _Sample, most_phases: int) -> Iterator[Estimate]:
    """Each starts from the one before with a phase added at either end, and from an even spread."""
    starts = [np.log([sample.mean_h])]
    levels = np.cumsum(sample.ended.counts) / sample.ended.counts.sum()
    logs = sample.logs(sample.ended.mean_h)
    for count in range(1, most_phases + 1):
        found = sample.fit("mixture", starts, [sample.log_scales] * count + [LOGIT_BOUNDS] * (count - 1))
        weights, means = _phases(found.theta)
        weights, means = weights[np.argsort(means)], np.sort(means)
        yield Estimate(np.append(np.log(means), log_odds_of(weights)), found.log_likelihood)
        spread = np.interp(np.linspace(0.1, 0.97, count + 1), levels, logs)
        starts = [np.append(spread, np.zeros(count))] + [
            np.append(np.log([*means, added]), log_odds_of(np.append(weights, 0.05)))
            for added in (means[0] / 10, means[-1] * 5)
        ]
