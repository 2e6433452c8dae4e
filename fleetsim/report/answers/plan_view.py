"""What the terminal and the page say of a plan."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fleetsim.report import words
from fleetsim.report.answers import difference_words


class Check(NamedTuple):
    text: str
    value: str
    bound: str
    verdict: str


def headline(document: Mapping[str, Any]) -> str:
    if not document["feasible"]:
        return str(document["reason"])
    objective = document["objective"]
    best = (
        f"the {'least' if objective['goal'] == 'minimize' else 'most'} {', then '.join(objective['names'])}"
    )
    that = " that meets every requirement" if document["requirements"] else ""
    return f"Choose {difference_words.settings(document['choice'])}: {best}{that}."


def evidence(document: Mapping[str, Any]) -> str:
    runs = difference_words.scope(document)
    return f"On fresh seeds, {runs}:" if document["feasible"] else f"The closest choice, over {runs}:"


def checks(document: Mapping[str, Any]) -> list[Check]:
    found = []
    for each in document["requirements"]:
        unit = words.metric_of(each["metric"]).unit
        value = words.amount(each["value"], unit)
        if each["share"] and each["share_met"] is not None:
            value = f"{value}; {each['share_met']:.1%} of replicates pass"
        found.append(
            Check(each["text"], value, words.amount(each["bound"], unit), "met" if each["met"] else "not met")
        )
    return found


def metrics_of(document: Mapping[str, Any]) -> list[str]:
    metrics = document["metrics"]
    named = [*document["objective"]["names"], *(each["metric"] for each in document["requirements"])]
    usual = ["goodput", "availability", "cost_usd", *difference_words.tail_and_cost(metrics)]
    return words.telling([metrics], [*named, *usual])


def level_label(requirement: Mapping[str, Any]) -> str:
    label = words.metric_of(requirement["metric"]).label
    return f"{label}, in {100 * requirement['share']:g}% of replicates" if requirement["share"] else label


def extra_of(document: Mapping[str, Any]) -> str | None:
    """The metric in which each choice is set against the chosen one, if they differ in it."""
    [name] = document["tried"][0]["extra"]
    return name if any(row["extra"][name]["mean"] for row in document["tried"]) else None


def extra_label(document: Mapping[str, Any], name: str) -> str:
    return f"{words.metric_of(name).label}, against the {'chosen' if document['feasible'] else 'closest'}"


def nearest(document: Mapping[str, Any], most: int) -> list[dict[str, Any]]:
    """The choices on which the decision turned, which took the most replicates, and its neighbors."""
    tried, shown = document["tried"], document["choice"] or document["closest"]
    place = next(number for number, row in enumerate(tried) if row["overrides"] == shown)
    by_distance = sorted(range(len(tried)), key=lambda number: abs(number - place))
    hardest = sorted(by_distance, key=lambda number: -tried[number]["replicates"])[: most // 2]
    return [tried[number] for number in sorted(list(dict.fromkeys([*hardest, *by_distance]))[:most])]


def effort(document: Mapping[str, Any]) -> str:
    return (
        f"Tried {len(document['tried']):,} of {document['choices']:,} choices, with "
        f"{document['replicates_spent']:,} replicates in all. Levels from few replicates are rough, while "
        "differences are paired."
    )


def mapped(document: Mapping[str, Any]) -> dict[str, tuple[list[dict[str, Any]], str]]:
    """For the heat map of each metric, rows that hold what the table shows, and what that is."""
    shown = f"{'Chosen' if document['feasible'] else 'Closest'}: " + difference_words.settings(
        document["choice"] or document["closest"]
    )

    def rows(name: str, entries: list[Any]) -> list[dict[str, Any]]:
        return [
            {**row, "metrics": {name: each}} for row, each in zip(document["tried"], entries, strict=True)
        ]

    maps = {}
    if extra := extra_of(document):
        entries = [row["extra"][extra] for row in document["tried"]]
        maps[extra] = rows(extra, entries), f"{extra_label(document, extra)}, which is 0. {shown}."
    for number, requirement in enumerate(document["requirements"]):
        name, entries = requirement["metric"], [level_of(row, number) for row in document["tried"]]
        maps[name] = rows(name, entries), f"For {requirement['text']}. {shown}."
    return {name: each for name, each in maps.items() if name in words.METRICS}


def level_of(row: Mapping[str, Any], number: int) -> Any:
    """The entry of what a choice reached in one requirement. That of a share has no interval."""
    own = row["requirements"][number]
    return (
        {"mean": own["value"], "low": None, "high": None} if own["share"] else row["metrics"][own["metric"]]
    )
