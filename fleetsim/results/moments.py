"""The mean and variance of arrays that come one at a time."""

import numpy as np
from numpy.typing import NDArray


class Moments:
    """By Welford's method. NaN is left out; infinity, which is a censored value, leaves no mean."""

    def __init__(self) -> None:
        self.count = self._mean = self._squares = np.zeros(1)

    def add(self, values: NDArray[np.float64]) -> None:
        defined = ~np.isnan(values)
        values = np.where(np.isinf(values), np.nan, values)
        self.count = self.count + defined
        step = np.where(defined, values - self._mean, 0.0)
        self._mean = self._mean + step / np.maximum(self.count, 1)
        self._squares = self._squares + step * np.where(defined, values - self._mean, 0.0)

    @property
    def mean(self) -> NDArray[np.float64]:
        return np.where(self.count > 0, self._mean, np.nan)

    @property
    def variance(self) -> NDArray[np.float64]:
        return self._squares / np.maximum(self.count - 1, 1)
