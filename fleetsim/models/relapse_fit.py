"""The rate of fresh faults, told apart from relapses and from lemons.

A serving host fails at a constant rate, which is higher on a lemon. After each return it may also relapse,
once, with a delay from a mixture of exponentials. Relapses and lemons both make the same hosts fail again,
so they are fitted together: either alone would take the credit for the other.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.duration_bins import binned
from fleetsim.models.likelihood import Estimate, log_odds_of, maximize, safe_log, shares_of
from fleetsim.models.outage_history import Outages

_MOST_PHASES = 3
_QUICKEST_H, _SLOWEST_H = 1 / 60, 30 * 24.0
_LOG_ODDS = (-12.0, 4.0)
_LEMON_BOUNDS = [(-14.0, 3.0), (math.log(0.2), math.log(999))]
_LEMON_STARTS = [(-3.0, 1.5), (-1.0, 0.7)]
_FACTOR_LEVELS = 8


class Hazard(NamedTuple):
    rate_per_host_h: float
    """Of fresh faults, on a host that is no lemon."""
    relapse_chances: Floats
    relapse_means_h: Floats
    lemon_share: float
    lemon_factor: float


@dataclass(frozen=True, eq=False)
class HazardFit:
    phases: int
    has_lemons: bool
    estimate: Estimate
    bic: float

    def hazard(self, theta: Floats | None = None) -> Hazard:
        return _hazard(self.phases, self.estimate.theta if theta is None else theta)


def _hazard(phases: int, theta: Floats) -> Hazard:
    log_means, log_odds, lemons = (
        theta[1 : 1 + phases],
        theta[1 + phases : 1 + 2 * phases],
        theta[1 + 2 * phases :],
    )
    share, factor = (float(shares_of(lemons[:1])[0]), 1 + math.exp(lemons[1])) if len(lemons) else (0.0, 1.0)
    return Hazard(math.exp(theta[0]), shares_of(log_odds)[:-1], np.exp(log_means), share, factor)


def no_relapse_by(hazard: Hazard, times_h: Floats) -> Floats:
    return np.asarray(1 + np.expm1(times_h[..., None] / -hazard.relapse_means_h) @ hazard.relapse_chances)


class Spells:
    """The times for which hosts served. `factors` is, day by day, a fleet-wide factor on the rate.

    Failures are counted in cells, by the time since the host's return and by that factor.
    """

    def __init__(self, outages: Outages, tick_h: float, design_effect: float, factors: Floats | None) -> None:
        from scipy.sparse import csr_array

        self._design_effect, self._tick_h, self._span_h = design_effect, tick_h, outages.span_h
        edges_h, begun = outages.day_edges_h, outages.begun
        levels, level_of_day = _levels(np.ones(len(edges_h) - 1) if factors is None else factors)
        worn_h = np.append(0.0, np.cumsum(levels[level_of_day] * np.diff(edges_h)))
        down_h = np.interp(outages.end_h, edges_h, worn_h) - np.interp(outages.start_h, edges_h, worn_h)
        seen, rows = np.unique(outages.hosts, return_inverse=True)
        # The last row stands for all hosts that never failed.
        self._served_h = np.maximum(worn_h[-1] - np.append(np.bincount(rows, down_h), 0.0), 0.0)
        self._row_hosts = np.append(np.ones(len(seen)), outages.fleet_hosts - len(seen))

        again = np.isfinite(outages.next_start_h)
        self._gaps = binned(outages.next_start_h[again] - outages.end_h[again], tick_h)
        self._open = binned(outages.span_h - outages.end_h[outages.ended & ~again])
        gap_of = np.full(len(rows), len(self._gaps.counts))  # A host's first failure follows no return.
        gap_of[1:][again[:-1]] = self._gaps.places
        days = np.searchsorted(edges_h[1:-1], outages.start_h[begun], side="right")
        cells, self._cells = np.unique(gap_of[begun] * len(levels) + level_of_day[days], return_inverse=True)
        self._gap_of_cell, self._factors = cells // len(levels), levels[cells % len(levels)]
        self._rows, self.failures = rows[begun], int(begun.sum())
        shape = (len(self._served_h), len(cells))
        self._by_row = csr_array((np.ones(self.failures), (self._rows, self._cells)), shape)
        self._by_cell = np.bincount(self._cells).astype(np.float64)
        self._all_served_h = max(float(self._served_h @ self._row_hosts), 1e-9)

    def fit_plain(self) -> HazardFit:
        return self._fit(0, [np.log([self.failures / self._all_served_h])])

    def fit_all(self) -> list[HazardFit]:
        """The candidates, the best by BIC first. Each search goes on while it gains."""
        fits = [self.fit_plain()]
        while len(self._gaps.counts) and fits[-1].phases < _MOST_PHASES:
            fits.append(self._fit(fits[-1].phases + 1, self._with_a_phase_more(fits[-1].hazard())))
            if fits[-1].bic > fits[-2].bic:
                break
        lemons: list[HazardFit] = []
        for fit in fits[min(fits, key=lambda fit: fit.bic).phases :: -1] if self._row_hosts.sum() > 1 else ():
            starts = [np.append(fit.estimate.theta, start) for start in _LEMON_STARTS]
            lemons.append(self._fit(fit.phases, starts))
            if len(lemons) > 1 and lemons[-1].bic > lemons[-2].bic:
                break
        return sorted(fits + lemons, key=lambda fit: fit.bic)

    def fresh_chances(self, hazard: Hazard) -> Floats:
        """For each outage that began in the period, the chance that it was no relapse."""
        fresh, relapse = self._densities(hazard)
        chances = fresh / np.maximum(fresh + relapse[:, None], 1e-300)
        if not hazard.lemon_share:
            return np.asarray(chances[self._cells, 0])
        by_kind = self._by_kind(hazard, safe_log(fresh + relapse[:, None]))
        kinds = np.exp(by_kind - np.logaddexp(*by_kind.T)[:, None])
        return np.asarray((chances[self._cells] * kinds[self._rows]).sum(axis=1))

    def _with_a_phase_more(self, hazard: Hazard) -> list[Floats]:
        shares = np.append(0.95 * hazard.relapse_chances, [0.05, 0.95 * (1 - hazard.relapse_chances.sum())])
        return [
            np.append(np.log([hazard.rate_per_host_h, *hazard.relapse_means_h, added_h]), log_odds_of(shares))
            for added_h in (0.5, 12.0, 240.0)
        ]

    def _fit(self, phases: int, starts: list[Floats]) -> HazardFit:
        log_rate, has_lemons = math.log(self.failures / self._all_served_h), len(starts[0]) > 1 + 2 * phases
        quickest_h = max(_QUICKEST_H, self._tick_h / 4)
        log_means = (math.log(quickest_h), math.log(max(2 * quickest_h, min(_SLOWEST_H, self._span_h / 2))))
        bounds = [(log_rate - 12, log_rate + 1), *[log_means] * phases, *[_LOG_ODDS] * phases]
        bounds += _LEMON_BOUNDS if has_lemons else []
        found = maximize(partial(self._log_likelihood, phases), starts, bounds, self.failures)
        theta, quickest_first = found.theta.copy(), 1 + np.argsort(found.theta[1 : 1 + phases])
        theta[1 : 1 + 2 * phases] = theta[np.append(quickest_first, quickest_first + phases)]
        estimate = Estimate(theta, found.log_likelihood)
        return HazardFit(phases, has_lemons, estimate, estimate.bic(self.failures / self._design_effect))

    def _densities(self, hazard: Hazard) -> tuple[Floats, Floats]:
        """In each cell: of a fresh fault, on a sound host and on a lemon, and of a relapse."""
        gaps = self._gaps
        before, after = gaps.averaged(no_relapse_by(hazard, gaps.edges_h))
        low_h, high_h = gaps.averaged(gaps.edges_h)
        relapse = np.append((before - after) / (high_h - low_h), 0.0)[self._gap_of_cell]
        waiting = np.append((before + after) / 2, 1.0)[self._gap_of_cell]
        return np.outer(waiting * self._factors, _rates(hazard)), relapse

    def _by_kind(self, hazard: Hazard, log_densities: Floats) -> Floats:
        """The logarithm of the joint chance of each host's record, and that it is sound or a lemon."""
        log_shares = np.log([1 - hazard.lemon_share, hazard.lemon_share])
        return np.asarray(
            self._by_row @ log_densities - np.outer(self._served_h, _rates(hazard)) + log_shares
        )

    def _log_likelihood(self, phases: int, theta: Floats) -> float:
        hazard = _hazard(phases, theta)
        fresh, relapse = self._densities(hazard)
        log_densities = safe_log(fresh + relapse[:, None])
        total = self._open.counts @ safe_log(no_relapse_by(hazard, self._open.mean_h))
        if hazard.lemon_share:
            total += self._row_hosts @ np.logaddexp(*self._by_kind(hazard, log_densities).T)
        else:
            total += self._by_cell @ log_densities[:, 0] - hazard.rate_per_host_h * self._all_served_h
        return float(total) / self._design_effect


def _rates(hazard: Hazard) -> Floats:
    return np.multiply(hazard.rate_per_host_h, [1.0, hazard.lemon_factor])


def _levels(factors: Floats) -> tuple[Floats, np.ndarray]:
    """A few values that stand for the factors, and the place of each factor among them."""
    logs = np.log(factors)
    steps = np.rint((logs - logs.min()) / max(np.ptp(logs), 1e-9) * (_FACTOR_LEVELS - 1))
    places = np.unique(steps, return_inverse=True)[1]
    return np.bincount(places, factors) / np.bincount(places), places
