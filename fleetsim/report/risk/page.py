"""The result of `risk` as one HTML page."""

import math

import plotly.graph_objects as go

from fleetsim.report import colors
from fleetsim.report.pages import render
from fleetsim.report.plots import add_band, error_bars, new_figure
from fleetsim.report.risk import risk_words
from fleetsim.results.risk_folder import RiskRecord

_LEAST_CHANCE = 1e-3


def risk_page(record: RiskRecord) -> str:
    return render(
        "risk.html",
        {"exceedance": _exceedance(record)},
        title=risk_words.title(record) or "The loss of rare years",
        warnings=record.summary["warnings"],
        scope=risk_words.scope(record),
        measure=risk_words.measure(record),
        losses=risk_words.losses(record),
        notes=risk_words.notes(record),
        incident_columns=risk_words.incident_columns(record),
        incidents=risk_words.incidents(record),
    )


def _exceedance(record: RiskRecord) -> go.Figure:
    curve = record.exceedance
    shown = sum(chance >= _LEAST_CHANCE for chance in curve["chance"]) + 1
    loss, floor = curve["loss_hours"][:shown], _LEAST_CHANCE / 2  # A log axis has no zero.
    chance, low, high = (
        [max(floor, p) for p in curve[name][:shown]] for name in ("chance", "chance_low", "chance_high")
    )
    figure = new_figure(420, x=f"{risk_words.measure(record)} in a year", y="chance of a worse year")
    add_band(figure, loss, low, high, colors.BAND, line_shape="hv")
    figure.add_scatter(x=loss, y=chance, name="", mode="lines", line={"color": colors.MAIN, "shape": "hv"})
    levels = {
        int(key.removeprefix("1_in_")): row["hours"]
        for key, row in record.summary["losses"].items()
        if key != "mean"
    }
    figure.add_scatter(
        x=[level["value"] for level in levels.values()],
        y=[1 / once_in for once_in in levels],
        error_x=error_bars([level | {"mean": level["value"]} for level in levels.values()]),
        name="",
        mode="markers",
        marker_color="#22282f",
    )
    return figure.update_layout(showlegend=False).update_yaxes(
        type="log",
        range=[math.log10(_LEAST_CHANCE), 0.05],
        tickvals=[1, 0.1, 0.01, 0.001],
        ticktext=["1", "1 in 10", "1 in 100", "1 in 1,000"],
    )
