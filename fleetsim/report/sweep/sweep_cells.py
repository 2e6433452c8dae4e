"""The text in a sweep's table on the screen, where 80 columns must do."""

import math
import re
from collections.abc import Sequence

from fleetsim.report import words
from fleetsim.report.metric_words import RATIO
from fleetsim.report.sweep import sweep_view
from fleetsim.results.contrasts import varied_keys
from fleetsim.results.sweep_rows import Row

_WIDTH, _GAP = 80, 2
_MULTIPLES = {
    "$": {"$M": 1e6},
    "J": {"MJ": 1e6, "kJ": 1e3},
    "h": {"1,000 h": 1e3},
}


def folded(key: str, width: int = 12) -> str:
    """Over several lines, broken after dots and underscores."""
    lines = [""]
    for piece in re.split(r"(?<=[._])", key):
        if lines[-1] and len(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(lines)


def metric_columns(rows: Sequence[Row]) -> dict[str, list[str]]:
    """The cells under each header. A cost is among them, in place of the last if there is no room."""
    keys = varied_keys(rows)
    names = sweep_view.screen_metrics(rows)[: 4 if len(keys) < 4 else 3]
    cost = sweep_view.cost_metric(rows)
    if cost and cost not in names:
        names.append(cost)
        settings = [(folded(key), [words.setting(row["overrides"][key]) for row in rows]) for key in keys]
        columns = [("#", [str(len(rows))]), *settings, *(_column(rows, name) for name in names)]
        if len(names) > 3 and sum(_width(*column) + _GAP for column in columns) - _GAP > _WIDTH:
            del names[-2]
    return dict(_column(rows, name) for name in names)


def _width(header: str, cells: Sequence[str]) -> int:
    return max(map(len, [*header.splitlines(), *cells]))


def _column(rows: Sequence[Row], name: str) -> tuple[str, list[str]]:
    label, unit, _ = words.METRICS[name]
    largest = max(row["metrics"][name]["mean"] or 0 for row in rows if row["metrics"])
    multiples = _MULTIPLES.get(unit, {})
    shown = next((each for each, size in multiples.items() if largest >= max(size, 1e4)), unit)
    short = re.sub(r"^Host | (time|latency),| accelerator(?=-time)", "", label).replace("-time", " time")
    header = f"{short[0].upper()}{short[1:]}".replace(" a useful", " a\nuseful")
    scale = 100 if unit == "%" else 1 / multiples.get(shown, 1)
    return f"{header}\n{'' if unit == RATIO else shown}", [_with_margin(row, name, scale) for row in rows]


def _with_margin(row: Row, name: str, scale: float) -> str:
    if not row["metrics"]:
        return "failed"
    entry, unit = row["metrics"][name], words.METRICS[name].unit
    if entry["mean"] is None:
        return words.UNDEFINED
    mean = entry["mean"] * scale
    decimals = 2 if unit == "%" else 3 if mean < 10 else 1 if mean < 1000 else 0
    if unit in ("$", "MW") and 0 < mean < 0.1:
        decimals = 2 - math.floor(math.log10(mean))
    elif unit in ("$", "MW") and 10 <= mean < 1000:
        decimals = 2
    text = f"{mean:,.{decimals}f}"
    if entry["low"] is None:
        return text
    return f"{text}+-{max(entry['high'] * scale - mean, mean - entry['low'] * scale):,.{decimals}f}"
