"""Draws as functions of one uniform number, so that a fault keeps its luck under any policy."""

import math
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate
from statistics import NormalDist

from fleetsim.scenario.draws import Draw, Empirical, Exponential, Gamma, Lognormal, Mixture, Weibull

Sampler = Callable[[float], float]
"""From a uniform number strictly between 0 and 1 to a value of the distribution."""


def sampler(draw: Draw) -> Sampler:
    match draw:
        case Exponential(mean=mean):
            return lambda u: -mean * math.log1p(-u)
        case Lognormal(mean=mean, sigma=sigma):
            median, normal = mean * math.exp(-(sigma**2) / 2), NormalDist().inv_cdf
            return lambda u: median * math.exp(sigma * normal(u))
        case Weibull(mean=mean, shape=shape):
            scale = mean / math.gamma(1 + 1 / shape)
            return lambda u: scale * math.pow(-math.log1p(-u), 1 / shape)
        case Gamma(mean=mean, shape=shape):
            from scipy.special import gammaincinv

            return lambda u: mean / shape * float(gammaincinv(shape, u))
        case Mixture():
            return _mixture(draw)
        case Empirical():
            values = sorted(draw.values)
            return lambda u: values[int(u * len(values))]
        case _:
            return lambda _: draw


def _mixture(draw: Mixture) -> Sampler:
    totals = [0.0, *accumulate(draw.weights)]
    edges = [total / totals[-1] for total in totals]

    def sample(u: float) -> float:
        # Where u falls picks the phase; how far it is from that phase's upper edge is uniform again.
        phase = bisect_right(edges, u) - 1
        return -draw.means[phase] * math.log((edges[phase + 1] - u) / (edges[phase + 1] - edges[phase]))

    return sample
