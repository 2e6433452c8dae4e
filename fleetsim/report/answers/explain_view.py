"""What the terminal and the page say of an explanation."""

from collections.abc import Mapping
from typing import Any

from fleetsim.report import words
from fleetsim.report.answers import difference_words
from fleetsim.results.differences import BETTER, CANNOT_TELL

_MORE = "Raise run.replicates to tell more."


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


def level_of(document: Mapping[str, Any], name: str) -> float | None:
    """In the unchanged scenario."""
    mean: float | None = (document["level"] if name == document["ranked_by"] else document["metrics"][name])[
        "mean"
    ]
    return mean


def losses(document: Mapping[str, Any]) -> dict[str, Any]:
    """Of the goodput budget, the largest first."""
    budget = document["goodput_budget"]
    return {heading: budget[heading] for heading in words.parts_of(budget) if heading != "useful"}


def conclusion(document: Mapping[str, Any]) -> str:
    by, first, rivals = document["ranked_by"], document["levers"][0], document["rivals"]
    gain = f"{difference_words.change(first['change']['mean'], words.metric_of(by).unit)} in {by}"
    verdict = first["change"]["verdict"]
    if verdict == CANNOT_TELL and not difference_words.never_differed(first["change"]):
        return f"Cannot tell yet what to fix first. The largest estimate is {gain}: {first['label']}. {_MORE}"
    if verdict != BETTER:
        return f"None of these changes improves {by}."
    if not rivals:
        return f"Fix first: {first['label']}, for {gain}."
    others = "; ".join(rivals[:2]) + (f" and {len(rivals) - 2} more" if rivals[2:] else "")
    return f"Fix first: {first['label']}, for {gain}. Not yet told apart from it: {others}. {_MORE}"


def note(document: Mapping[str, Any]) -> str:
    return (
        "Each row halves one rate or time, or adds the technicians that it names, and leaves the rest. "
        f"Differences are paired over {difference_words.scope(document)}. They do not add up, and costs "
        "leave out the price of the fix, but for wages."
    )
