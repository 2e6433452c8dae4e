"""The page of `allreduce --plot`: overhead against the bandwidth that one host has lost."""

from collections.abc import Mapping

import plotly.graph_objects as go

from fleetsim.report import colors
from fleetsim.report.network import allreduce_words
from fleetsim.report.pages import render
from fleetsim.report.plots import new_figure

Curves = Mapping[float, Mapping[str, float | None]]
"""Each algorithm's overhead in percent, by the share lost."""

# Algorithms that fall back on the ring lie on top of it, so they differ in width and dash too.
_LINES = {
    "ring": {"color": colors.SECOND, "width": 6},
    "tree": {"color": "#8e6bbf", "width": 2},
    "r2ccl": {"color": "#e69f00", "width": 2.5, "dash": "dash"},
    "optcc": {"color": colors.MAIN, "width": 2.5},
    "lower_bound": {"color": "#22282f", "width": 1.5, "dash": "dot"},
}


def allreduce_page(answer: allreduce_words.Answer, curves: Curves) -> str:
    return render(
        "allreduce.html",
        {"half": _chart({lost: at for lost, at in curves.items() if lost <= 0.5}), "all": _chart(curves)},
        title=allreduce_words.title(answer),
        warnings=answer["warnings"],
        conditions=allreduce_words.conditions(answer),
        lines=allreduce_words.lines(answer),
        best=answer["best_algorithm"],
    )


def _chart(curves: Curves) -> go.Figure:
    figure = new_figure(420, "Share of one host's bandwidth lost", "Overhead over the healthy ring")
    for name, line in _LINES.items():
        overheads = [at[name] for at in curves.values()]
        figure.add_scatter(x=list(curves), y=overheads, name=name, mode="lines", line=line)
    figure.update_layout(hovermode="x unified")
    figure.update_xaxes(tickformat=".0%", hoverformat=".1%")
    figure.update_yaxes(ticksuffix="% ", hoverformat=".2f", rangemode="tozero")
    return figure
