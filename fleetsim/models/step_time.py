"""A training step: the slowest of many jittered workers, plus the exposed AllReduce."""

import math
from array import array
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats

Kinds = bytes
"""A row of three floats for each kind of worker: its median compute time and the wait for its input before
that, both in units of `compute_s`, and the number of such workers. Bytes are small, and quick to look up."""

# The slowest worker lies within these many sigmas of the slowest median, but for a chance near 1e-9.
_SIGMAS_BELOW, _SIGMAS_ABOVE = 7.0, 8.5
# A worker that another leads by twice this many sigmas is the slower of them in 1e-8 of steps.
_SIGMAS_TO_CONTEND = 4.0
_NO_JITTER = 1e-9
_FEW_KINDS = 32


class StepCondition(NamedTuple):
    """All that sets the distribution of a step."""

    compute_s: float
    jitter: float
    kinds: Kinds
    exposed_s: float


def pack(rows: Iterable[tuple[float, float, float]]) -> Kinds:
    return array("d", chain.from_iterable(rows)).tobytes()


def quantize(slowdown: float) -> float:
    """To four digits, so that conditions repeat and their distributions can be cached."""
    return max(1.0, float(f"{slowdown:.4g}"))


def exposed_s(allreduce_s: float, compute_s: float, overlap: float) -> float:
    return max(0.0, allreduce_s - overlap * compute_s)


class Means(NamedTuple):
    """In units of `compute_s`."""

    slowest: float
    """Until a step's last worker is done, its wait included."""
    computing: float
    """The compute time of a worker taken at random."""


def means(jitter: float, kinds: Kinds) -> Means:
    return (_means_of_few if len(kinds) <= 24 * _FEW_KINDS else _means_of_many)(jitter, kinds)


def step_range_s(condition: StepCondition) -> tuple[float, float]:
    """Bounds on all but a negligible share of steps."""
    computes, waits, _ = _columns(condition.kinds)
    low, high = (
        float((waits + computes * math.exp(sigmas * condition.jitter)).max())
        for sigmas in ((-_SIGMAS_BELOW, _SIGMAS_ABOVE) if condition.jitter > _NO_JITTER else (0, 0))
    )
    return condition.exposed_s + condition.compute_s * low, condition.exposed_s + condition.compute_s * high


def step_cdf(condition: StepCondition, times_s: Floats) -> Floats:
    """The chance that a step takes no longer than each time. Needs jitter."""
    race = _Race(condition.jitter, condition.kinds)
    sigmas = race.sigmas_at((times_s - condition.exposed_s) / condition.compute_s)
    grid = race.grid()
    if race.contenders <= _FEW_KINDS or len(sigmas) <= len(grid):
        return np.exp(race.log_cdf(sigmas))
    # On this scale the largest of many is nearly a straight line.
    line = np.log(np.maximum(-race.log_cdf(grid), 1e-300))
    return np.exp(-np.exp(np.interp(sigmas, grid, line)))


class _Race:
    """The workers that can be slowest. Times are in sigmas of the one that surely takes longest."""

    def __init__(self, jitter: float, kinds: Kinds) -> None:
        computes, waits, counts = _columns(kinds)
        early = waits - waits.max()  # So that a long wait does not round a short compute away.
        first = (early + computes * math.exp(-_SIGMAS_BELOW * jitter)).argmax()
        self._jitter, self.compute, self.wait = jitter, float(computes[first]), float(waits[first])
        best_case = early + computes * math.exp(-_SIGMAS_TO_CONTEND * jitter)
        worst_case = early + computes * np.exp((_SIGMAS_TO_CONTEND + np.sqrt(2 * np.log(counts))) * jitter)
        contends = worst_case >= best_case.max()
        contends[first] = True
        self._computes, self._counts = computes[contends, None], counts[contends, None]
        self._leads = self.wait - waits[contends, None]
        self.contenders = len(self._counts)

    def sigmas_at(self, times: Floats) -> Floats:
        return np.log(np.maximum((times - self.wait) / self.compute, 1e-30)) / self._jitter

    def grid(self) -> Floats:
        points = 96 if self.contenders > _FEW_KINDS and self._jitter < 0.2 else 256
        longest = self._computes * math.exp((_SIGMAS_ABOVE + self._jitter) * self._jitter) - self._leads
        return np.linspace(-_SIGMAS_BELOW, math.log(longest.max() / self.compute) / self._jitter, points)

    def log_cdf(self, sigmas: Floats) -> Floats:
        from scipy.special import ndtr

        allowed = (self._leads + self.compute * np.exp(self._jitter * sigmas)) / self._computes
        each = ndtr(np.log(np.maximum(allowed, 1e-30)) / self._jitter)
        log_cdf: Floats = (self._counts * np.log(np.maximum(each, 1e-300))).sum(axis=0)
        return log_cdf


def _columns(kinds: Kinds) -> Floats:
    return np.frombuffer(kinds).reshape(-1, 3).T


def _means(jitter: float, kinds: Kinds) -> Means:
    computes, waits, counts = _columns(kinds)
    computing = float((computes * counts).sum() / counts.sum()) * math.exp(jitter**2 / 2)
    if jitter <= _NO_JITTER:
        return Means(float((waits + computes).max()), computing)
    race = _Race(jitter, kinds)
    edges = race.grid()
    shares = np.diff(np.exp(race.log_cdf(edges)))
    # Putting each share at the middle of its bin is very accurate with Sheppard's correction.
    half = jitter * (edges[1] - edges[0]) / 2
    factor = (shares * np.exp(jitter * edges[:-1] + half)).sum() / shares.sum() * half / math.sinh(half)
    return Means(race.wait + race.compute * float(factor), computing)


_means_of_few, _means_of_many = lru_cache(maxsize=4096)(_means), lru_cache(maxsize=128)(_means)
