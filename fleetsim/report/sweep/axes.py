"""A sweep's points as its charts read them: where each lies, what it measured, and how to say so."""

from collections.abc import Sequence

from fleetsim.report import words
from fleetsim.report.plots import plain
from fleetsim.results.intervals import Entry
from fleetsim.results.sweep_rows import Row

Axis = Sequence[str]
"""The keys that vary together."""


def setting_of(row: Row, axis: Axis) -> str:
    return ", ".join(words.setting(row["overrides"][key]) for key in axis)


def settings_of(rows: Sequence[Row], axis: Axis) -> list[str]:
    """Each once: numbers from the least, and then all else as it came."""

    def place(row: Row) -> tuple[int, float]:
        value = row["overrides"][axis[0]] if axis else None
        return (0, value) if isinstance(value, int | float) else (1, 0)

    return list(dict.fromkeys(setting_of(row, axis) for row in sorted(rows, key=place)))


def entry_of(row: Row, metric: str) -> Entry | None:
    """None if the point failed, the metric is undefined there, or the scenario sets no such power or cost."""
    entry: Entry | None = row["metrics"].get(metric)
    return None if entry is None or entry["mean"] is None or words.is_unset(metric, entry) else entry


def mean_of(row: Row, metric: str) -> float | None:
    """To nine digits, so that rounding neither ranks two points nor colors them."""
    entry = entry_of(row, metric)
    return None if entry is None else float(f"{entry['mean']:.9g}")


def hover_text(row: Row, keys: Sequence[str], metrics: Sequence[str]) -> str:
    """For metrics that the point has."""
    lines = [f"{key}={setting_of(row, [key])}" for key in keys]
    for name in metrics:
        entry, (label, unit, _) = row["metrics"][name], words.METRICS[name]
        interval = words.interval(entry, unit)
        lines.append(f"{label}: {words.amount(entry['mean'], unit)}" + (f" ({interval})" if interval else ""))
    return "<br>".join(map(plain, lines))
