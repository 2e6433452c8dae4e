"""Which of a sweep's settings and metrics the terminal and the page put first."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from fleetsim.report import words
from fleetsim.results.contrasts import (
    PLACES_JOBS,
    blind_spots,
    differing,
    local_keys,
    sizes_differ,
    steps_differ,
    varied_keys,
    warnings_by_point,
)
from fleetsim.results.sweep_rows import Row

_REPAIR_KEYS = re.compile(r"(repair|parts|depots|diagnosis|incidents|campaigns)\.|policy\.(partial|repair)")
_TOPICS = {
    r"power\.recovery\b|grid\b": ("availability", "recovery_h", "lost_hours"),
    r"power\b(?!\.recovery)": ("peak_power_mw", "throttled_share", "energy_mwh"),
    r"(cooling|ambient)\b": ("pue", "throttled_share", "peak_power_mw"),
    r"storage\b": ("goodput", "lost_hours"),
    r"costs\b|.+\.(price_usd|refund_share|wage_factor|move_usd_per_gbyte)$": (
        "cost_usd",
        "cost_per_useful_hour_usd",
    ),
    PLACES_JOBS: ("goodput", "wait_mean_h", "job_moves", "lost_hours"),
    r"depots\b": ("repair_backlog", "availability", "cost_usd"),
}
"""What the keys that start like this are about."""
_BY_STEP = ("useful_steps", "offset_gain", "cost_per_step_usd", "energy_per_step_j")
_ON_PAGE = (
    "goodput",
    "fleet_goodput",
    "availability",
    "interruptions",
    "useful_steps",
    "finish_days",
    "step_p99_s",
    "allreduce_mean_s",
    "offset_gain",
    "offset_loss_share",
    "energy_mwh",
    "throttled_share",
    "cost_usd",
    "cost_per_useful_hour_usd",
)
_OF_REPAIR = (
    "recovery_h",
    "hosts_deadlocked",
    "deadlocks",
    "technician_hours",
    "hosts_retired",
    "parts_used",
    "repair_backlog",
)
_OF_WORKLOADS = (
    "request_p99_ms",
    "worst_day_request_p99_ms",
    "slo_attainment",
    "timeout_share",
    "branching_ratio",
    "second_hand_loss_share",
    "wait_mean_h",
)


def by_field(rows: Sequence[Row]) -> tuple[list[Row], list[list[str]]]:
    """The rows, with a key for each field of a mapping that has the same fields at every point, and
    the keys that vary, grouped by the axis of the sweep that they came from."""
    fields: dict[str, list[str]] = {}
    for key in rows[0]["overrides"]:
        first, *rest = values = [row["overrides"][key] for row in rows]
        alike = all(isinstance(value, dict) for value in values) and all(set(v) == set(first) for v in rest)
        if alike and first and not any(f"{key}.{field}" in rows[0]["overrides"] for field in first):
            fields[key] = list(first)
    opened = []
    for row in rows:
        overrides: dict[str, object] = {}
        for key, value in row["overrides"].items():
            overrides |= {f"{key}.{f}": value[f] for f in fields[key]} if key in fields else {key: value}
        opened.append({**row, "overrides": overrides})
    varied = varied_keys(opened)
    axes = (
        [f"{key}.{field}" for field in fields[key]] if key in fields else [key] for key in varied_keys(rows)
    )
    return opened, [[key for key in axis if key in varied] for axis in axes]


def page_metrics(rows: Sequence[Row]) -> list[str]:
    by_step = _BY_STEP if steps_differ(rows) else ()
    return _telling(rows, [*_of_topics(rows), *_of_workloads(rows), *by_step, *_ON_PAGE, *_of_repair(rows)])


def screen_metrics(rows: Sequence[Row]) -> list[str]:
    """In order of their claim to one of a screen's few columns."""
    by_steps = steps_differ(rows)
    of_events = ["lost_hours"] if "scenario" in varied_keys(rows) and _telling(rows, ["recovery_h"]) else []
    [second, *_] = _telling(rows, ["finish_days", *of_events]) or [
        "useful_steps" if by_steps else "availability"
    ]
    lead = list(dict.fromkeys([*_of_topics(rows)[:2], *_of_workloads(rows)]))[:3]
    by_step = _BY_STEP[1:] if by_steps else ()
    return _telling(
        rows,
        [*lead, "goodput", second, *_of_repair(rows), *by_step, "offset_gain", "step_p99_s", "energy_mwh"],
    )


def cost_metric(rows: Sequence[Row]) -> str | None:
    """The one to rank the points by, if they have costs."""
    by_step = ["cost_per_step_usd"] if steps_differ(rows) else []
    return next(iter(_telling(rows, [*by_step, "cost_per_useful_hour_usd", "cost_usd"])), None)


def with_every_metric(rows: Sequence[Row]) -> list[Row]:
    """A metric that is newer than a stored point is undefined in it."""
    undefined = dict.fromkeys(
        words.METRICS, dict.fromkeys(("mean", "low", "high", "p05", "p50", "p90", "p95"))
    )
    return [
        row
        | {
            "metrics": row["metrics"] and undefined | row["metrics"],
            "clusters": {name: undefined | own for name, own in row["clusters"].items()},
        }
        for row in rows
    ]


def warnings(rows: Sequence[Row]) -> list[str]:
    return blind_spots(rows) + warnings_by_point(rows)


def _telling(rows: Sequence[Row], names: Sequence[str]) -> list[str]:
    return words.telling([row["metrics"] for row in rows], names)


def _of_topics(rows: Sequence[Row]) -> list[str]:
    topics = [names for key in local_keys(rows) for start, names in _TOPICS.items() if re.match(start, key)]
    # The first metric of each topic comes before the second of any.
    ranked = zip_longest(*(differing(rows, names) for names in topics))
    instead = {"goodput": "useful_steps"} if steps_differ(rows) else {}
    return list(dict.fromkeys(instead.get(name, name) for rank in ranked for name in rank if name))


def _of_workloads(rows: Sequence[Row]) -> list[str]:
    of_fleet = sizes_differ(rows) or "network.wiring" in local_keys(rows)
    return (["fleet_goodput"] if of_fleet else []) + _telling(rows, _OF_WORKLOADS)


def _of_repair(rows: Sequence[Row]) -> list[str]:
    about_repair = any(map(_REPAIR_KEYS.match, local_keys(rows))) or _telling(rows, ["recovery_h"])
    return differing(rows, _OF_REPAIR) if about_repair else []
