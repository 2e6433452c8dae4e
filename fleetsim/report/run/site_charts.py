"""The charts that set several clusters side by side. A chart with nothing to show is None."""

from collections.abc import Sequence
from itertools import cycle

import plotly.graph_objects as go

from fleetsim.report import colors, words
from fleetsim.report.plots import new_figure, plain
from fleetsim.report.sites import Site, sites_of
from fleetsim.results.record import RunRecord


def useful_work(record: RunRecord) -> go.Figure | None:
    """In accelerators and not as goodput, so that the sites add up and work is seen to move."""
    sizes = [site.scenario.fleet.accelerators for site in sites_of(record)]
    return _stacked_days(record, "fleet_goodput", sizes, "accelerators at useful work")


def power(record: RunRecord) -> go.Figure | None:
    return _stacked_days(record, "mean_power_mw", [1] * len(sites_of(record)), "mean power, MW")


def costs(sites: Sequence[Site]) -> go.Figure | None:
    figure = new_figure(130 + 36 * len(sites), x="$", y=None)
    for heading, color in zip(words.COSTS, cycle(colors.SERIES)):
        if any(means := [site.summary["cost_usd"][heading]["mean"] for site in sites]):
            names = [plain(site.name) for site in sites]
            figure.add_bar(y=names, x=means, name=heading, orientation="h", marker_color=color)
    rows = {"type": "category", "autorange": "reversed"}
    return figure.update_layout(barmode="stack", showlegend=True, yaxis=rows) if figure.data else None


def _stacked_days(record: RunRecord, column: str, factors: Sequence[float], y: str) -> go.Figure | None:
    figure = new_figure(320, x="day", y=y)
    for site, factor, color in zip(sites_of(record), factors, cycle(colors.SERIES)):
        figure.add_bar(
            x=record.daily["day"],
            y=[factor * mean for mean in record.daily[f"clusters.{site.name}.{column}"]],
            name=plain(site.name),
            marker={"color": color, "line_width": 0},
        )
    if not any(any(bars.y) for bars in figure.data):
        return None
    return figure.update_layout(barmode="stack", bargap=0, showlegend=True, yaxis_exponentformat="none")
