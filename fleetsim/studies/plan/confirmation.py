"""A search picks its winner partly for its luck, so the winner must pass again on a seed of its own."""

from collections.abc import Sequence

from fleetsim.scenario.run import MAX_REPLICATES, Run
from fleetsim.studies.batch import Batch
from fleetsim.studies.plan.grid import Choice
from fleetsim.studies.plan.requirements import RISK, Requirement
from fleetsim.studies.plan.search import Search
from fleetsim.studies.plan.trials import Trials

_FEWEST = 60
"""Enough to meet, 19 times in 20, a kind of bad replicate that comes once in 20."""


def best_confirmed(search: Search, run: Run) -> tuple[Choice, Batch] | None:
    """A winner that does not pass gives way to the next best."""
    trials, requirements = search.trials, search.requirements
    while (choice := search.best()) is not None:
        attempt = len(search.barred) + 1
        fresh = trials.new_batch(choice, seed=run.seed + (attempt + 1) * MAX_REPLICATES)
        first_look = max(trials.count(choice), run.replicates, _FEWEST)
        # Over any number of attempts, these risks sum to less than the whole.
        if _passes(fresh, trials, requirements, first_look, 0.6 * RISK / attempt**2):
            return choice, fresh
        search.barred.add(choice)
    return None


def doubts_about_size(fresh: Batch) -> list[str]:
    few = f"It was confirmed on {fresh.count} replicates, which may have met no rare bad one."
    return [f"{few} Allow {_FEWEST} or more with run.max_replicates."] if fresh.count < _FEWEST else []


def _passes(
    fresh: Batch, trials: Trials, requirements: Sequence[Requirement], first_look: int, risk: float
) -> bool:
    """Each look has twice the replicates. The last gets half of the risk, and the others share the rest."""
    looks = [min(first_look, trials.most)]
    while looks[-1] < trials.most:
        looks.append(min(2 * looks[-1], trials.most))
    for count in looks:
        trials.pool.grow([fresh], count)
        shared_by = min(2, len(looks)) if count == trials.most else 2 * (len(looks) - 1)
        # No choice can do better than to pass in every replicate.
        risks = [
            max(risk / shared_by, each.least_risk(trials.most, paired=fresh.is_paired))
            for each in requirements
        ]
        slacks = [
            each.slack(fresh.values(each.metric), own, paired=fresh.is_paired)
            for each, own in zip(requirements, risks, strict=True)
        ]
        if all(slack.low >= 0 for slack in slacks):
            return True
        if any(slack.high < 0 for slack in slacks):
            break
    return False
