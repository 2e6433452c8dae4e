"""Failures over exposure, and how their rate grows with the size of a job."""

from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats

_EXPONENTS = np.linspace(-2, 4, 1201)
_TOGETHER_H = 1 / 60


class Range(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


def poisson_rate(count: float, exposure: float, design_effect: float = 1.0) -> Range:
    """The interval is exact for independent events. `design_effect` of them tell as much as one such."""
    from scipy.special import gammaincinv

    events, scale = count / design_effect, design_effect / exposure
    low = float(gammaincinv(events, 0.025)) if count else 0.0
    return Range(count / exposure, low * scale, float(gammaincinv(events + 1, 0.975)) * scale)


def clumping(times_h: Floats) -> float:
    """The design effect of failures that strike together, as when a host takes down all its small jobs."""
    apart = ~(np.diff(np.sort(times_h), prepend=-np.inf) < _TOGETHER_H)
    clumps = np.bincount(np.cumsum(apart))
    return float(clumps @ clumps / len(times_h)) if len(times_h) else 1.0


def size_exponent(failures: Floats, job_h: Floats, sizes: Floats, design_effect: float = 1.0) -> Range | None:
    """The b of a rate that goes as size^b, by profile likelihood. None if the failures do not bound it."""
    from scipy.special import chdtri, logsumexp

    logs = np.log(job_h) + _EXPONENTS[:, None] * np.log(sizes)
    profile = (logs - logsumexp(logs, axis=1, keepdims=True)) @ failures / design_effect
    inside = _EXPONENTS[2 * (profile.max() - profile) <= chdtri(1, 0.05)]
    if inside[0] == _EXPONENTS[0] and inside[-1] == _EXPONENTS[-1]:
        return None
    return Range(*np.round([_EXPONENTS[profile.argmax()], inside[0], inside[-1]], 3).tolist())
