"""Whether hosts fail together more often than chance would have them, and how many at a time."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.likelihood import LOGIT_BOUNDS, Estimate, maximize, safe_log, shares_of
from fleetsim.models.outage_history import Outages, Places, followed
from fleetsim.models.relapse_fit import Hazard

_WINDOW_H = 1 / 60
_USUAL_TIES, _MOST_TIES = 0.05, 0.5
"""The starts that chance puts in one window."""
_LEAST_EVIDENCE, _LEAST_CAP = 20, 4.0
"""However much one event weighs, a log tells as much as so many outages, or a quarter of its own."""
_LARGEST_TIE = 128


@dataclass(frozen=True, eq=False)
class Groups:
    """The outages that began within `window_h` of a first one."""

    window_h: float
    tick_h: float
    starts_per_h: float
    """As an outage finds it around itself, which is above the mean where the rate varies."""
    of_outages: Places
    """For each outage that began in the period."""
    start_h: Floats
    sizes: Places
    """In distinct hosts."""
    design_effect: float
    """How many outages tell as much as an independent one, since some both start and end together."""

    def mean_of(self, by_outage: Floats) -> Floats:
        """In each group."""
        return np.bincount(self.of_outages, by_outage) / np.bincount(self.of_outages)


@dataclass(frozen=True, eq=False)
class BatchFit:
    estimate: Estimate
    bic_gain: float


def batch_law(theta: Floats) -> tuple[float, float]:
    """The share of incidents that take several hosts, and how many those take on average."""
    return float(shares_of(theta[:1])[0]), 2 + math.exp(theta[1])


def group_starts(outages: Outages, tick_h: float) -> Groups | None:
    """`tick_h` is that of the starts. None if it is so coarse that most starts tie by chance."""
    start_h, end_h, hosts = (each[outages.begun] for each in (outages.start_h, outages.end_h, outages.hosts))
    per_h = len(start_h) / outages.span_h
    if per_h * tick_h > _MOST_TIES or outages.fleet_hosts < 2:
        return None
    window_h = min(_WINDOW_H, _USUAL_TIES / per_h)
    window_h = max(1, round(window_h / tick_h)) * tick_h if tick_h else window_h
    in_order_h = np.sort(start_h).astype(np.float64)
    firsts_h = in_order_h[followed(np.searchsorted(in_order_h, in_order_h + window_h - tick_h / 2, "right"))]
    groups = np.searchsorted(firsts_h, start_h, side="right") - 1
    sizes = np.bincount(np.unique(groups * outages.fleet_hosts + hosts) // outages.fleet_hosts)

    width_h = max(20 * window_h, 1 / per_h)
    counts = np.bincount((firsts_h / width_h).astype(np.int64))
    crowding = max(1.0, float(counts @ (counts - 1)) / len(firsts_h) ** 2 * outages.span_h / width_h)

    order = np.lexsort((end_h, groups))
    ends_h = np.minimum(end_h[order], 2 * outages.span_h)
    apart = (np.diff(groups[order]) != 0) | (np.diff(ends_h) > _WINDOW_H)
    alike = np.diff(np.flatnonzero(np.concatenate([[True], apart, [True]])))
    design_effect = min(float(alike @ alike / len(start_h)), max(_LEAST_CAP, len(start_h) / _LEAST_EVIDENCE))
    return Groups(window_h, tick_h, per_h * crowding, groups, firsts_h, sizes, design_effect)


def fit_batches(groups: Groups, weights: Floats, hazard: Hazard, share_up: float, hosts: int) -> BatchFit:
    """`weights` are the groups' chances of being fresh: a batch that relapses is no new batch."""
    counts = np.bincount(groups.sizes, weights)
    sizes = np.flatnonzero(np.bincount(groups.sizes))
    # A strike misses hosts that are down, and the share of strikes that only lemons feel misses the others.
    reaches = [(1.0, share_up)]
    reaches += [(hazard.lemon_factor - 1, hazard.lemon_share * share_up)] if hazard.lemon_share else []
    log_chances = partial(_log_chances, groups, sizes, reaches)
    total = float(counts.sum())
    estimate = maximize(
        lambda theta: float(counts[sizes] @ log_chances(*batch_law(theta))),
        [(-3.0, 0.0), (-5.0, math.log(sizes[-1]))],
        [(LOGIT_BOUNDS[0], 6.0), (-3.0, math.log(max(1, min(hosts, 10**6) - 2)))],
        max(total, 1.0),
    )
    return BatchFit(estimate, float(-2 * counts[sizes] @ log_chances(0.0, 2.5) - estimate.bic(total)))


def _log_chances(
    groups: Groups, sizes: Places, reaches: list[tuple[float, float]], chance: float, mean_hosts: float
) -> Floats:
    """Of groups of these sizes. A group holds one incident, and any that chance put in its window."""
    from scipy.special import gammaln

    small = np.arange(1, _LARGEST_TIE + 1)
    logs, seen, struck = np.full(len(small) + len(sizes), -np.inf), 0.0, 0.0
    for weight, reach in reaches:
        of_layer, missed = _struck(np.append(small, sizes), chance, mean_hosts, reach)
        logs = np.logaddexp(logs, math.log(weight) + of_layer)
        seen += weight * (1 - missed)
        struck += weight * reach * (1 + chance * (mean_hosts - 1))
    logs -= math.log(seen)
    per_h = groups.starts_per_h * seen / struck
    in_tick, after = per_h * groups.tick_h, per_h * (groups.window_h - groups.tick_h)
    one = np.fft.rfft(np.append(0.0, np.exp(logs[: len(small)])), 8 * _LARGEST_TIE)
    first = np.expm1(in_tick * one) / math.expm1(in_tick) if in_tick else one
    tied = np.fft.irfft(first * np.exp(after * (one - 1)))[np.minimum(sizes, _LARGEST_TIE)]
    trusted = (sizes <= _LARGEST_TIE) & (tied > 1e-12)
    # Where the transform drowns in rounding, a group is either one incident or single hosts that tie.
    others = in_tick / 2 + after
    singles = sizes * logs[0] + (sizes - 1) * math.log(others) - gammaln(sizes)
    return np.where(trusted, safe_log(tied), np.logaddexp(logs[len(small) :], singles) - others)


def _struck(sizes: Places, chance: float, mean_hosts: float, reach: float) -> tuple[Floats, float]:
    """The logarithm of the chance that an incident strikes so many, and the chance that it strikes none.

    It aims at one host, or with `chance` at 2 plus a geometric number, and strikes each with `reach`.
    """
    more, miss = (mean_hosts - 2) / (mean_hosts - 1), 1 - reach
    scale, ratio = chance * (1 - more) / (1 - more * miss), more * reach / (1 - more * miss)
    single = (1 - chance) * reach + scale * miss * (miss * ratio + 2 * reach)
    several = math.log(max(scale * (miss * ratio + reach) ** 2, 1e-300)) + (sizes - 2) * math.log(ratio)
    return np.where(sizes == 1, math.log(single), several), (1 - chance) * miss + scale * miss**2
