"""What operators believe is behind one symptom on one host, by Bayes' rule."""

import math
from collections.abc import Mapping
from typing import NamedTuple


class Belief(NamedTuple):
    """Chances that sum to 1: of each fault, and that the host is sound."""

    faults: Mapping[str, float]
    sound: float

    @classmethod
    def at_first(cls, priors: Mapping[str, float]) -> "Belief":
        odds = {fault: prior / (1 - prior) for fault, prior in priors.items()}
        total = 1 + sum(odds.values())
        return cls({fault: each / total for fault, each in odds.items()}, 1 / total)

    @classmethod
    def on_a_symptom(cls, priors: Mapping[str, float], wrong_host: Mapping[str, float]) -> "Belief":
        """One of the faults has shown itself, though perhaps on another host."""
        total = sum(priors.values())
        faults = {fault: prior / total * (1 - wrong_host[fault]) for fault, prior in priors.items()}
        return cls(faults, max(0.0, 1 - sum(faults.values())))

    @property
    def in_any_fault(self) -> float:
        return 1 - self.sound

    def fixable_by(self, fixes: Mapping[str, float]) -> float:
        return sum(chance for fault, chance in self.faults.items() if fixes.get(fault))

    def after_test(
        self, sensitivity: Mapping[str, float], false_alarm: float, *, alarm: bool, runs: int = 1
    ) -> "Belief":
        """A fault that the test cannot see looks like none."""
        chances = [*(sensitivity.get(fault, false_alarm) for fault in self.faults), false_alarm]
        return self._given([chance if alarm else 1 - chance for chance in chances], runs)

    def after_failure(self, fixes: Mapping[str, float]) -> "Belief":
        """A remedy with these chances was tried, and the symptom is still there."""
        return self._given([*(1 - fixes.get(fault, 0.0) for fault in self.faults), 0.0], 1)

    def after_remedy(self, fixes: Mapping[str, float]) -> "Belief":
        """A remedy with these chances was applied for another reason."""
        faults = {fault: chance * (1 - fixes.get(fault, 0.0)) for fault, chance in self.faults.items()}
        return Belief(faults, max(self.sound, 1 - sum(faults.values())))

    def _given(self, likelihoods: list[float], runs: int) -> "Belief":
        """In logarithms, since thousands of runs may count at once. The impossible teaches nothing."""
        logs = [
            math.log(chance) + runs * math.log(likelihood) if chance and likelihood else -math.inf
            for chance, likelihood in zip([*self.faults.values(), self.sound], likelihoods, strict=True)
        ]
        if (most := max(logs)) == -math.inf:
            return self
        *weights, sound = (math.exp(each - most) for each in logs)
        total = sum(weights) + sound
        return Belief(
            {f: weight / total for f, weight in zip(self.faults, weights, strict=True)}, sound / total
        )
