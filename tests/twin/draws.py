"""One sample of a scenario's draw."""

import math


def draw(rng, spec):
    if isinstance(spec, int | float):
        return spec
    match spec.dist:
        case "exponential":
            return rng.expovariate(1 / spec.mean)
        case "lognormal":
            return rng.lognormvariate(math.log(spec.mean) - spec.sigma**2 / 2, spec.sigma)
        case "weibull":
            return rng.weibullvariate(spec.mean / math.gamma(1 + 1 / spec.shape), spec.shape)
        case "gamma":
            return rng.gammavariate(spec.shape, spec.mean / spec.shape)
        case "mixture":
            return rng.expovariate(1 / rng.choices(spec.means, spec.weights)[0])
        case "empirical":
            return rng.choice(spec.values)
    raise NotImplementedError(spec.dist)


def mean(spec):
    if isinstance(spec, int | float):
        return spec
    if spec.dist == "mixture":
        return sum(w * m for w, m in zip(spec.weights, spec.means, strict=True)) / sum(spec.weights)
    if spec.dist == "empirical":
        return sum(spec.values) / len(spec.values)
    return spec.mean
