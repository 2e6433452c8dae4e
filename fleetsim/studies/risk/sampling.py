"""Which years to simulate. Within a stratum they are drawn at random, so no score can bias an estimate."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.results.exceedance import Stratum
from fleetsim.studies.risk.scope import ONCE_IN_YEARS
from fleetsim.studies.risk.severity import Numbers, Severity, pilot_for, severity_of

SIFTED_A_YEAR = 100
_TOP_SHARE = 0.003
_FEWEST = 4
_DEFENSIVE = 0.3  # The share of the years that is spread as if the score told nothing.
_WORTH_STRATA = 0.3  # The score's standard deviation, over that of ordinary noise.

Simulate = Callable[[Numbers], Floats]
"""From the numbers of replicates to their losses."""


class Sample(NamedTuple):
    strata: list[Stratum]
    years: Numbers
    """The replicates of the strata's losses, in their order."""
    pilot: Numbers


def sample_years(harms: Floats, budget: int, simulate: Simulate, random: np.random.Generator) -> Sample:
    """`harms` is that of the sifted years. The pilot is part of the budget."""
    if not harms.any():
        return _plain(np.arange(budget), simulate, np.arange(0))
    pilot = pilot_for(harms, budget)
    of_pilot, left = simulate(pilot.years), budget - len(pilot.years)
    severity = severity_of(harms, pilot, of_pilot)
    if severity.score.std() <= _WORTH_STRATA * severity.noise:
        return _plain(len(harms) + np.arange(left), simulate, pilot.years)
    groups = _groups(severity.score, np.setdiff1d(np.arange(len(harms)), pilot.years), left)
    counts = _counts(groups, _wishes(groups, severity, random), left)
    years = np.concatenate([random.choice(g, n, replace=False) for g, n in zip(groups, counts, strict=True)])
    losses = np.split(simulate(years), np.cumsum(counts)[:-1])
    strata = [Stratum(len(group), own) for group, own in zip(groups, losses, strict=True)]
    # The pilot's years were picked, not drawn, so they stand for themselves alone.
    return Sample([*strata, Stratum(len(of_pilot), of_pilot)], np.append(years, pilot.years), pilot.years)


def _plain(years: Numbers, simulate: Simulate, pilot: Numbers) -> Sample:
    return Sample([Stratum(len(years), simulate(years))], years, pilot)


def _groups(score: Floats, years: Numbers, budget: int) -> list[Numbers]:
    """They shrink toward the top. Years of one score stay together, and quiet ones by themselves."""
    count = min(max(budget // 20, 4), 20, budget // _FEWEST)
    top_share = max(_TOP_SHARE, 0.25 / budget)
    edges = np.quantile(score[years], 1 - np.geomspace(1, top_share, count)[1:], method="lower")
    edges = np.append(0.0, np.unique(edges[edges > 0])[2 - budget // _FEWEST :])
    group_of = edges.searchsorted(score[years])
    return [years[group_of == group] for group in np.unique(group_of)]


def _wishes(groups: list[Numbers], severity: Severity, random: np.random.Generator) -> Floats:
    """Neyman's shares for the mean and for each level, on losses made up from the score and its errors."""
    score = severity.score
    guess = score + np.hypot(severity.noise, max(severity.misfit, 0.1) * score) * random.standard_t(
        4, len(score)
    )
    sizes = np.array([len(group) for group in groups])
    targets = [guess, *(guess > np.quantile(guess, 1 - 1 / years) for years in ONCE_IN_YEARS)]
    needs = [sizes * [target[group].std() for group in groups] for target in targets]
    best = np.mean([need / need.sum() for need in needs if need.any()] or [sizes / sizes.sum()], axis=0)
    return np.asarray(_DEFENSIVE * sizes / sizes.sum() + (1 - _DEFENSIVE) * best)


def _counts(groups: list[Numbers], wishes: Floats, budget: int) -> Numbers:
    """Each further year goes to the stratum that is furthest short of its share."""
    sizes = np.array([len(group) for group in groups])
    counts = np.minimum(sizes, _FEWEST)
    for _ in range(budget - counts.sum()):
        counts[np.argmax(np.where(counts < sizes, wishes / (counts + 0.5), -1.0))] += 1
    return np.asarray(counts)
