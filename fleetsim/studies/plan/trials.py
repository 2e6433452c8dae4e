"""The choices that have been tried, and what is known of each. Replicates are added only on demand."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fleetsim.results.differences import changes_of
from fleetsim.studies.batch import Batch
from fleetsim.studies.plan.grid import Choice, Grid
from fleetsim.studies.plan.requirements import Requirement, Slack
from fleetsim.studies.workers import Pool

SEARCH_RISK = 0.02
"""Of taking a choice to meet a requirement at one look, when it does not."""
FIRST_LOOK = 4
CLOSE_LOOK = 32
"""Two choices that are close may differ only in rare replicates."""
_FEWEST_ALIKE = 16
"""Fewer replicates of a count may all be the same by chance, so they fail no choice that is near."""
_INDIFFERENCE = 0.1
"""Of the standard deviation of the objective's replicates."""


class Objective(NamedTuple):
    names: Sequence[str]
    """One metric, or varied keys in their order of weight."""
    is_metric: bool
    sign: int
    """1 to minimize, and -1 to maximize."""


class Lead(NamedTuple):
    """How much better one choice's objective is than another's."""

    estimate: float
    is_clear: bool
    indifference: float


class Trials:
    def __init__(self, grid: Grid, pool: Pool, warmup_days: float, most: int) -> None:
        self.grid, self.pool, self._warmup_days = grid, pool, warmup_days
        self.most = most
        """Replicates of one choice."""
        self.batches: dict[Choice, Batch] = {}
        self._slacks: dict[tuple[Choice, Requirement, int], Slack] = {}
        self._leads: dict[tuple[Choice, Choice, int], Lead] = {}

    def grow(self, choices: Iterable[Choice], count: int = FIRST_LOOK) -> None:
        choices = list(dict.fromkeys(choices))
        for choice in choices:
            if choice not in self.batches:
                self.batches[choice] = self.new_batch(choice)
        if self.count(*choices) < count:
            self.pool.grow([self.batches[choice] for choice in choices], count)

    def new_batch(self, choice: Choice, **run: int) -> Batch:
        prepared = self.grid.prepared(choice)
        return Batch(prepared.with_run(warmup_days=self._warmup_days, events=False, precision={}, **run))

    def count(self, *choices: Choice) -> int:
        """Of the replicates that all have."""
        return min(self.batches[choice].count for choice in choices)

    def slack(self, choice: Choice, requirement: Requirement, count: int | None = None) -> Slack:
        """Over the first `count` replicates, or all."""
        batch = self.batches[choice]
        key = choice, requirement, count or batch.count
        if key not in self._slacks:
            values = batch.values(requirement.metric)[: key[2]]
            slack = requirement.slack(values, SEARCH_RISK, paired=batch.is_paired)
            is_near = -slack.estimate < abs(requirement.limit) / 2
            if is_near and len(set(values)) == 1 and len(values) < min(_FEWEST_ALIKE, self.most):
                slack = slack._replace(high=math.inf)
            self._slacks[key] = slack
        return self._slacks[key]

    def surely_meets(self, choice: Choice, requirements: Sequence[Requirement]) -> bool:
        return all(self.slack(choice, each).low >= 0 for each in requirements)

    def safety(self, choice: Choice, requirements: Sequence[Requirement], count: int) -> float:
        """The least slack, as a share of its limit."""
        return min(
            (self.slack(choice, r, count).estimate / (abs(r.limit) or 1) for r in requirements), default=0.0
        )

    def merit(self, choice: Choice, objective: Objective, count: int) -> float:
        """More is better. A metric that has no mean is the worst."""
        values = np.array(self.batches[choice].values(objective.names[0])[:count])
        known = values[~np.isnan(values)]
        return -objective.sign * float(known.mean()) if len(known) and np.isfinite(known).all() else -math.inf

    def lead(self, choice: Choice, rival: Choice, objective: Objective) -> Lead:
        key = choice, rival, self.count(choice, rival)
        if key not in self._leads:
            self._leads[key] = self._lead(*key, objective)
        return self._leads[key]

    def _lead(self, choice: Choice, rival: Choice, count: int, objective: Objective) -> Lead:
        from scipy.special import stdtrit

        merits = [self.merit(each, objective, count) for each in (choice, rival)]
        if -math.inf in merits:
            return Lead(0.0 if merits[0] == merits[1] else merits[0] - merits[1], True, 0.0)
        own, other = (self.batches[each].values(objective.names[0]) for each in (choice, rival))
        gains = -objective.sign * changes_of(other, own)
        gains = gains[~np.isnan(gains)]
        if len(gains) < 2:
            return Lead(merits[0] - merits[1], count >= self.most, 0.0)
        mean, luck = float(gains.mean()), float(np.nanstd(other[:count]))
        margin = float(stdtrit(len(gains) - 1, 0.99) * gains.std(ddof=1)) / math.sqrt(len(gains))
        is_seen = count >= CLOSE_LOOK or abs(mean) - margin > luck
        is_clear = is_seen and abs(mean) - margin >= -_INDIFFERENCE * luck
        return Lead(mean, is_clear or count >= self.most, _INDIFFERENCE * luck)
