"""Which of a sweep's settings and metrics the terminal and the page put first."""

import re
from collections.abc import Sequence

from fleetsim.report import words
from fleetsim.results.sweep_folder import Row

_SIZES_JOBS = re.compile(r"jobs\..+\.(hosts|accelerators|shape|count)|network\.wiring")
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
    varied = words.varied_keys(opened)
    axes = (
        [f"{key}.{field}" for field in fields[key]] if key in fields else [key]
        for key in words.varied_keys(rows)
    )
    return opened, [[key for key in axis if key in varied] for axis in axes]


def lead_metrics(rows: Sequence[Row]) -> list[str]:
    # Goodput is a share of what jobs ask for, so it cannot rank points that ask for different amounts.
    sized = any(map(_SIZES_JOBS.fullmatch, words.varied_keys(rows)))
    return (["fleet_goodput"] if sized else []) + words.sweep_metrics(rows, _OF_WORKLOADS)
