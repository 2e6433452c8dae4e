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


class Shares(NamedTuple):
    write_times_h: tuple[float, ...]
    """The mean time in the store, for each kind."""
    of_a_transfer: float
    """Its mean share of the bandwidth."""


@lru_cache(maxsize=1024)
def shares_of(kinds: tuple[Writers, ...], transfers: int = 0) -> Shares:
    """The `transfers` are in the store throughout, which makes that k! a (k + transfers)!."""
    if not kinds:
        return Shares((), 1 / max(1, transfers))
    alone_h, between_h, jobs = np.array(kinds, dtype=np.float64).T
    # The integrand's peak is no narrower than 1 / sqrt(jobs) in the logarithm, and lies below their number.
    spread = math.sqrt(jobs.sum() + transfers + 1)
    log_t = np.arange(-20, math.log(spread**2 + 10 * spread + 30), min(0.25, 0.7 / spread))
    t = np.exp(log_t)
    odds = (alone_h / between_h)[:, None] * t
    log_weights = (1 + transfers) * log_t - t + jobs @ np.log1p(odds)
    weights = np.exp(log_weights - log_weights.max())
    not_writing = weights / (1 + odds)
    times_h = alone_h * (not_writing @ t) / not_writing.sum(axis=1)
    return Shares(tuple(times_h.tolist()), float(weights @ (1 / t) / weights.sum()) if transfers else 1.0)
