"""What the terminal and the pages call each figure, and how they print it."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fleetsim.results.intervals import Entry
from fleetsim.results.record import RunRecord
from fleetsim.results.sweep_folder import Row
from fleetsim.results.tables import cell
from fleetsim.scenario.schema import Scenario

UNDEFINED = "n/a"
_REPAIR_KEYS = (
    "repair.",
    "parts.",
    "diagnosis.",
    "incidents.",
    "campaigns.",
    "policy.partial",
    "policy.repair",
)
_MOVE_THE_HEALTHY_STEP = re.compile(r"^network\b|\bpolicy\.offsets\b")
_OF_REPAIR = (
    "recovery_h",
    "hosts_deadlocked",
    "deadlocks",
    "technician_hours",
    "hosts_retired",
    "parts_used",
    "repair_backlog",
)


class Metric(NamedTuple):
    label: str
    unit: str
    meaning: str


METRICS = {
    "goodput": Metric("Goodput", "%", "Useful time, of the time that jobs asked for"),
    "worst_week_goodput": Metric(
        "Goodput, worst whole week", "%", "The same in the worst week, Monday to Sunday"
    ),
    "fleet_goodput": Metric("Fleet goodput", "%", "Useful time, of all installed accelerators' time"),
    "availability": Metric("Host availability", "%", "Share of host-time in a serving state"),
    "accelerator_availability": Metric(
        "Accelerator availability", "%", "Share of accelerator-time that works"
    ),
    "hosts_down_p99": Metric("Hosts down, P99", "", "More are out of service only 1% of the time"),
    "utilization": Metric("Utilization", "%", "Share of accelerator-time that jobs and services hold"),
    "faults": Metric("Faults", "", "In the measured days"),
    "interruptions": Metric("Interruptions", "", "Times that a crash stopped a job"),
    "evictions": Metric("Evictions", "", "Times that a job stopped to give up hosts"),
    "jobs_completed": Metric("Jobs completed", "", "Jobs and copies that did all their work"),
    "jobs_submitted": Metric("Jobs submitted", "", "To the queue, in the measured days"),
    "jobs_waiting": Metric("Jobs waiting", "", "In the queue, on average"),
    "wait_mean_h": Metric("Wait, mean", "h", "From a job's submission to its first start"),
    "wait_p50_h": Metric("Wait, P50", "h", "Half of the jobs wait longer"),
    "wait_p99_h": Metric("Wait, P99", "h", "One job in 100 waits longer"),
    "resizes": Metric("Resizes", "", "Times that an elastic job started small or grew"),
    "quarantines": Metric("Quarantines", "", "Times that a job was held for crashing too often"),
    "preemptions": Metric("Preemptions", "", "Times that a job was displaced by another"),
    "cascades": Metric("Cascades", "", "Stops by a fault or a repair that displaced other jobs"),
    "cascade_size_mean": Metric("Cascade size, mean", "", "Jobs displaced, over all generations"),
    "cascade_size_max": Metric("Cascade size, largest", "", "The most jobs that one stop displaced"),
    "branching_ratio": Metric("Branching ratio", "", "Jobs that each stopped job displaced itself"),
    "second_hand_loss_share": Metric(
        "Second-hand loss", "%", "Of the time lost to stops, displaced jobs' share"
    ),
    "request_p50_ms": Metric(
        "Request latency, P50", "ms", "Half of the headline service's requests take longer"
    ),
    "request_p99_ms": Metric("Request latency, P99", "ms", "One request in 100 takes longer"),
    "worst_day_request_p99_ms": Metric(
        "Worst day's P99", "ms", "The same over the requests of the worst day"
    ),
    "slo_attainment": Metric("SLO attainment", "%", "Share of requests answered within the SLO"),
    "timeout_share": Metric("Timeouts", "%", "Share of requests that timed out"),
    "repair_p50_h": Metric("Repair time, P50", "h", "From leaving service to coming back"),
    "repair_p99_h": Metric("Repair time, P99", "h", "The slowest 1% take longer"),
    "recovery_h": Metric(
        "Recovery time", "h", "Until nine tenths of the hosts that an incident struck are back"
    ),
    "repair_backlog": Metric("Repair backlog", "", "Hosts that wait for a technician or a part, on average"),
    "technician_hours": Metric("Technician time", "h", "On duty"),
    "technician_utilization": Metric("Technician load", "%", "Share of that time spent on work and travel"),
    "parts_used": Metric("Parts used", "", "In finished swaps"),
    "good_parts_swapped": Metric("Good parts swapped", "", "Swaps of a part that had no fault"),
    "false_alarms": Metric("False alarms", "", "From health checks and screens"),
    "wrong_hosts_blamed": Metric("Wrong hosts blamed", "", "For a fault of another host in their job"),
    "hosts_retired": Metric("Hosts retired", "", "And replaced by new ones"),
    "deadlocks": Metric("Deadlocks", "", "Times that repairs came to wait for one another"),
    "livelocks": Metric("Livelocks", "", "Times that such repairs went round without progress"),
    "joint_repairs": Metric("Joint repairs", "", "Deadlocks broken by repairing their hosts together"),
    "hosts_deadlocked": Metric("Hosts deadlocked", "", "In a deadlock or stuck behind one, on average"),
    "cables_down": Metric("Cables down", "", "On average"),
    "switches_down": Metric("Optical switches down", "", "On average"),
    "useful_steps": Metric("Useful steps", "", "Steps that the headline job kept"),
    "finish_days": Metric("Finished after", "days", "When the headline job's last copy finished"),
    "step_mean_s": Metric("Step time, mean", "s", "Over the headline job's steps"),
    "step_p50_s": Metric("Step time, P50", "s", "Half of its steps take longer"),
    "step_p99_s": Metric("Step time, P99", "s", "One step in 100 takes longer"),
    "step_p999_s": Metric("Step time, P99.9", "s", "One step in 1,000 takes longer"),
    "allreduce_mean_s": Metric("AllReduce time, mean", "s", "Over its steps, the hidden part included"),
    "offset_gain": Metric("Offset gain", "%", "Step time that start offsets saved, less their pauses"),
    "offset_loss_share": Metric("Steps that offsets slowed", "%", "They would have been quicker with none"),
    "retunes": Metric("Retunes", "", "Times that it took new start offsets"),
    "energy_per_step_j": Metric("Energy a useful step", "J", "The headline job's own hosts, PUE included"),
    "energy_mwh": Metric("Energy", "MWh", "The whole fleet at the meter"),
}

_OF_ROWS = {
    **METRICS,
    "useful_hours": Metric("Useful accelerator-hours", "", "Of the work that was kept"),
    "requests": Metric("Requests", "", "In the measured days"),
    "replica_availability": Metric("Replicas ready", "%", "Share of their time in which they could serve"),
    "slot_utilization": Metric("Slots busy", "%", "Share of that time spent on requests"),
}

HEADINGS = {
    "useful": "steps kept, requests served",
    "slow_network": "transfers slowed by lost links",
    "stragglers": "waiting for slow hosts",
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
    if unit == "%":
        return share(value)
    if unit == "J" and value >= 1e4:
        value, unit = (value / 1e6, "MJ") if value >= 1e6 else (value / 1e3, "kJ")
    if value == round(value) or value >= 1000:
        digits = f"{value:,.0f}"
    else:
        digits = f"{value:.{(3 if unit else 2) - min(2, math.floor(math.log10(value)))}f}"
    return f"{digits} {unit}".rstrip()


def share(value: float) -> str:
    """Never rounds a small loss to none."""
    if 0 < value < 5e-5:
        return "<0.01%"
    return ">99.99%" if 0.99995 <= value < 1 - 1e-12 else f"{value:.2%}"


def interval(entry: Entry, unit: str = "") -> str:
    return _range(entry["low"], entry["high"], unit)


def spread(entry: Entry, unit: str = "") -> str:
    return _range(entry["p05"], entry["p95"], unit)


def _range(low: float | None, high: float | None, unit: str) -> str:
    if low is None:
        return ""
    if high is not None and low >= 1e6 and not unit:
        return f"{low / 1e6:,.4g}M to {high / 1e6:,.4g}M" if high < 1e10 else f"{low:.4g} to {high:.4g}"
    start, end = amount(low, unit), amount(high, unit)
    number, _, its_unit = start.partition(" ")
    return f"{number if end.endswith(f' {its_unit}') else start} to {end}"


def title(scenario: Scenario) -> str:
    return scenario.description.strip().partition("\n")[0]


def counted(count: float, noun: str) -> str:
    return f"{count:,.10g} {noun}{'' if count == 1 else 's'}"


def scope(record: RunRecord) -> str:
    fleet, run = record.whole.fleet, record.whole.run
    parts = {
        "accelerator": fleet.accelerators,
        "host": fleet.hosts,
        "day": run.days,
        "replicate": run.replicates,
    }
    return ", ".join(counted(count, noun) for noun, count in parts.items())


def varied_keys(rows: Sequence[Row]) -> list[str]:
    """The keys that tell a sweep's points apart; for a lone point, all of them."""
    first: Mapping[str, Any] = rows[0]["overrides"]
    return [key for key in first if any(row["overrides"][key] != first[key] for row in rows)] or list(first)


def setting(value: Any) -> str:
    return value if isinstance(value, str) else "null" if value is None else str(cell(value))


def sweep_metrics(rows: Sequence[Row], names: Sequence[str]) -> list[str]:
    """Those of `names` that say something at some point."""
    done = [row["metrics"] for row in rows if row["metrics"]]
    return [name for name in names if any(metrics.get(name, {}).get("mean") for metrics in done)]


def columns_of(rows: Mapping[str, Mapping[str, Entry]]) -> dict[str, Metric]:
    """Those that say something in some row."""
    names = next(iter(rows.values()))
    return {name: _OF_ROWS[name] for name in names if any(row[name]["mean"] for row in rows.values())}


def repair_metrics(rows: Sequence[Row]) -> list[str]:
    """If the sweep is about the repair loop, those of its metrics that tell the points apart."""
    if not (
        any(key.startswith(_REPAIR_KEYS) for key in varied_keys(rows)) or sweep_metrics(rows, ["recovery_h"])
    ):
        return []
    done = [row["metrics"] for row in rows if row["metrics"]]
    return [name for name in _OF_REPAIR if len({metrics[name]["mean"] for metrics in done}) > 1]


def steps_differ(rows: Sequence[Row]) -> bool:
    """Whether the points differ in network or offsets, or in their median step by 1% more than chance."""
    medians = [row["metrics"]["step_p50_s"] for row in rows if row["metrics"]]
    if any(map(_MOVE_THE_HEALTHY_STEP.search, varied_keys(rows))):
        return len({median["mean"] for median in medians}) > 1
    lows_s = [m["mean"] if m["low"] is None else m["low"] for m in medians if m["mean"]]
    highs_s = [m["mean"] if m["high"] is None else m["high"] for m in medians if m["mean"]]
    return bool(lows_s) and max(lows_s) > 1.01 * min(highs_s)


def sweep_warnings(rows: Sequence[Row]) -> list[str]:
    """Each warning once, with the points that gave it."""
    points: dict[str, list[int]] = {}
    for number, row in enumerate(rows, start=1):
        for warning in row["warnings"]:
            points.setdefault(warning, []).append(number)
    rank = "Step times differ, and goodput is blind to a longer healthy step. Rank like jobs by useful_steps."
    return ([rank] if steps_differ(rows) else []) + [
        f"{'All points' if len(numbers) == len(rows) else 'Point ' + ', '.join(map(str, numbers))}: {warning}"
        for warning, numbers in points.items()
    ]
