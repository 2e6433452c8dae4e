"""The curves, heat maps, frontiers and table of some points, for any page that has points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from fleetsim.report import words
from fleetsim.report.sites import SITE_METRICS
from fleetsim.report.sweep import sweep_view
from fleetsim.report.sweep.axes import entry_of, mean_of
from fleetsim.report.sweep.curves import Curves
from fleetsim.report.sweep.frontier import Frontier, frontier
from fleetsim.report.sweep.heat_map import HeatMap, heat_map
from fleetsim.results.contrasts import varied_keys
from fleetsim.results.merit import Merit, merit_of
from fleetsim.results.sweep_rows import Row

_PRICES = {
    "step_p99_s": "step P99",
    "request_p99_ms": "request P99",
    "energy_mwh": "energy",
    "cost_usd": "cost",
}
"""What a frontier is drawn against, and its name in the table."""
_MOST_HEAT_MAPS = 4


@dataclass(frozen=True)
class SweepParts:
    """Render with `figures` and with this as `sweep`. Then include `sweep_parts.html`, or call the macros
    of `sweep_sections.html`."""

    figures: dict[str, go.Figure]
    """Named `METRIC`, `heat_METRIC` and `frontier_METRIC`."""
    rows: list[Row]
    """With a key for each field of a swept mapping."""
    keys: list[str]
    fixed: dict[str, Any]
    metrics: list[str]
    site_metrics: list[str]
    curves_note: str
    heat_maps: dict[str, HeatMap]
    merit: Merit
    frontiers: dict[str, Frontier]
    flat: list[str]
    """Metrics that have no frontier, since they do not tell the points apart."""
    on_frontiers: dict[int, list[str]]
    """By a point's number."""


def sweep_parts(rows: Sequence[Row], lead: Sequence[str] = ()) -> SweepParts:
    """For one or more rows with the same keys in their overrides, which need not fill a grid.
    The metrics in `lead` come first."""
    opened, axes = sweep_view.by_field(rows)
    keys, merit = varied_keys(opened), merit_of(opened)

    def known(names: Sequence[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if any(entry_of(row, name) for row in opened)]

    prices = known(list(_PRICES))
    metrics = known([*lead, *sweep_view.page_metrics(opened), merit.metric, *prices])
    first = dict.fromkeys([*lead, *metrics[:1], merit.metric, *prices, *metrics])
    mapped = [name for name in first if len({mean_of(row, name) for row in opened} - {None}) > 1]
    curves = Curves(opened, axes)
    heat_maps = {name: own for name in mapped[:_MOST_HEAT_MAPS] if (own := heat_map(opened, axes, name))}
    frontiers = {name: each for name in prices if (each := frontier(opened, keys, merit, name))}
    on_frontiers: dict[int, list[str]] = {}
    for name, each in frontiers.items():
        for number in each.best:
            on_frontiers.setdefault(number, []).append(_PRICES[name])
    return SweepParts(
        figures={
            **{name: curves.chart(name, large=name == metrics[0]) for name in metrics},
            **{f"heat_{name}": each.figure for name, each in heat_maps.items()},
            **{f"frontier_{name}": each.figure for name, each in frontiers.items()},
        },
        rows=opened,
        keys=keys,
        fixed={key: value for key, value in opened[0]["overrides"].items() if key not in keys},
        metrics=metrics,
        site_metrics=words.telling([own for row in opened for own in row["clusters"].values()], SITE_METRICS),
        curves_note=curves.note,
        heat_maps=heat_maps,
        merit=merit,
        frontiers=frontiers,
        flat=[name for name in prices if name not in frontiers],
        on_frontiers=on_frontiers,
    )
