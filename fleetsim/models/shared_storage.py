"""Jobs that write checkpoints to one store, which shares its bandwidth evenly among the writes under way.

With their cycles out of step that is a closed queue of product form. A set of k writers has the weight
k! times the product of their loads, and k! is the integral of t^k exp(-t), so the sum over all sets is
one integral over t, in which the jobs are independent.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np


class Writers(NamedTuple):
    alone_h: float
    """A write's time in the store, with all the bandwidth."""
    between_h: float
    """The rest of its cycle."""
    jobs: int


@lru_cache(maxsize=1024)
def write_times_h(kinds: tuple[Writers, ...]) -> tuple[float, ...]:
    """The mean time in the store, for each kind."""
    alone_h, between_h, jobs = np.array(kinds, dtype=np.float64).T
    # The integrand's peak is no narrower than 1 / sqrt(jobs) in the logarithm, and lies below their number.
    spread = math.sqrt(jobs.sum() + 1)
    log_t = np.arange(-20, math.log(spread**2 + 10 * spread + 30), min(0.25, 0.7 / spread))
    t = np.exp(log_t)
    odds = (alone_h / between_h)[:, None] * t
    log_weights = log_t - t + jobs @ np.log1p(odds)
    not_writing = np.exp(log_weights - log_weights.max()) / (1 + odds)
    return tuple((alone_h * (not_writing @ t) / not_writing.sum(axis=1)).tolist())
