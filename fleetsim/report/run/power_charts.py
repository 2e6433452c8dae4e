"""The charts of power, energy and costs. A chart with nothing to show is None."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from fleetsim.report import colors
from fleetsim.report.plots import add_band, add_bars, new_figure
from fleetsim.results.intervals import Entry
from fleetsim.results.record import RunRecord


def trace(power: Mapping[str, Sequence[float]], cap_kw: float | None, days: float) -> go.Figure | None:
    """The highest and lowest draw in each short span, over a panel with the temperature if that varies."""
    if not any(power.get("high_mw", ())):
        return None
    ambient_c = power.get("ambient_c")
    figure = new_figure(400 if ambient_c else 300, x="day", y="MW")
    starts = [round(time_h / 24, 4) for time_h in power["time_h"]]
    # A step is drawn up to the next point, so the last span needs one at its end.
    edges, lows, highs = [*starts, days], *([*power[end], power[end][-1]] for end in ("low_mw", "high_mw"))
    add_band(figure, edges, lows, highs, "rgba(43, 108, 163, 0.35)", line_shape="hv")
    line = {"color": colors.MAIN, "shape": "hv", "width": 1.3}
    figure.add_scatter(x=edges, y=highs, name="draw", mode="lines", line=line)
    if cap_kw is not None:
        line = {"color": colors.LIMIT, "dash": "dash", "width": 1.3}
        figure.add_scatter(x=[0, days], y=[cap_kw / 1000] * 2, name="cap", mode="lines", line=line)
    figure.update_layout(showlegend=True, yaxis={"rangemode": "tozero", "exponentformat": "none"})
    if ambient_c:
        line = {"color": colors.HEAT, "width": 1.3}
        figure.add_scatter(x=starts, y=ambient_c, name="outside air", mode="lines", line=line, yaxis="y2")
        below = {**figure.layout.yaxis.to_plotly_json(), "domain": [0, 0.26], "rangemode": "normal"}
        figure.update_layout(yaxis2=below, yaxis_domain=[0.33, 1], xaxis_anchor="y2")
        figure.update_layout(yaxis2_title_text="\N{DEGREE SIGN}C")
    return figure


def daily_power(record: RunRecord) -> go.Figure | None:
    daily = record.daily
    if not any(daily.get("peak_power_mw", ())):
        return None
    figure = new_figure(300, x="day", y="MW")
    for name, dash in (("peak", "dot"), ("mean", "solid")):
        means, lows, highs = (daily[f"{name}_power_mw{end}"] for end in ("", "_low", "_high"))
        add_band(figure, daily["day"], lows, highs, colors.BAND)
        figure.add_scatter(x=daily["day"], y=means, name=name, line={"color": colors.MAIN, "dash": dash})
    return figure.update_layout(showlegend=True, yaxis_exponentformat="none")


def daily_pue(record: RunRecord) -> go.Figure | None:
    """A constant one is in the table."""
    pues = record.daily.get("pue", [])
    if len({round(pue, 3) for pue in pues if pue is not None}) < 2:
        return None
    figure = new_figure(300, x="day", y="PUE")
    return figure.add_scatter(x=record.daily["day"], y=pues, name="", line_color=colors.MAIN)


def breakdown(table: Mapping[str, Entry], unit: str) -> go.Figure | None:
    if not (headings := {heading: entry for heading, entry in table.items() if entry["mean"]}):
        return None
    figure = new_figure(300, x=unit, y=None)
    add_bars(figure, headings, name="", marker_color=colors.MAIN)
    return figure.update_layout(yaxis_autorange="reversed")
