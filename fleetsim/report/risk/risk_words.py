"""What the screen and the page of `risk` say."""

from collections.abc import Mapping
from typing import NamedTuple

from fleetsim.report import words
from fleetsim.results.risk_folder import RiskRecord
from fleetsim.scenario.members import as_one

_MEANINGS = {
    "lost": "The loss is all accelerator-hours that jobs and services asked for and that were not useful.",
    "unavailable": "With no jobs or services, the loss is the accelerator-hours out of service.",
}


class Loss(NamedTuple):
    label: str
    hours: str
    hours_interval: str
    usd: str
    usd_interval: str
    plain_years: str


def title(record: RiskRecord) -> str:
    return words.title(as_one(record.scenario))


def measure(record: RiskRecord) -> str:
    return f"{record.summary['measure']} accelerator-hours"


def scope(record: RiskRecord) -> str:
    years = record.summary["years"]
    pilot = f", {years['pilot']:,} of them as a pilot" if years["pilot"] else ""
    return f"{years['simulated']:,} years simulated{pilot}" + (
        f"; {years['sifted']:,} sifted" if years["sifted"] else ""
    )


def losses(record: RiskRecord) -> list[Loss]:
    return [
        Loss(
            _label(key),
            *_estimate(row["hours"], ""),
            *_estimate(row["usd"], "$"),
            words.amount(row["plain_years"]),
        )
        for key, row in record.summary["losses"].items()
    ]


def notes(record: RiskRecord) -> list[str]:
    summary = record.summary
    price = (
        f"Dollars are the year's parts and moves, and each hour at ${words.amount(summary['usd_per_hour'])}, "
        f"the other costs of an installed one."
    )
    return [
        _MEANINGS[summary["measure"]],
        *([price] if summary["usd_per_hour"] is not None else []),
        f"Plain years: how many, taken as they come, would give as narrow an interval as these "
        f"{summary['years']['simulated']:,}.",
        f"For causes other than incidents, this is like {summary['years']['ordinary']:,} years "
        f"of watching. The intervals leave out any that never came.",
    ]


def incident_columns(record: RiskRecord) -> list[str]:
    return [_label(key) + ("" if key == "mean" else " or worse") for key in record.summary["losses"]]


def incidents(record: RiskRecord) -> list[list[str]]:
    """Each with what it did in each kind of year. First comes the one that sets the worst years apart."""
    held = [row["incidents"] for row in record.summary["losses"].values()]
    usual, worst = held[0], next(filter(None, reversed(held)), held[0])

    def excess(name: str) -> float:
        return max((worst[name][key] / mean for key, mean in usual[name].items() if mean), default=0.0)

    return [
        [name, *(_harm(each.get(name)) for each in held)] for name in sorted(usual, key=excess, reverse=True)
    ]


def _label(key: str) -> str:
    return "Mean year" if key == "mean" else key.replace("_", " ")


def _estimate(entry: Mapping[str, float | None] | None, sign: str) -> tuple[str, str]:
    if entry is None:
        return "", ""
    value, low, high = (
        None if entry[end] is None else sign + words.amount(entry[end]) for end in ("value", "low", "high")
    )
    return value or words.UNDEFINED, f"{low} to {high}" if high else f"{low} or more"


def _harm(harm: Mapping[str, float] | None) -> str:
    if harm is None:
        return words.UNDEFINED
    return words.amount(harm["count"]) + (
        f", {words.amount(harm['duration_h'])} h" if harm["duration_h"] else ""
    )
