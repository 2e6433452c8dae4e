"""How well each point did against what it paid, and the points that no other beats on both."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from fleetsim.report import colors, words
from fleetsim.report.plots import error_bars, new_figure
from fleetsim.report.sweep.axes import hover_text, mean_of
from fleetsim.results.merit import Merit
from fleetsim.results.sweep_rows import Row

_MOST_BEST, _MOST_BEATEN = 60, 20
"""More than these get no whiskers, which would hide the points."""
_DIGIT_WIDTH, _LABEL_HEIGHT = 0.025, 0.06
"""As shares of the chart."""

Places = Mapping[int, tuple[float, float]]
"""By each point's number."""


class Frontier(NamedTuple):
    figure: go.Figure
    best: list[int]
    """The numbers of its points, which count the rows from 1. The one that pays least is first."""
    left_out: int
    """Points that lack one of the two metrics."""


def undominated(places: Places) -> list[int]:
    """Less of the first figure is better, and more of the second. Points that tie on both all stay."""
    best: list[int] = []
    for number in sorted(places, key=lambda n: (places[n][0], -places[n][1])):
        if not best or places[number][1] > places[best[-1]][1] or places[number] == places[best[-1]]:
            best.append(number)
    return best


def frontier(rows: Sequence[Row], keys: Sequence[str], merit: Merit, price: str) -> Frontier | None:
    """`price` is a metric of which less is better. None unless it tells two points apart."""
    means = enumerate(((mean_of(row, price), mean_of(row, merit.metric)) for row in rows), start=1)
    places = {number: (x, y) for number, (x, y) in means if x is not None and y is not None}
    if len({x for x, _ in places.values()}) < 2:
        return None
    best = undominated({number: (x, merit.sign * y) for number, (x, y) in places.items()})
    beaten = sorted(places.keys() - best)
    views = [_view([rows[n - 1]["metrics"][name] for n in places]) for name in (price, merit.metric)]
    labels = _labels(places, [*best, *(beaten if len(beaten) <= _MOST_BEATEN else ())], views)

    def trace(numbers: Sequence[int], color: str, most: int) -> dict[str, Any]:
        own = [rows[number - 1] for number in numbers]
        whiskers = {
            side: {**error_bars([row["metrics"][name] for row in own]), "color": color, "width": 0}
            for side, name in (("error_x", price), ("error_y", merit.metric))
            if len(own) <= most
        }
        return {
            "x": [places[number][0] for number in numbers],
            "y": [places[number][1] for number in numbers],
            "text": [labels.get(number, "") for number in numbers],
            "textposition": "top left",
            "hovertext": [f"#{n}<br>{hover_text(rows[n - 1], keys, [merit.metric, price])}" for n in numbers],
            "hoverinfo": "text",
            "cliponaxis": False,
            **whiskers,
        }

    across, up = words.METRICS[price], words.METRICS[merit.metric]
    figure = new_figure(380, x=words.with_unit(across), y=words.with_unit(up))
    figure.add_scatter(
        **trace(beaten, colors.SECOND, _MOST_BEATEN),
        name="beaten",
        mode="markers+text" if labels.keys() - best else "markers",
        marker={"color": colors.OTHER, "size": 6 if len(beaten) < 200 else 3},
        textfont={"color": colors.OTHER, "size": 11},
    )
    figure.add_scatter(
        **trace(best, colors.JOBS[0], _MOST_BEST),
        name="frontier",
        mode="lines+markers+text",
        line={"color": colors.MAIN, "shape": "hv"},  # Nothing between two points was tried.
        marker={"symbol": "diamond", "size": 10},
        textfont_color=colors.MAIN,
    )
    figure.update_layout(
        xaxis_range=views[0], yaxis={"range": views[1], "tickformat": ".3~%" if up.unit == "%" else None}
    )
    return Frontier(figure, best, len(rows) - len(places))


def _view(entries: Sequence[Mapping[str, Any]]) -> tuple[float, float]:
    """An axis's range. Whiskers that would squeeze the points together run off its ends."""
    least, most = min(entry["mean"] for entry in entries), max(entry["mean"] for entry in entries)
    span = most - least if most - least > 1e-9 * abs(most) else 0.01 * abs(most) or 1.0
    low = min([least, *(entry["low"] for entry in entries if entry["low"] is not None)])
    high = max([most, *(entry["high"] for entry in entries if entry["high"] is not None)])
    return max(low, least - span / 3) - span / 12, min(high, most + span / 3) + span / 12


def _labels(places: Places, numbers: Sequence[int], views: Sequence[tuple[float, float]]) -> dict[int, str]:
    """For each in turn, unless it would cover an earlier one."""
    (left, right), (bottom, top) = views
    width, height = (
        _DIGIT_WIDTH * (len(str(max(places))) + 0.5) * (right - left),
        _LABEL_HEIGHT * (top - bottom),
    )
    labels: dict[int, str] = {}
    for number in numbers:
        x, y = places[number]
        if all(abs(x - places[other][0]) > width or abs(y - places[other][1]) > height for other in labels):
            labels[number] = str(number)
    return labels
