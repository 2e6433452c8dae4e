"""The pieces that the charts are made of."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import plotly.graph_objects as go

from fleetsim.report import colors
from fleetsim.results.intervals import Entry

_Item = TypeVar("_Item")


def plain(users_words: str) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(users_words, quote=False)


def spread_out(items: Sequence[_Item], most: int) -> list[_Item]:
    """All of them, or so many at even steps from the first to the last."""
    if len(items) <= most:
        return list(items)
    return [items[round(n * (len(items) - 1) / (most - 1))] for n in range(most)]


def named_ticks(names: Sequence[str], most: int = 24) -> dict[str, Any]:
    """For an axis that has the names at 0, 1, 2 and so on."""
    places = list(range(0, len(names), math.ceil(len(names) / most)))
    return {
        "range": [-0.5, len(names) - 0.5],
        "tickvals": places,
        "ticktext": [plain(names[n]) for n in places],
    }


def new_figure(height: int, x: str, y: str | None) -> go.Figure:
    axis = {"gridcolor": "#e6e9ed", "zeroline": False, "automargin": True}
    return go.Figure(
        layout={
            "template": "none",
            "height": height,
            "margin": {"l": 10, "r": 20, "t": 30, "b": 10},
            "font": {"family": "system-ui, sans-serif", "size": 13, "color": "#22282f"},
            "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "traceorder": "normal"},
            "xaxis": {"title": {"text": x, "standoff": 8}, **axis},
            "yaxis": {"title": {"text": y, "standoff": 10}, "ticksuffix": " ", **axis},
        }
    )


def error_bars(entries: Sequence[Entry]) -> dict[str, Any]:
    def reach(near: float | None, far: float | None) -> float | None:
        return None if near is None or far is None else abs(far - near)

    return {
        "array": [reach(entry["mean"], entry["high"]) for entry in entries],
        "arrayminus": [reach(entry["mean"], entry["low"]) for entry in entries],
        "thickness": 1,
        "width": 3,
    }


def add_bars(figure: go.Figure, entries: Mapping[str, Entry], **style: Any) -> None:
    means, errors = [entry["mean"] for entry in entries.values()], error_bars(list(entries.values()))
    figure.add_bar(y=list(entries), x=means, error_x={**errors, "color": "#22282f"}, orientation="h", **style)


def add_band(
    figure: go.Figure,
    x: Sequence[float],
    low: Sequence[float | None],
    high: Sequence[float | None],
    color: str,
    **style: Any,
) -> None:
    banded = [point for point in zip(x, low, high, strict=True) if point[1] is not None]
    if banded:
        xs, lows, highs = zip(*banded, strict=True)
        edge = {"mode": "lines", "line_width": 0, "hoverinfo": "skip", "showlegend": False, **style}
        figure.add_scatter(x=xs, y=lows, **edge)
        figure.add_scatter(x=xs, y=highs, fill="tonexty", fillcolor=color, **edge)


def add_curve(figure: go.Figure, x: Sequence[float], *mean_low_high: Sequence[float | None]) -> None:
    mean, low, high = mean_low_high
    add_band(figure, x, low, high, colors.BAND)
    figure.add_scatter(
        x=x, y=mean, name="", mode="lines" if len(x) > 20 else "lines+markers", line_color=colors.MAIN
    )


def for_the_page(figure: go.Figure) -> dict[str, Any]:
    """As plain data. A level line gets 1% of room: plotly would zoom in on its rounding, and fail to draw."""
    data: dict[str, Any] = figure.to_plotly_json()
    traces = [trace for trace in data["data"] if "yaxis" not in trace]
    ys = [y for trace in traces for y in trace.get("y", ()) if isinstance(y, int | float)]
    if any(ys) and math.isclose(min(ys), max(ys)):
        data["layout"]["yaxis"].setdefault("autorangeoptions", {"include": [0.99 * ys[0], 1.01 * ys[0]]})
    return data
