"""Samples of a scenario's draws."""

import itertools
import math
from functools import partial

import numpy as np


def sampler(rng, spec):
    """A function that gives one sample a call."""
    if isinstance(spec, int | float):
        return lambda: spec
    match spec.dist:
        case "exponential":
            return partial(rng.expovariate, 1 / spec.mean)
        case "lognormal":
            return partial(rng.lognormvariate, math.log(spec.mean) - spec.sigma**2 / 2, spec.sigma)
        case "weibull":
            return partial(rng.weibullvariate, spec.mean / math.gamma(1 + 1 / spec.shape), spec.shape)
        case "gamma":
            return partial(rng.gammavariate, spec.shape, spec.mean / spec.shape)
        case "mixture":
            return lambda: rng.expovariate(1 / rng.choices(spec.means, spec.weights)[0])
        case "empirical":
            return partial(rng.choice, spec.values)
    raise NotImplementedError(spec.dist)


def draw(rng, spec):
    return sampler(rng, spec)()


def jitters(rng, sigma, workers):
    """For each step, a factor a worker."""
    if not sigma:
        return itertools.repeat([1.0] * workers)
    generator = np.random.default_rng(rng.getrandbits(64))
    return (
        step for _ in itertools.count() for step in generator.lognormal(0, sigma, (256, workers)).tolist()
    )


def mean(spec):
    if isinstance(spec, int | float):
        return spec
    if spec.dist == "mixture":
        return sum(w * m for w, m in zip(spec.weights, spec.means, strict=True)) / sum(spec.weights)
    if spec.dist == "empirical":
        return sum(spec.values) / len(spec.values)
    return spec.mean
