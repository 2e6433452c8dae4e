"""The line time = alpha + beta * size through measured times, by least squares on relative error."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

LARGE_BYTES = 64 * 2**20
"""NCCL changes its protocol with the size, so one line holds only from about here up."""
_WANTED_SPAN = 4
"""Of the fitted sizes, largest over smallest."""
_LEAST_SPAN = 2
"""Across less than this, noise decides what is alpha and what is beta."""


class Line(NamedTuple):
    alpha_s: float
    beta_s_per_byte: float


def fit_from_bytes(sizes_bytes: Sequence[int]) -> int:
    """The least size to fit: 64 MiB, or less where the sizes above that span too little."""
    sizes = [size for size in sizes_bytes if size]
    wanted = max((size for size in sizes if size * _WANTED_SPAN <= max(sizes)), default=min(sizes))
    return min(size for size in sizes if size >= min(LARGE_BYTES, wanted))


def spans_enough(sizes_bytes: Sequence[int]) -> bool:
    return max(sizes_bytes) >= _LEAST_SPAN * min(sizes_bytes)


def fit_line(sizes_bytes: Sequence[int], times_s: Sequence[float]) -> Line:
    """Alpha is at least 0, and is 0 for sizes that span too little. Beta may come out at 0 or below."""
    terms = np.array([np.ones(len(times_s)), sizes_bytes]) / times_s
    if spans_enough(sizes_bytes):
        scales = terms.max(axis=1)
        alpha_s, beta = np.linalg.lstsq(terms.T / scales, np.ones(len(times_s)), rcond=None)[0] / scales
        if alpha_s > 0:
            return Line(float(alpha_s), float(beta))
    speeds = terms[1]
    return Line(0.0, float(speeds.sum() / (speeds @ speeds)))
