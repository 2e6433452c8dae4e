"""The plotly charts of a run's page. A chart with nothing to show is None."""

import math

import plotly.graph_objects as go

from fleetsim.report import colors, words
from fleetsim.report.plots import add_bars, add_curve, new_figure
from fleetsim.report.run import finish
from fleetsim.results.record import RunRecord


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
