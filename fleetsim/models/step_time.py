"""A training step: the slowest of many jittered workers, plus the exposed AllReduce."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

Floats = NDArray[np.float64]
Slowdowns = tuple[tuple[float, int], ...]
"""Pairs of a compute slowdown and the number of workers that have it, in rising order."""

# The slowest worker lies within these many sigmas of the slowest median, but for a chance near 1e-9.
_SIGMAS_BELOW, _SIGMAS_ABOVE = 7.0, 8.5


class StepCondition(NamedTuple):
    """All that sets the distribution of a step."""

    compute_s: float
    jitter: float
    slowdowns: Slowdowns
    exposed_s: float


def quantize(slowdown: float) -> float:
    """To four digits, so that conditions repeat and their distributions can be cached."""
    return max(1.0, float(f"{slowdown:.4g}"))


def exposed_s(allreduce_s: float, compute_s: float, overlap: float) -> float:
    return max(0.0, allreduce_s - overlap * compute_s)


def mean_slowest_s(condition: StepCondition) -> float:
    """The mean compute time of a step's slowest worker."""
    return condition.compute_s * _mean_slowest(condition.jitter, condition.slowdowns)


def mean_worker_s(condition: StepCondition) -> float:
    """The mean compute time of a worker taken at random."""
    workers = sum(count for _, count in condition.slowdowns)
    slowdown = sum(slowdown * count for slowdown, count in condition.slowdowns) / workers
    return condition.compute_s * slowdown * math.exp(condition.jitter**2 / 2)


def step_range_s(condition: StepCondition) -> tuple[float, float]:
    """Bounds on all but a negligible share of steps."""
    median_s = condition.compute_s * condition.slowdowns[-1][0]
    return (
        condition.exposed_s + median_s * math.exp(-_SIGMAS_BELOW * condition.jitter),
        condition.exposed_s + median_s * math.exp(_SIGMAS_ABOVE * condition.jitter),
    )


def step_cdf(condition: StepCondition, times_s: Floats) -> Floats:
    """The chance that a step takes no longer than each time. Needs jitter above 0."""
    slowest_s = condition.compute_s * condition.slowdowns[-1][0]
    compute_s = np.maximum(times_s - condition.exposed_s, slowest_s * 1e-30)
    leads, counts = _contenders(condition.jitter, condition.slowdowns)
    sigmas = np.log(compute_s / slowest_s) / condition.jitter
    cdf: Floats = np.exp((counts * log_ndtr(sigmas + leads)).sum(axis=0))
    return cdf


def _contenders(jitter: float, slowdowns: Slowdowns) -> tuple[Floats, Floats]:
    """For the workers that can be slowest, as columns: their lead in sigmas, and their number."""
    worst = slowdowns[-1][0]
    leads = [(math.log(worst / slowdown) / jitter, count) for slowdown, count in slowdowns]
    table = np.array([pair for pair in leads if pair[0] < _SIGMAS_BELOW + _SIGMAS_ABOVE])
    return table[:, :1], table[:, 1:]


@lru_cache(maxsize=4096)
def _mean_slowest(jitter: float, slowdowns: Slowdowns) -> float:
    worst = slowdowns[-1][0]
    if jitter == 0:
        return worst
    # The density is smooth and vanishes at both ends, so a plain sum on an even grid is very accurate.
    leads, counts = _contenders(jitter, slowdowns)
    sigmas = np.linspace(-_SIGMAS_BELOW, _SIGMAS_ABOVE + jitter, 256)
    z = sigmas + leads
    log_cdf = log_ndtr(z)
    density = np.exp((counts * log_cdf).sum(axis=0)) * (counts * np.exp(-(z**2) / 2 - log_cdf)).sum(axis=0)
    return worst * float((density * np.exp(jitter * sigmas)).sum() / density.sum())
