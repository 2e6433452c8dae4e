"""Which of a sweep's settings and metrics the terminal and the page put first."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from fleetsim.report import words
from fleetsim.results.intervals import Entry
from fleetsim.results.sweep_folder import Row

_SIZES_JOBS = re.compile(r"jobs\..+\.(hosts|accelerators|shape|count)|network\.wiring")
_OF_A_CLUSTER = re.compile(r"^clusters\.[^.]+\.")
_REPAIR_KEYS = re.compile(r"(repair|parts|depots|diagnosis|incidents|campaigns)\.|policy\.(partial|repair)")
_MOVE_THE_HEALTHY_STEP = re.compile(r"^network\b|^speed$|\bpolicy\.offsets\b")
_ONLY_THROTTLE = re.compile(r"(power|cooling|ambient)\b")
"""These lengthen steps in a way that goodput sees."""
_PLACES_JOBS = r"pooling\b|policy\.placement\b|(jobs|queue\.classes)\..+\.clusters$"
_TOPICS = {
    r"power\.recovery\b|grid\b": ("availability", "recovery_h", "lost_hours"),
    r"power\b(?!\.recovery)": ("peak_power_mw", "throttled_share", "energy_mwh"),
    r"(cooling|ambient)\b": ("pue", "throttled_share", "peak_power_mw"),
    r"storage\b": ("goodput", "lost_hours"),
    r"costs\b|.+\.(price_usd|refund_share|wage_factor|move_usd_per_gbyte)$": (
        "cost_usd",
        "cost_per_useful_hour_usd",
    ),
    _PLACES_JOBS: ("goodput", "wait_mean_h", "job_moves", "lost_hours"),
    r"depots\b": ("repair_backlog", "availability", "cost_usd"),
}
"""What the keys that start like this are about."""
_RANK_BY_STEPS = (
    "Step times differ, and goodput is blind to a longer healthy step. Rank like jobs by useful_steps."
)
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
    varied = words.varied_keys(opened)
    axes = (
        [f"{key}.{field}" for field in fields[key]] if key in fields else [key]
        for key in words.varied_keys(rows)
    )
    return opened, [[key for key in axis if key in varied] for axis in axes]


def page_metrics(rows: Sequence[Row]) -> list[str]:
    by_step = _BY_STEP if _steps_differ(rows) else ()
    return _telling(rows, [*_of_topics(rows), *_of_workloads(rows), *by_step, *_ON_PAGE, *_of_repair(rows)])


def screen_metrics(rows: Sequence[Row]) -> list[str]:
    """In order of their claim to one of a screen's few columns."""
    steps_differ = _steps_differ(rows)
    [second] = _telling(rows, ["finish_days"]) or ["useful_steps" if steps_differ else "availability"]
    lead = list(dict.fromkeys([*_of_topics(rows)[:2], *_of_workloads(rows)]))[:3]
    by_step = _BY_STEP[1:] if steps_differ else ()
    return _telling(
        rows,
        [*lead, "goodput", second, *_of_repair(rows), *by_step, "offset_gain", "step_p99_s", "energy_mwh"],
    )


def cost_metric(rows: Sequence[Row]) -> str | None:
    """The one to rank the points by, if they have costs."""
    by_step = ["cost_per_step_usd"] if _steps_differ(rows) else []
    return next(iter(_telling(rows, [*by_step, "cost_per_useful_hour_usd", "cost_usd"])), None)


def warnings(rows: Sequence[Row]) -> list[str]:
    """Each warning once, with the points that gave it."""
    points: dict[str, list[int]] = {}
    for number, row in enumerate(rows, start=1):
        for warning in row["warnings"]:
            points.setdefault(warning, []).append(number)
    blind = []
    if _steps_differ(rows):
        blind = [_RANK_BY_STEPS]
    elif "speed" in _keys(rows):
        blind = ["Speeds differ, and goodput and useful hours are blind to a slower cluster."]
    return blind + [
        f"{'All points' if len(numbers) == len(rows) else 'Point ' + ', '.join(map(str, numbers))}: {warning}"
        for warning, numbers in points.items()
    ]


def _keys(rows: Sequence[Row]) -> list[str]:
    """The varied ones, each as its own cluster would spell it."""
    return [_OF_A_CLUSTER.sub("", key) for key in words.varied_keys(rows)]


def _telling(rows: Sequence[Row], names: Sequence[str]) -> list[str]:
    return words.telling([row["metrics"] for row in rows], names)


def _differing(rows: Sequence[Row], names: Sequence[str]) -> list[str]:
    """Those that tell the points apart by more than rounding."""
    done = [row["metrics"] for row in rows if row["metrics"]]
    means = {name: [metrics[name]["mean"] for metrics in done] for name in names}
    return [name for name in means if len({mean and float(f"{mean:.9g}") for mean in means[name]}) > 1]


def _of_topics(rows: Sequence[Row]) -> list[str]:
    topics = [names for key in _keys(rows) for start, names in _TOPICS.items() if re.match(start, key)]
    # The first metric of each topic comes before the second of any.
    ranked = zip_longest(*(_differing(rows, names) for names in topics))
    instead = {"goodput": "useful_steps"} if _steps_differ(rows) else {}
    return list(dict.fromkeys(instead.get(name, name) for rank in ranked for name in rank if name))


def _of_workloads(rows: Sequence[Row]) -> list[str]:
    # Goodput is a share of what jobs ask for, so it cannot rank points that ask for different amounts.
    sized = any(map(_SIZES_JOBS.fullmatch, _keys(rows)))
    return (["fleet_goodput"] if sized else []) + _telling(rows, _OF_WORKLOADS)


def _of_repair(rows: Sequence[Row]) -> list[str]:
    about_repair = any(map(_REPAIR_KEYS.match, _keys(rows))) or _telling(rows, ["recovery_h"])
    return _differing(rows, _OF_REPAIR) if about_repair else []


def _steps_differ(rows: Sequence[Row]) -> bool:
    """Whether the points differ in network, offsets or speed, in which of unlike clusters runs the job,
    or in their median step by 1% more than chance."""
    keys = _keys(rows)
    if keys and all(map(_ONLY_THROTTLE.match, keys)):
        return False
    if any(map(_MOVE_THE_HEALTHY_STEP.search, keys)):
        return bool(_differing(rows, ["step_mean_s" if "speed" in keys else "step_p50_s"]))
    moved = any(re.match(_PLACES_JOBS, key) for key in keys) and _differing(rows, ["step_mean_s"])
    if moved and _medians_differ([own for row in rows for own in row["clusters"].values()]):
        return True
    return _medians_differ([row["metrics"] for row in rows if row["metrics"]])


def _medians_differ(tables: Sequence[Mapping[str, Entry]]) -> bool:
    medians = [table["step_p50_s"] for table in tables]
    lows_s = [mean if m["low"] is None else m["low"] for m in medians if (mean := m["mean"])]
    highs_s = [mean if m["high"] is None else m["high"] for m in medians if (mean := m["mean"])]
    return bool(lows_s) and max(lows_s) > 1.01 * min(highs_s)
