"""The plotly charts of the pages. A chart with nothing to show is None."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import plotly.graph_objects as go

from fleetsim.report import colors, finish, words
from fleetsim.report.plots import add_band, add_bars, add_curve, error_bars, new_figure, plain
from fleetsim.results.record import RunRecord
from fleetsim.results.sweep_folder import Row

_MOST_CURVES = 12
_MOST_TICKS = 8
_DASHES = ("solid", "dash", "dot", "dashdot")
_SYMBOLS = ("circle", "square-open", "diamond", "x")


def time_budget(record: RunRecord) -> go.Figure | None:
    """The losses alone, since `useful` would dwarf them."""
    figure = new_figure(380, x="share of time", y=None)
    headings: list[str] = []
    for budget, name, color in (
        ("goodput_budget", "of the time that jobs asked for", colors.MAIN),
        ("time_budget", "of the whole fleet's time", colors.SECOND),
    ):
        losses = {h: entry for h, entry in record.summary[budget].items() if h != "useful" and entry["mean"]}
        if losses:
            add_bars(figure, losses, name=name, marker_color=color)
        headings += losses
    order = [heading for heading in words.HEADINGS if heading in headings]
    figure.update_layout(xaxis_tickformat=".1%", yaxis={"categoryarray": order, "autorange": "reversed"})
    return figure if order else None


def daily(record: RunRecord, name: str) -> go.Figure | None:
    days, means = record.daily["day"], record.daily.get(name, [])
    if not any(means):
        return None
    label, unit, _ = words.METRICS[name]
    figure = new_figure(300, x="day", y={"MWh": "MWh a day", "ms": f"{label}, ms"}.get(unit, label))
    add_curve(figure, days, means, record.daily[f"{name}_low"], record.daily[f"{name}_high"])
    if unit == "%":  # Never so narrow that rounding looks like a swing.
        middle = next(mean for mean in means if mean)
        figure.update_yaxes(
            tickformat=".2~%", autorangeoptions_include=[middle - 0.001, min(1, middle + 0.001)]
        )
    return figure.update_layout(showlegend=False)


def hosts_by_state(record: RunRecord) -> go.Figure | None:
    figure = new_figure(360, x="day", y="hosts that are not healthy")
    for state, entry in record.summary["host_states"].items():
        if state != "serving.healthy" and entry["mean"]:
            figure.add_bar(
                x=record.daily["day"],
                y=[share * record.whole.fleet.hosts for share in record.daily[f"host_states.{state}"]],
                name=state,
                marker={"color": colors.STATES.get(state, colors.OTHER), "line_width": 0},
            )
    return figure.update_layout(barmode="stack", bargap=0, showlegend=True) if figure.data else None


def percentiles(record: RunRecord, table: str, of: str, what: str, unit: str) -> go.Figure | None:
    tail = {float(q): entry for q, entry in record.details.get(table, {}).items() if entry["mean"]}
    if not tail:
        return None
    figure = new_figure(300, x=f"percentile of {of}", y=f"{what}, {unit}")
    columns = ([entry[field] for entry in tail.values()] for field in ("mean", "low", "high"))
    add_curve(figure, [1 / (1 - level) for level in tail], *columns)
    figure.data[-1].update(
        text=[f"P{100 * level:g}" for level in tail], hovertemplate="%{text}: %{y:.4g} " + unit
    )
    ticks = {"tickvals": [2, 10, 100, 1000, 10000], "ticktext": ["P50", "P90", "P99", "P99.9", "P99.99"]}
    return figure.update_layout(xaxis={"type": "log", **ticks}, showlegend=False)


def finished_by(record: RunRecord) -> go.Figure | None:
    all_days = finish.sorted_days(record)
    days = list(filter(math.isfinite, all_days))
    if not days or len(all_days) < 2:
        return None
    figure = new_figure(260, x="days", y="replicates finished")
    steps = [(days[0], 0), *((day, done) for done, day in enumerate(days, start=1))]
    if len(days) < len(all_days):
        steps.append((record.whole.run.days, len(days)))
    figure.add_scatter(
        x=[day for day, _ in steps],
        y=[done / len(all_days) for _, done in steps],
        name="",
        mode="lines",
        line={"color": colors.MAIN, "shape": "hv"},
    )
    ticks = {"tickvals": [0, *finish.LEVELS.values(), 1], "tickformat": ".0%", "range": [0, 1.02]}
    return figure.update_layout(yaxis=ticks)


def sweep_metric(
    rows: Sequence[Row], axes: Sequence[Sequence[str]], metric: str, *, large: bool
) -> go.Figure:
    """Against the last axis, with a series for each setting of the others. An axis is the keys that vary
    together. Of the others, the last sets the line's style and the rest its color."""
    *others, along = axes or [[]]
    unit = words.METRICS[metric].unit
    settings = list(dict.fromkeys(_setting(row, along) for row in rows))
    numbers = {_setting(row, along): row["overrides"][along[0]] for row in rows if along}
    numeric = all(type(x) in (int, float) for x in numbers.values())
    numeric = numeric and len(set(numbers.values())) == len(settings)
    place = numbers if numeric else {setting: x for x, setting in enumerate(settings)}
    series: dict[tuple[str, ...], list[Row]] = {}
    for row in sorted(rows, key=lambda row: place[_setting(row, along)]):
        series.setdefault(tuple(_setting(row, axis) for axis in others), []).append(row)
    figure = new_figure(
        480 if large else 320 + 30 * len(others),
        x=plain(", ".join(along[:1] if numeric else along)),
        y=words.with_unit(words.METRICS[metric]),
    )
    notes = _availabilities(series) if large and metric != "availability" else {}
    for number, (name, (color, style)) in enumerate(_looks(list(series)).items()):
        done = [row for row in series[name] if row["metrics"]]
        texts, entries = [_setting(row, along) for row in done], [row["metrics"][metric] for row in done]
        # Plotly's own grouping would start the y axis at zero, where 99.8% and 99.9% look alike.
        aside = 0 if numeric else 0.5 * ((number + 0.5) / len(series) - 0.5)
        xs = [place[text] + aside for text in texts]
        if numeric:
            lows, highs = ([entry[end] for entry in entries] for end in ("low", "high"))
            shade = "rgba({}, {}, {}, 0.15)".format(*bytes.fromhex(color[1:]))
            add_band(figure, xs, lows, highs, shade, legendgroup=str(number))
        figure.add_scatter(
            x=xs,
            y=[entry["mean"] for entry in entries],
            error_y=error_bars(entries),
            name=plain(", ".join(name)) + notes.get(name, ""),
            legendgroup=str(number),
            mode="lines+markers" if numeric else "markers",
            line={"color": color, "dash": _DASHES[style]},
            marker={"symbol": _SYMBOLS[style], "size": 7},
            text=list(map(plain, texts)),
            hovertemplate="%{text}: %{y}",
        )
    if not numeric:
        ticks = {"tickvals": list(place.values()), "ticktext": list(map(plain, settings))}
        figure.update_xaxes(range=[-0.5, len(settings) - 0.5], **ticks)
    elif _suits_a_log_axis(xs := sorted(place.values())):
        ticks = {"tickvals": xs, "ticktext": [f"{x:,.10g}" for x in xs]}
        figure.update_xaxes(type="log", **(ticks if len(xs) <= _MOST_TICKS else {}))
    if large:
        figure.update_layout(legend={"orientation": "v", "yanchor": "top", "y": 1, "itemwidth": 40})
    return figure.update_layout(
        yaxis_tickformat=".2~%" if unit == "%" else None,
        legend_title={"text": "<br>".join(plain(key) for axis in others for key in axis), "side": "top"},
        showlegend=1 < len(series) <= _MOST_CURVES,
    )


def _setting(row: Row, axis: Sequence[str]) -> str:
    return ", ".join(words.setting(row["overrides"][key]) for key in axis)


def _suits_a_log_axis(ordered: Sequence[float]) -> bool:
    """Whether positive values span a factor of ten and lie more evenly on one."""
    if len(ordered) < 3 or ordered[0] <= 0 or ordered[-1] < 10 * ordered[0]:
        return False

    def narrowest_gap(xs: Sequence[float]) -> float:
        return min(b - a for a, b in pairwise(xs)) / (xs[-1] - xs[0])

    return narrowest_gap(list(map(math.log, ordered))) > narrowest_gap(ordered)


def _looks(names: Sequence[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, int]]:
    """A color and the number of a style for each series."""
    styles = list(dict.fromkeys(name[-1:] for name in names))
    hues = list(dict.fromkeys(name[:-1] for name in names))
    if 1 < len(hues) <= len(colors.SERIES) and len(styles) <= len(_DASHES):
        return {name: (colors.SERIES[hues.index(name[:-1])], styles.index(name[-1:])) for name in names}
    return {
        name: (colors.SERIES[n % len(colors.SERIES)], n // len(colors.SERIES) % len(_DASHES))
        for n, name in enumerate(names)
    }


def _availabilities(series: Mapping[tuple[str, ...], Sequence[Row]]) -> dict[tuple[str, ...], str]:
    """For the legend, if each series has one host availability and they differ: no key sets it directly."""
    levels = {
        name: {f"{row['metrics']['availability']['mean']:.1%}" for row in rows if row["metrics"]}
        for name, rows in series.items()
    }
    if any(len(level) != 1 for level in levels.values()) or len(set().union(*levels.values())) < 2:
        return {}
    return {name: f" (hosts up {level})" for name, (level,) in levels.items()}
