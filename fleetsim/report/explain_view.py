"""What the terminal and the page say of an explanation."""

from collections.abc import Mapping
from typing import Any

from fleetsim.report import difference_words, words
from fleetsim.results.differences import BETTER, CANNOT_TELL, LOWER


def metrics_of(document: Mapping[str, Any]) -> list[str]:
    """The one that ranks comes first."""
    metrics = document["metrics"]
    names = [
        document["ranked_by"],
        *words.telling([metrics], ["goodput"]),
        *difference_words.tail_and_cost(metrics),
    ]
    return list(dict.fromkeys(names))


def entry_of(document: Mapping[str, Any], lever: Mapping[str, Any], name: str) -> dict[str, Any]:
    entry: dict[str, Any] = lever["change"] if name == document["ranked_by"] else lever["metrics"][name]
    return entry


def losses(document: Mapping[str, Any]) -> dict[str, Any]:
    """Of the goodput budget, the largest first."""
    budget = document["goodput_budget"]
    return {heading: budget[heading] for heading in words.parts_of(budget) if heading != "useful"}


def conclusion(document: Mapping[str, Any]) -> str:
    by, levers = document["ranked_by"], document["levers"]
    sure = next((lever for lever in levers if lever["change"]["verdict"] in (BETTER, LOWER)), None)
    if sure is None:
        return f"No change clearly improves {by} yet. Raise run.replicates."
    gain = difference_words.change(sure["change"]["mean"], words.metric_of(by).unit)
    unsure = sum(lever["change"]["verdict"] == CANNOT_TELL for lever in levers[: levers.index(sure)])
    rivals = f" {unsure} above it may gain more: raise run.replicates to tell." if unsure else ""
    return f"The largest sure gain in {by} is {gain}: {sure['label']}.{rivals}"


def note(document: Mapping[str, Any]) -> str:
    return (
        "Each row halves one rate or time, or adds the technicians that it names, and leaves the rest. "
        f"Differences are paired over {difference_words.scope(document)}. They do not add up, and costs "
        "leave out the price of the fix, but for wages."
    )
