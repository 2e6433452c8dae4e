"""What a search learned of each choice that it tried."""

import re
from collections.abc import Iterator
from typing import Any

from fleetsim.results.differences import difference_of
from fleetsim.results.intervals import finite
from fleetsim.studies.batch import Batch
from fleetsim.studies.plan.axes import FAULT_RATE_FACTOR
from fleetsim.studies.plan.grid import Choice
from fleetsim.studies.plan.reasons import setting_of
from fleetsim.studies.plan.requirements import Requirement
from fleetsim.studies.plan.search import MAX_TRIED, Search

_SHOWN = ("goodput", "availability", "cost_usd", "cost_per_useful_hour_usd")
_CLOSE_CALLS = ("too close", "not confirmed")


def standing_of(requirement: Requirement, batch: Batch) -> dict[str, Any]:
    values = batch.values(requirement.metric)
    slack = requirement.slack(values, paired=batch.is_paired)
    reached = finite(requirement.value_at(slack.estimate))
    return {
        "text": requirement.text,
        "metric": requirement.metric,
        "limit": requirement.limit,
        "share": requirement.share,
        "value": reached if requirement.share else batch.entry(requirement.metric)["mean"],
        "bound": finite(requirement.value_at(slack.low)),
        "share_met": requirement.share_met(values),
        "met": slack.low >= 0,
    }


def close_calls(search: Search) -> list[Choice]:
    return [choice for choice in search.trials.batches if _verdict(search, choice) in _CLOSE_CALLS]


def tried_rows(search: Search, shown: Choice, *, is_chosen: bool) -> Iterator[dict[str, Any]]:
    """Each is set against `shown`."""
    batches, objective = search.trials.batches, search.objective
    compared = objective.names[0] if objective.is_metric else "cost_usd"
    names = [*(each.metric for each in search.requirements), compared, *_SHOWN]
    for choice, batch in sorted(batches.items()):
        extra = difference_of(batches[shown].values(compared), batch.values(compared), paired=batch.is_paired)
        yield {
            "overrides": search.trials.grid.values(choice),
            "verdict": "chosen" if is_chosen and choice == shown else _verdict(search, choice),
            "replicates": batch.count,
            "requirements": [standing_of(each, batch) for each in search.requirements],
            "metrics": {name: batch.entry(name) for name in names},
            "extra": {compared: extra.entry},
        }


def doubts_about(search: Search, chosen: Choice | None) -> Iterator[str]:
    trials = search.trials
    if search.was_cut_short:
        yield f"The search stopped at {MAX_TRIED:,} choices, and may have missed the best."
    if chosen is None:
        return
    likely = (c for c in close_calls(search) if trials.safety(c, search.requirements, trials.count(c)) >= 0)
    if better := [choice for choice in likely if search.beats(choice, chosen)]:
        yield (
            f"A better choice was too close to a limit to call: {_some(search, better)}. "
            f"A higher run.max_replicates may show that it meets the requirements."
        )
    if trials.batches[chosen].is_paired and search.requirements:
        yield (
            "Some keys are uncertain, so a choice passes only if the whole interval of its mean clears the "
            "limit, however many replicates it gets. With uncertainty=null the keys count as known."
        )
    if rivals := list(_rivals(search, chosen)):
        yield f"The choice cannot be told apart in {search.objective.names[0]} from {_some(search, rivals)}."
    for axis, index in zip(trials.grid.axes, chosen, strict=True):
        is_a_rate = re.search(rf"^{FAULT_RATE_FACTOR}$|\.rate_per_1000_", axis.key)
        if is_a_rate and index == 0 and len(axis.values) > 1 and search.objective.sign > 0:
            yield f"A lower {axis.key} has no price. For the highest that passes, add --maximize {axis.key}."
        elif end := axis.open_end(index):
            yield f"{axis.key} is at the {end} end of its range, so a better choice may lie beyond."


def _verdict(search: Search, choice: Choice) -> str:
    trials = search.trials
    if any(trials.slack(choice, each).high < 0 for each in search.requirements):
        return "fails"
    if choice in search.barred:
        return "not confirmed"
    if trials.count(choice) >= trials.most and not trials.surely_meets(choice, search.requirements):
        return "too close"
    is_met = all(standing_of(each, trials.batches[choice])["met"] for each in search.requirements)
    return "meets" if is_met else "undecided"


def _rivals(search: Search, chosen: Choice) -> Iterator[Choice]:
    """Those that pass, and that luck may have put behind it."""
    batches, [name, *_] = search.trials.batches, search.objective.names
    for choice in sorted(batches) if search.objective.is_metric else ():
        first, other = batches[chosen], batches[choice]
        change = difference_of(first.values(name), other.values(name), paired=first.is_paired)
        if change.entry["mean"] and not change.sign and _verdict(search, choice) == "meets":
            yield choice


def _some(search: Search, choices: list[Choice]) -> str:
    """The first and the last."""
    ends = " and ".join(
        setting_of(search.trials, choice) for choice in dict.fromkeys([choices[0], choices[-1]])
    )
    return f"{ends}, and {len(choices) - 2} more" if choices[2:] else ends
