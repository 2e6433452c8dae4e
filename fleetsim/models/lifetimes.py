"""A lifetime as its cumulative hazard, on which a unit's failures are a Poisson process of rate 1."""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fleetsim.scenario.draws import Draw, Lognormal, Weibull, mean_of

_Hazards = TypeVar("_Hazards", float, NDArray[np.float64])

_MOST_HAZARD = 1e12
"""A unit that is worn past this fails at once, and further sums would lose their digits."""


class Lifetime:
    def __init__(self, life_days: Draw) -> None:
        """Weibull, lognormal or exponential."""
        mean_h = 24 * mean_of(life_days)
        self._sigma = life_days.sigma if isinstance(life_days, Lognormal) else 0.0
        self._shape = life_days.shape if isinstance(life_days, Weibull) else 1.0
        self._scale_h = mean_h * math.exp(-(self._sigma**2) / 2) / math.gamma(1 + 1 / self._shape)

    def hazard_at(self, age_h: float) -> float:
        if age_h == 0:
            return 0.0
        log_age = math.log(age_h / self._scale_h)
        if self._sigma:
            from scipy.special import log_ndtr

            return min(_MOST_HAZARD, -float(log_ndtr(-log_age / self._sigma)))
        return math.exp(min(math.log(_MOST_HAZARD), self._shape * log_age))

    def age_h_at(self, hazard: _Hazards) -> _Hazards:
        if self._sigma:
            from scipy.special import ndtri_exp

            ages = np.exp(-self._sigma * ndtri_exp(-hazard))
        else:
            ages = hazard ** (1 / self._shape)
        ages_h: _Hazards = self._scale_h * ages
        return ages_h
