"""How the terminal and the pages print a paired difference."""

import math
from collections.abc import Mapping
from typing import Any

from fleetsim.report import words
from fleetsim.results.differences import BETTER, CANNOT_TELL, WORSE

STYLES = {BETTER: "green", WORSE: "red", CANNOT_TELL: "dim"}


def change(value: float | None, unit: str) -> str:
    """Shares change by percentage points."""
    if value is None:
        return words.UNDEFINED
    if not value:
        return "0"
    if unit == "%":
        decimals = min(6, max(2, 1 - math.floor(math.log10(abs(100 * value)))))
        return f"{100 * value:+.{decimals}f} pt"
    return f"{'+' if value > 0 else ''}{words.amount(value, unit)}"


def interval(entry: Mapping[str, Any], unit: str) -> str:
    if entry["low"] is None:
        return ""
    return words.from_to(change(entry["low"], unit), change(entry["high"], unit))


def axis_title(metric: words.Metric) -> str:
    return f"{words.with_unit(metric)}: difference"


def never_differed(entry: Mapping[str, Any]) -> bool:
    return bool(entry["mean"] == entry["low"] == entry["high"] == 0)


def verdict(entry: Mapping[str, Any]) -> str:
    return "no replicate differed" if never_differed(entry) else entry["verdict"] or ""


def settings(overrides: Mapping[str, Any], keys: list[str] | None = None) -> str:
    return " ".join(f"{key}={words.setting(overrides[key])}" for key in keys or overrides)


def scope(document: Mapping[str, Any]) -> str:
    run = document["run"]
    warmup = f", after a warm-up of {run['warmup_days']:g}" if run["warmup_days"] else ""
    return f"{words.counted(run['replicates'], 'replicate')} of {words.counted(run['days'], 'day')}{warmup}"


def tail_and_cost(metrics: Mapping[str, Any]) -> list[str]:
    """The metrics for those two that this scenario has."""
    tails = words.telling([metrics], ["request_p99_ms", "step_p99_s", "wait_p99_h"])
    return [*tails[:1], *words.telling([metrics], ["cost_per_useful_hour_usd", "cost_usd"])[:1]]


def title(document: Mapping[str, Any]) -> str:
    return words.first_line(document["description"])
