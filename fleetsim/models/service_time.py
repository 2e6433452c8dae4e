"""A request's time in a slot, as the tables that the queue's formulas read."""

import math
from functools import lru_cache

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.latencies import BIN_WIDTH, Histogram
from fleetsim.scenario.draws import Draw, Empirical, Exponential, Gamma, Lognormal, Mixture, Weibull, mean_of

_NEGLIGIBLE = 1e-10


class ServiceTime:
    """Times without a unit in their name are in mean service times."""

    def __init__(self, draw: Draw) -> None:
        self.mean_ms = float(mean_of(draw))
        self._draw = draw
        self._listed_ms: Floats | None = None
        if isinstance(draw, Empirical):
            self._listed_ms = np.sort(np.array(draw.values, dtype=float))
        elif isinstance(draw, int | float) or (isinstance(draw, Lognormal) and draw.sigma < 1e-9):
            self._listed_ms = np.array([self.mean_ms])
        times, shares = self._points()
        common = np.cumsum(shares[::-1])[::-1] > _NEGLIGIBLE
        self._common = times[common] * self.mean_ms, shares[common] / shares[common].sum()

        # The residual is what is left of the request in a busy slot, seen at a random moment.
        self._grid = np.append(0.0, np.geomspace(1e-9, times[-1], round(50 * math.log(times[-1] / 1e-9))))
        longer = np.searchsorted(times, self._grid, side="right")
        work, count = (np.append(np.cumsum(x[::-1])[::-1], 0.0)[longer] for x in (shares * times, shares))
        self._log_residual_tail = np.log(np.clip((work - self._grid * count) / work[0], 1e-300, 1))
        self._residual = self.least_residual(1.0)

    def tail(self, times_ms: Floats) -> Floats:
        """The chance of taking longer than each."""
        if self._listed_ms is None:
            return _tail(self._draw, times_ms)
        # The margin keeps a request of exactly the limit inside it, whatever a division has rounded.
        return 1 - np.searchsorted(self._listed_ms, times_ms * (1 + 1e-12), "right") / len(self._listed_ms)

    def stretched(self, stretches: Floats, counts: Floats) -> Histogram:
        times_ms, shares = self._common
        return Histogram.of_points(np.outer(stretches, times_ms).ravel(), np.outer(counts, shares).ravel())

    def least_residual(self, slots: float) -> tuple[Floats, Floats]:
        """Points x, and the mean of min(x, R), where R is `slots` times the least residual of that many."""
        tail, times = np.exp(slots * self._log_residual_tail), slots * self._grid
        return times, np.append(0.0, np.cumsum(np.diff(times) * (tail[1:] + tail[:-1]) / 2))

    def variability(self, horizon: float) -> float:
        """The variance that each request adds to a busy queue that is watched for this long.

        It goes from 2, since at first any slots finish like a Poisson stream, to 1 + variance / mean^2.
        """
        horizon = max(horizon, 1e-6)
        return 2 * float(np.interp(horizon, *self._residual)) / -math.expm1(-horizon)

    def _points(self) -> tuple[Floats, Floats]:
        if self._listed_ms is not None:
            each = np.full(len(self._listed_ms), 1 / len(self._listed_ms))
            times_ms, shares = Histogram.of_points(self._listed_ms, each).points()
            return times_ms / self.mean_ms, shares
        times = np.exp(np.arange(-6 * 256, 20 * 256) * BIN_WIDTH)
        shares = -np.diff(self.tail(self.mean_ms * times * math.exp(BIN_WIDTH / 2)), prepend=1.0)
        first = np.argmax(np.cumsum(shares) > 1e-5)
        shares[first] += shares[:first].sum()
        last = np.flatnonzero(shares * times > _NEGLIGIBLE * BIN_WIDTH)[-1]
        return times[first : last + 1], np.maximum(shares[first : last + 1], 0)


service_time = lru_cache(maxsize=32)(ServiceTime)


def _tail(draw: Draw, times_ms: Floats) -> Floats:
    match draw:
        case Exponential(mean=mean):
            tail = np.exp(-times_ms / mean)
        case Lognormal(mean=mean, sigma=sigma):
            from scipy.special import ndtr

            tail = ndtr(-np.log(times_ms / mean) / sigma - sigma / 2)
        case Weibull(mean=mean, shape=shape):
            log_hazard = shape * (np.log(times_ms / mean) + math.lgamma(1 + 1 / shape))
            tail = np.exp(-np.exp(np.minimum(log_hazard, 10)))
        case Gamma(mean=mean, shape=shape):
            from scipy.special import gammaincc

            tail = gammaincc(shape, times_ms * shape / mean)
        case Mixture(weights=weights, means=means):
            phases = (w * np.exp(-times_ms / max(m, 1e-100)) for w, m in zip(weights, means, strict=True))
            tail = np.sum(list(phases), axis=0) / sum(weights)
    return np.asarray(tail, dtype=float)
