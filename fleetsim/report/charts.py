"""The plotly charts of the pages. A chart with nothing to show is None."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from fleetsim.report import colors, words
from fleetsim.results.intervals import Entry
from fleetsim.results.record import RunRecord
from fleetsim.results.sweep_folder import Row

_MOST_CURVES = 12


def time_budget(record: RunRecord) -> go.Figure | None:
    """The losses alone, since `useful` would dwarf them."""
    figure = _figure(380, x="share of time", y=None)
    headings: list[str] = []
    for budget, name, color in (
        ("goodput_budget", "of the time that jobs asked for", colors.MAIN),
        ("time_budget", "of the whole fleet's time", colors.SECOND),
    ):
        losses = {h: entry for h, entry in record.summary[budget].items() if h != "useful" and entry["mean"]}
        if losses:
            _add_bars(figure, losses, name=name, marker_color=color)
        headings += losses
    order = [heading for heading in words.HEADINGS if heading in headings]
    figure.update_layout(xaxis_tickformat=".1%", yaxis={"categoryarray": order, "autorange": "reversed"})
    return figure if order else None


def daily(record: RunRecord, name: str) -> go.Figure | None:
    days, means = record.daily["day"], record.daily[name]
    if not any(means):
        return None
    label, unit, _ = words.METRICS[name]
    figure = _figure(300, x="day", y=label.lower() if unit == "%" else f"{unit} a day")
    _add_curve(figure, days, means, record.daily[f"{name}_low"], record.daily[f"{name}_high"])
    return figure.update_layout(yaxis_tickformat=".1%" if unit == "%" else None, showlegend=False)


def hosts_by_state(record: RunRecord) -> go.Figure | None:
    figure = _figure(360, x="day", y="hosts that are not healthy")
    for state, entry in record.summary["host_states"].items():
        if state != "serving.healthy" and entry["mean"]:
            figure.add_bar(
                x=record.daily["day"],
                y=[share * record.scenario.fleet.hosts for share in record.daily[f"host_states.{state}"]],
                name=state,
                marker={"color": colors.STATES.get(state, colors.OTHER), "line_width": 0},
            )
    return figure.update_layout(barmode="stack", bargap=0, showlegend=True) if figure.data else None


def step_tail(record: RunRecord) -> go.Figure | None:
    tail = {float(q): entry for q, entry in record.details.get("step_tail_s", {}).items() if entry["mean"]}
    if not tail:
        return None
    figure = _figure(300, x="percentile of steps", y="step time, s")
    columns = ([entry[field] for entry in tail.values()] for field in ("mean", "low", "high"))
    _add_curve(figure, [1 / (1 - level) for level in tail], *columns)
    figure.data[-1].update(text=[f"P{100 * level:g}" for level in tail], hovertemplate="%{text}: %{y:.4g} s")
    ticks = {"tickvals": [2, 10, 100, 1000, 10000], "ticktext": ["P50", "P90", "P99", "P99.9", "P99.99"]}
    return figure.update_layout(xaxis={"type": "log", **ticks}, showlegend=False)


def energy(record: RunRecord) -> go.Figure | None:
    uses = {use: entry for use, entry in record.details["energy_mwh"].items() if entry["mean"]}
    if not uses:
        return None
    figure = _figure(300, x="MWh", y=None)
    _add_bars(figure, uses, marker_color=colors.MAIN)
    return figure.update_layout(yaxis_autorange="reversed")


def sweep_metric(rows: Sequence[Row], metric: str) -> go.Figure:
    """Against the last key that varies, with a series for each setting of the others."""
    *others, along = words.varied_keys(rows) or [""]
    label, unit, _ = words.METRICS[metric]
    numeric = all(type(row["overrides"].get(along)) in (int, float) for row in rows)
    ticks = list(dict.fromkeys(words.setting(row["overrides"].get(along)) for row in rows))
    series: dict[str, list[tuple[float, str, Entry]]] = {}
    for row in rows:
        if row["metrics"]:
            name = ", ".join(words.setting(row["overrides"][key]) for key in others)
            value = row["overrides"].get(along)
            x = value if numeric else ticks.index(words.setting(value))
            series.setdefault(name, []).append((x, _text(words.setting(value)), row["metrics"][metric]))
    figure = _figure(320, x=_text(along), y=label if unit in ("%", "") else f"{label}, {unit}")
    for number, (name, points) in enumerate(series.items()):
        xs, settings, entries = zip(*sorted(points, key=lambda point: point[0]), strict=True)
        # Plotly's own grouping would start the y axis at zero, where 99.8% and 99.9% look alike.
        aside = 0 if numeric else 0.5 * ((number + 0.5) / len(series) - 0.5)
        figure.add_scatter(
            x=[x + aside for x in xs],
            y=[entry["mean"] for entry in entries],
            error_y=_error_bars(entries),
            name=_text(name),
            mode="lines+markers" if numeric else "markers",
            text=settings,
            hovertemplate="%{text}: %{y}",
        )
    if not numeric:
        figure.update_xaxes(
            tickvals=list(range(len(ticks))), ticktext=list(map(_text, ticks)), range=[-0.5, len(ticks) - 0.5]
        )
    return figure.update_layout(
        yaxis_tickformat=".2%" if unit == "%" else None,
        legend_title_text=_text(", ".join(others)),
        showlegend=1 < len(series) <= _MOST_CURVES,
    )


def _text(users_words: str) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(users_words, quote=False)


def _figure(height: int, x: str, y: str | None) -> go.Figure:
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


def _error_bars(entries: Sequence[Entry]) -> dict[str, Any]:
    def reach(near: float | None, far: float | None) -> float | None:
        return None if near is None or far is None else abs(far - near)

    return {
        "array": [reach(entry["mean"], entry["high"]) for entry in entries],
        "arrayminus": [reach(entry["mean"], entry["low"]) for entry in entries],
        "thickness": 1,
        "width": 3,
    }


def _add_bars(figure: go.Figure, entries: Mapping[str, Entry], **style: Any) -> None:
    means, errors = [entry["mean"] for entry in entries.values()], _error_bars(list(entries.values()))
    figure.add_bar(y=list(entries), x=means, error_x={**errors, "color": "#22282f"}, orientation="h", **style)


def _add_curve(figure: go.Figure, x: Sequence[float], *mean_low_high: Sequence[float | None]) -> None:
    mean, low, high = mean_low_high
    banded = [point for point in zip(x, low, high, strict=True) if point[1] is not None]
    if banded:
        xs, lows, highs = zip(*banded, strict=True)
        edge = {"mode": "lines", "line_width": 0, "hoverinfo": "skip"}
        figure.add_scatter(x=xs, y=lows, **edge)
        figure.add_scatter(x=xs, y=highs, fill="tonexty", fillcolor=colors.BAND, **edge)
    figure.add_scatter(
        x=x, y=mean, name="", mode="lines" if len(x) > 20 else "lines+markers", line_color=colors.MAIN
    )
