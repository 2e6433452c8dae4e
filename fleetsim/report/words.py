"""What the terminal and the pages call each figure, and how they print it."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fleetsim.report.metric_words import METRICS as METRICS
from fleetsim.report.metric_words import RATIO
from fleetsim.report.metric_words import Metric as Metric
from fleetsim.report.sites import sites_of
from fleetsim.results.intervals import Entry
from fleetsim.results.record import RunRecord
from fleetsim.scenario.schema import Scenario
from fleetsim.scenario.uncertainty import is_uncertain

UNDEFINED = "n/a"
_MAGNITUDES = {"T": 1e12, "B": 1e9, "M": 1e6, "k": 1e3, "": 1.0}

_OF_ROWS = {
    **METRICS,
    "requests": Metric("Requests", "", "In the measured days"),
    "replica_availability": Metric("Replicas ready", "%", "Share of their time in which they could serve"),
    "slot_utilization": Metric("Slots busy", "%", "Share of that time spent on requests"),
}

_UNITS_OF_TABLES = dict.fromkeys(("host_states", "time_budget", "goodput_budget"), "%") | {
    "energy_mwh": "MWh",
    "cost_usd": "$",
}

HEADINGS = {
    "useful": "steps kept, requests served",
    "slow_network": "transfers slowed by lost links",
    "stragglers": "slow or throttled hosts",
    "stale_offsets": "start offsets that no longer fit",
    "retuning": "pauses for new start offsets",
    "checkpointing": "writing checkpoints",
    "lost_work": "rolled back, or timed out",
    "corrupted": "run on a corrupting host",
    "detection": "hung on an unnoticed crash",
    "restart": "restarting",
    "waiting": "jobs waiting for hosts",
    "headroom": "replicas ready, with no request",
    "idle": "free, and held by no job",
    "stranded": "lost to a neighbor, or to rounding",
    "unavailable": "down, dead or in repair",
}

PHASES = {
    "computing": "accelerators at work",
    "waiting": "held by a job, and not computing",
    "restarting": "held by a job that restarts",
    "idle": "powered, and held by no job",
    "hosts": "the rest of each host",
    "fabric": "the network",
    "cooling": "what PUE adds",
}

COSTS = {
    "hardware": "accelerators, hosts and network, amortized",
    "facility": "the building and its supply",
    "energy": "at the meter",
    "wages": "technicians on duty",
    "parts": "parts used and hosts replaced",
    "holding": "parts on the shelf",
    "moves": "checkpoints sent between clusters",
}

WAITS = {
    "technicians_busy": "technicians all busy",
    "nobody_on_duty": "nobody on duty",
    "travel": "technician on the way",
    "replacement": "a replacement host",
    "no_place": "the cap on hosts out",
    "neighbor_down": "a neighbor that is down",
    "neighbors_draining": "jobs leaving neighbors",
    "between_tries": "a pause between tries",
}


def amount(value: float | None, unit: str = "") -> str:
    if value is None:
        return UNDEFINED
    if value < 0 and unit != "%":
        return f"-{amount(-value, unit)}"
    if unit == "%":
        return share(value)
    if unit == RATIO:
        return f"{value:.3f}"
    if unit == "$":
        return _dollars(value)
    if unit == "h" and value >= 1e6:
        return f"{_short(value, 4)} h"
    if unit == "J" and value >= 1e4:
        value, unit = (value / 1e6, "MJ") if value >= 1e6 else (value / 1e3, "kJ")
    if unit == "MW" and 0 < value < 1:
        value, unit = value * 1e3, "kW"
    if value == round(value) or value >= 1000:
        digits = f"{value:,.0f}"
    else:
        digits = f"{value:.{(3 if unit else 2) - min(2, math.floor(math.log10(value)))}f}"
    return f"{digits} {unit}".rstrip()


def _dollars(value: float, digits: int = 3) -> str:
    if not value:
        return "$0"
    text = _short(value, digits)
    return f"${value:.2f}" if re.fullmatch(r"\d+\.\d", text) else f"${text}"


def _short(value: float, digits: int) -> str:
    """A positive value to so many significant digits, as in 25.9M."""
    value = float(f"{value:.{digits}g}")
    suffix = next((suffix for suffix, size in _MAGNITUDES.items() if value >= size), "")
    value /= _MAGNITUDES[suffix]
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(value)))}f}{suffix}"


def share(value: float) -> str:
    """Never rounds a small loss to none."""
    if 0 < value < 5e-5:
        return "<0.01%"
    return ">99.99%" if 0.99995 <= value < 1 - 1e-12 else f"{value:.2%}"


def interval(entry: Mapping[str, Any], unit: str = "") -> str:
    return _range(entry["low"], entry["high"], unit)


def spread(entry: Entry, unit: str = "") -> str:
    return _range(entry["p05"], entry["p95"], unit)


def _range(low: float | None, high: float | None, unit: str) -> str:
    if low is None:
        return ""
    if high is not None and low >= 1e6 and not unit:
        return f"{low / 1e6:,.4g}M to {high / 1e6:,.4g}M" if high < 1e10 else f"{low:.4g} to {high:.4g}"
    if unit == "$" and high is not None and low >= 0:
        # Most of a cost is fixed, so three digits may not tell the ends apart.
        digits = next((n for n in (3, 4, 5) if high - low >= high * 10.0 ** (1 - n)), 3)
        return f"{_dollars(low, digits)} to {_dollars(high, digits)}"
    return from_to(amount(low, unit), amount(high, unit))


def from_to(start: str, end: str) -> str:
    """With a unit that both have said once."""
    number, _, its_unit = start.partition(" ")
    return f"{number if end.endswith(f' {its_unit}') else start} to {end}"


def metric_of(name: str) -> Metric:
    """Of any column of `replicates.csv`."""
    if name in METRICS:
        return METRICS[name]
    *tables, last = name.split(".")
    units = [_UNITS_OF_TABLES[table] for table in tables if table in _UNITS_OF_TABLES]
    return Metric(name, units[0] if units else _OF_ROWS[last].unit if last in _OF_ROWS else "", "")


def with_unit(metric: Metric) -> str:
    """For an axis."""
    return metric.label if metric.unit in ("%", "", RATIO) else f"{metric.label}, {metric.unit}"


def is_unset(name: str, entry: Entry) -> bool:
    """Power and costs are 0 in a scenario that sets none."""
    return METRICS[name].unit in ("$", "MW", "MWh", "J") and not entry["mean"]


def parts_of(table: Mapping[str, Entry]) -> dict[str, float]:
    """The share of each heading that has any, the largest first."""
    means = {heading: entry["mean"] for heading, entry in table.items() if entry["mean"]}
    return {
        heading: means[heading] / sum(means.values()) for heading in sorted(means, key=lambda h: -means[h])
    }


def title(scenario: Scenario) -> str:
    return first_line(scenario.description)


def first_line(description: str) -> str:
    return description.strip().partition("\n")[0]


def counted(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 's'}"


def scope(record: RunRecord) -> str:
    fleet, run = record.whole.fleet, record.whole.run
    parts = {
        "site": len(sites_of(record)),
        "accelerator": fleet.accelerators,
        "host": fleet.hosts,
        "day": run.days,
        "replicate": run.replicates,
    }
    doubt = "; intervals include the uncertainty of the keys" if is_uncertain(record.scenario) else ""
    chosen = f"; it chose a warm-up of {run.warmup_days:g} days" if record.details.get("chose_warmup") else ""
    return ", ".join(counted(count, noun) for noun, count in parts.items() if count) + chosen + doubt


def setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def telling(tables: Sequence[Mapping[str, Entry]], names: Sequence[str]) -> list[str]:
    """Those of `names` that say something in one of the tables, each once."""
    return [
        name
        for name in dict.fromkeys(names)
        if any(name in table and table[name]["mean"] for table in tables)
    ]


def columns_of(rows: Mapping[str, Mapping[str, Entry]]) -> dict[str, Metric]:
    """Those that say something in some row."""
    names = next(iter(rows.values()))
    return {name: _OF_ROWS[name] for name in names if any(row[name]["mean"] for row in rows.values())}
