"""The fit of a fault log, and its check, as one HTML page."""

import numpy as np
import plotly.graph_objects as go

from fleetsim.models.arrays import Floats
from fleetsim.models.outage_history import Outages
from fleetsim.models.outage_stats import GAPS_H, LEVELS
from fleetsim.report import colors
from fleetsim.report.fits import fault_fit_words as said
from fleetsim.report.pages import render
from fleetsim.report.plots import add_band, new_figure
from fleetsim.results.fault_check import Comparison, FaultCheck

_INK = "#22282f"
_MOST_POINTS = 1500
_LEVEL_TICKS = np.array([0.05, 0.5, 0.8, 0.9, 0.95, 0.99])


def fault_fit_page(summary: said.Summary, check: FaultCheck, log_name: str) -> str:
    figures = {
        "history": _history(check.outages, check.model),
        **_curves(check.model, check.exponential, ""),
        **(_curves(check.back_test, None, "back_") if check.back_test else {}),
    }
    return render(
        "fault_fit.html",
        figures,
        title=f"The fit of {log_name}",
        warnings=[*summary["check"]["misses"], *summary["warnings"]],
        said=said,
        summary=summary,
    )


def _history(outages: Outages, model: Comparison) -> go.Figure:
    edges_h = np.linspace(0, outages.span_h, _MOST_POINTS)
    figure = new_figure(280, x="days from the start of the period", y="hosts down")
    down = outages.down_host_h(edges_h) / np.diff(edges_h)
    figure.add_scatter(
        x=_listed(edges_h[1:] / 24), y=_listed(down), name="log", line={"color": _INK, "width": 1}
    )
    ends = [0, outages.span_h / 24]
    low, median, high = ([value] * 2 for value in model.ranges["hosts_down_p99"].tolist())
    add_band(figure, ends, low, high, colors.BAND)
    figure.add_scatter(x=ends, y=median, name="the model's P99", mode="lines", line_color=colors.MAIN)
    return figure.update_yaxes(rangemode="tozero")


def _curves(model: Comparison, exponential: Comparison | None, prefix: str) -> dict[str, go.Figure]:
    def against(curve: str, x: Floats, x_title: str, y_title: str) -> go.Figure:
        figure, at = new_figure(300, x=x_title, y=y_title), _listed(x)
        low, median, high = map(_listed, model.ranges[curve])
        add_band(figure, at, low, high, colors.BAND)
        figure.add_scatter(x=at, y=median, name="model", mode="lines", line_color=colors.MAIN)
        if exponential:
            line = {"color": colors.HEAT, "dash": "dash"}
            median = _listed(exponential.ranges[curve][1])
            figure.add_scatter(x=at, y=median, name="exponential", mode="lines", line=line)
        figure.add_scatter(
            x=at, y=_listed(model.logged[curve]), name="log", mode="markers", marker_color=_INK
        )
        return figure

    # The upper percentiles matter most, so this scale spreads them out.
    spread = -np.log(1 - LEVELS)
    ticks = {
        "tickvals": _listed(-np.log(1 - _LEVEL_TICKS)),
        "ticktext": [f"P{100 * t:g}" for t in _LEVEL_TICKS],
    }
    down = against("hosts_down", spread, "percentile of time", "hosts down")
    repair = against("repair_h", spread, "percentile of outages", "repair time, h")
    again = against("again", GAPS_H, "hours since the host returned", "has failed again")
    return {
        f"{prefix}hosts_down": down.update_xaxes(ticks).update_yaxes(rangemode="tozero"),
        f"{prefix}repair": repair.update_xaxes(ticks).update_yaxes(type="log", dtick=1),
        f"{prefix}again": again.update_xaxes(type="log", dtick=1).update_yaxes(
            tickformat=".0%", rangemode="tozero"
        ),
    }


def _listed(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values]
