"""What sets the points of a sweep or a study apart, and whether goodput can rank them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from fleetsim.results.differences import ROUNDING
from fleetsim.results.intervals import Entry
from fleetsim.results.sweep_rows import Row

_MOST_LISTED = 30
_OF_A_CLUSTER = re.compile(r"^clusters\.[^.]+\.")
_MOVE_THE_HEALTHY_STEP = re.compile(r"^network\b|^speed$|\bpolicy\.offsets\b")
_ONLY_THROTTLE = re.compile(r"(power|cooling|ambient)\b")
"""These lengthen steps in a way that goodput sees."""
PLACES_JOBS = r"pooling\b|policy\.placement\b|(jobs|queue\.classes)\..+\.clusters$"
_RANK_BY_STEPS = (
    "Step times differ, and goodput is blind to a longer healthy step. Rank like jobs by useful_steps."
)


def varied_keys(rows: Sequence[Row]) -> list[str]:
    """The keys that tell the points apart; for a lone point, all of them."""
    first: Mapping[str, Any] = rows[0]["overrides"]
    return [key for key in first if any(row["overrides"][key] != first[key] for row in rows)] or list(first)


def local_keys(rows: Sequence[Row]) -> list[str]:
    """The varied ones, each as its own cluster would spell it."""
    return [_OF_A_CLUSTER.sub("", key) for key in varied_keys(rows)]


def differing(rows: Sequence[Row], names: Sequence[str]) -> list[str]:
    """Those that tell the points apart by more than rounding."""
    done = [row["metrics"] for row in rows if row["metrics"]]
    means = {name: [metrics[name]["mean"] for metrics in done] for name in names}
    return [name for name in means if len({mean and float(f"{mean:.9g}") for mean in means[name]}) > 1]


def blind_spots(rows: Sequence[Row]) -> list[str]:
    """As warnings."""
    if steps_differ(rows):
        return [_RANK_BY_STEPS]
    if "speed" in local_keys(rows):
        return ["Speeds differ, and goodput and useful hours are blind to a slower cluster."]
    return []


def warnings_by_point(rows: Sequence[Row]) -> list[str]:
    """Each warning once, with the points that gave it."""
    points: dict[str, list[int]] = {}
    for number, row in enumerate(rows, start=1):
        for warning in row["warnings"]:
            points.setdefault(warning, []).append(number)
    return [f"{_which(numbers, len(rows))}: {text}" for text, numbers in points.items()]


def _which(numbers: Sequence[int], of: int) -> str:
    if len(numbers) == of:
        return "All points"
    more = f" and {len(numbers) - _MOST_LISTED:,} more" if len(numbers) > _MOST_LISTED else ""
    return f"Point {', '.join(map(str, numbers[:_MOST_LISTED]))}{more}"


def sizes_differ(rows: Sequence[Row]) -> bool:
    """Goodput is a share of what jobs ask for, so it cannot rank points that ask for different amounts."""
    return len({row["healthy"]["job_accelerators"] for row in rows if row["healthy"]}) > 1


def steps_differ(rows: Sequence[Row]) -> bool:
    """Whether the points differ in their healthy step. Where they have no one such step: in network, offsets
    or speed, in which of unlike clusters runs the job, or in their median step by 1% more than chance."""
    keys = local_keys(rows)
    if keys and all(map(_ONLY_THROTTLE.match, keys)):
        return False
    steps_s = [row["healthy"]["step_s"] for row in rows if row["healthy"]]
    if steps_s and all(steps_s):
        # A larger job nearly always has a slightly longer step.
        return bool(max(steps_s) > (1.01 if sizes_differ(rows) else 1 + ROUNDING) * min(steps_s))
    if any(map(_MOVE_THE_HEALTHY_STEP.search, keys)):
        step = "step_mean_s" if "speed" in keys else "step_p50_s"
        return bool(
            differing([row for row in rows if row["metrics"] and row["metrics"][step]["mean"]], [step])
        )
    moved = any(re.match(PLACES_JOBS, key) for key in keys) and differing(rows, ["step_mean_s"])
    if moved and _medians_differ([own for row in rows for own in row["clusters"].values()]):
        return True
    return _medians_differ([row["metrics"] for row in rows if row["metrics"]])


def _medians_differ(tables: Sequence[Mapping[str, Entry]]) -> bool:
    medians = [table["step_p50_s"] for table in tables]
    lows_s = [mean if m["low"] is None else m["low"] for m in medians if (mean := m["mean"])]
    highs_s = [mean if m["high"] is None else m["high"] for m in medians if (mean := m["mean"])]
    return bool(lows_s) and max(lows_s) > 1.01 * min(highs_s)
