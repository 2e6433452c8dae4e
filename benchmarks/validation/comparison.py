"""One of our figures beside a reference, and the verdict that follows from the two."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from scipy import stats

MEASURED_WITHIN = 0.05
"""What we allow a measured time, since its source gives no error."""


class Basis(StrEnum):
    INDEPENDENT = "independent"
    ASSUMED = "rests on assumptions"
    CONSTRUCTION = "by construction"


class Verdict(StrEnum):
    AGREES = "agrees"
    NOISE = "within noise"
    MISSES = "misses"


class Estimate(NamedTuple):
    """Ours, with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def exact(cls, value: float) -> "Estimate":
        return cls(value, value, value)

    def through(self, monotone: Callable[[float], float]) -> "Estimate":
        low, high = sorted((monotone(self.low), monotone(self.high)))
        return Estimate(monotone(self.value), low, high)


class Reference(NamedTuple):
    """The values that would agree with a source, and the one that it states, if it states one."""

    low: float = -math.inf
    high: float = math.inf
    value: float | None = None

    @classmethod
    def rounded(cls, value: float, step: float) -> "Reference":
        return cls(value - step / 2, value + step / 2, value)

    @classmethod
    def within(cls, value: float, share: float) -> "Reference":
        return cls(value * (1 - share), value * (1 + share), value)

    @classmethod
    def counted(cls, events: int) -> "Reference":
        """The Poisson means that one observed count allows, at 95% (Garwood's interval)."""
        return cls(float(stats.gamma.ppf(0.025, events)), float(stats.gamma.ppf(0.975, events + 1)), events)


@dataclass(frozen=True)
class Comparison:
    what: str
    reference: Reference
    ours: Estimate
    basis: Basis
    unit: str = ""
    """It follows each number as it is: "%" or " h"."""
    decimals: int = 1
    if_missed: str = ""
    """The likely reason. The page shows it only under a miss."""

    def __post_init__(self) -> None:
        if not self.ours.low <= self.ours.value <= self.ours.high:  # NaN fails this too.
            raise ValueError(f"{self.what}: {self.ours} is no estimate.")

    @property
    def verdict(self) -> Verdict:
        if self.ours.high < self.reference.low or self.ours.low > self.reference.high:
            return Verdict.MISSES
        inside = self.reference.low <= self.ours.low and self.ours.high <= self.reference.high
        return Verdict.AGREES if inside else Verdict.NOISE

    @property
    def gap_pct(self) -> float:
        """From the stated value, or else from the nearest one that would agree."""
        low, high, stated = self.reference
        target = min(max(self.ours.value, low), high) if stated is None else stated
        return 100 * (self.ours.value / target - 1) if target else math.inf
