"""What a choice must meet, and how sure its replicates make that."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fleetsim.errors import InputError
from fleetsim.results.differences import ROUNDING
from fleetsim.results.pairs import doubt_of_pairs, margin_of_pairs
from fleetsim.studies.plan.axes import NUMBER

RISK = 0.05
"""Of calling a requirement met that is not."""
_RISK_OF_DROPPING = 0.005
"""A choice that is dropped never comes back, so that takes more evidence."""
_NUMBER = rf"{NUMBER}\s*%?"
_PATTERN = re.compile(rf"\s*(.*?\S)\s*(>=|<=|>|<)\s*({_NUMBER})\s*(?:@\s*({_NUMBER})\s*)?", re.A)


class Slack(NamedTuple):
    """How far a figure lies on the right side of its limit, in its own unit."""

    low: float
    estimate: float
    high: float


@dataclass(frozen=True)
class Requirement:
    text: str
    metric: str
    relation: str
    limit: float
    share: float | None
    """Of replicates. None is for their mean."""

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _PATTERN.fullmatch(text) if len(text) < 1000 else None
        if not match or not math.isfinite(limit := _number(match[3])):
            raise InputError(
                f"--require: '{text[:80]}' is not a requirement. Write 'goodput>=0.9' for the mean, or "
                "'goodput>=0.9@95%' for a share of replicates, and keep the quotes in a shell."
            )
        share = _number(match[4]) if match[4] else None
        if share is not None and not 0 < share < 1:
            raise InputError(
                f"--require: the share in '{text}' should be above 0 and below 100%, as in @95%."
            )
        return cls(
            "".join(text.split()) if " " not in match[1] else text.strip(), match[1], match[2], limit, share
        )

    @property
    def sign(self) -> int:
        return 1 if ">" in self.relation else -1

    def least_risk(self, replicates: int, *, paired: bool) -> float:
        """At which so many can show it to be met, if all pass."""
        return 0.0 if self.share is None else (1 + ROUNDING) * self.share ** (replicates // (1 + paired))

    def slack(self, values: Sequence[float], risk: float = RISK, *, paired: bool = False) -> Slack:
        """`low` is too high with the chance `risk`. If `paired`, each two share a draw of uncertain keys."""
        slacks = self._slacks(values)
        if self.share is not None:
            return _of_share(_known(slacks[::2] if paired else slacks), self.share, risk)
        known = _known(slacks)
        if not len(known) or np.isinf(known).any():  # There is no mean.
            return Slack(-math.inf, -math.inf, -math.inf)
        return _of_uncertain_mean(slacks) if paired else _of_mean(known, risk)

    def value_at(self, slack: float) -> float:
        return self.limit + self.sign * slack

    def share_met(self, values: Sequence[float]) -> float | None:
        known = _known(self._slacks(values))
        return float((known >= 0).mean()) if len(known) else None

    def _slacks(self, values: Sequence[float]) -> NDArray[np.float64]:
        slacks = self.sign * (np.array(values) - self.limit)
        rounding = ROUNDING * abs(self.limit)
        at_the_limit = 0.0 if "=" in self.relation else -max(rounding, 1e-100)
        return np.where(np.abs(slacks) <= rounding, at_the_limit, slacks)


def _number(text: str) -> float:
    return float(text.rstrip("% ")) / (100 if "%" in text else 1)


def _known(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values[~np.isnan(values)]


def _of_mean(slacks: NDArray[np.float64], risk: float) -> Slack:
    """Student's bounds, with the one on the side of a long tail moved out by twice the Cornish-Fisher term.

    Once is too little: the samples whose mean is too good are those that show least of the tail.
    """
    from scipy.special import ndtri, stdtrit

    count, mean = len(slacks), float(slacks.mean())
    if count < 2:
        return Slack(-math.inf, mean, math.inf)
    if (spread := float(slacks.std(ddof=1))) == 0:
        return Slack(mean, mean, mean)
    skewness = float((((slacks - mean) / spread) ** 3).mean())

    def reach(chance: float, tail: float) -> float:

        widening = max(0.0, tail) * (2 * ndtri(chance) ** 2 + 1) / (3 * math.sqrt(count))
        return float(stdtrit(count - 1, 1 - chance) + widening) * spread / math.sqrt(count)

    return Slack(mean - reach(risk, -skewness), mean, mean + reach(_RISK_OF_DROPPING, skewness))


def _of_uncertain_mean(slacks: NDArray[np.float64]) -> Slack:
    """The end of the run's own interval must clear the limit. No replicates take the doubt out of that."""
    from scipy.special import ndtri

    mean, margin = float(np.nanmean(slacks)), margin_of_pairs(slacks.tolist())
    if math.isnan(margin):
        return Slack(-math.inf, mean, math.inf)
    lasting = float(ndtri(0.975)) * doubt_of_pairs(slacks.tolist())
    surely_lasting = lasting * max(0.0, 1 + float(ndtri(_RISK_OF_DROPPING)) / math.sqrt(len(slacks) - 2))
    luckiest = _of_mean(_known(slacks[::2]), RISK)
    high = mean + luckiest.high - luckiest.estimate - surely_lasting
    return Slack(mean - margin, max(mean - lasting, mean - margin), high)


def _of_share(slacks: NDArray[np.float64], share: float, risk: float) -> Slack:
    """The slack that this share of replicates has at least, between exact bounds from order statistics."""
    from scipy.special import bdtr

    count = len(slacks)
    if not count:
        return Slack(-math.inf, -math.inf, math.inf)
    ordered = [-math.inf, *np.sort(slacks).tolist(), math.inf]
    at_most = bdtr(np.arange(count), count, 1 - share)  # The chance that so many or fewer lie below it.
    return Slack(
        ordered[int((at_most <= risk).sum())],
        ordered[min(count, math.floor(count * (1 - share) + 1e-9) + 1)],
        ordered[int((at_most < 1 - _RISK_OF_DROPPING).sum()) + 1],
    )
