"""The charts of the repair loop. A chart with nothing to show is None."""

import plotly.graph_objects as go

from fleetsim.models.roster import WEEK_H
from fleetsim.models.weekly import WeeklyHours
from fleetsim.report import colors, words
from fleetsim.report.plots import add_bars, add_curve, new_figure, plain
from fleetsim.results.record import RunRecord
from fleetsim.scenario.repair import WEEKDAYS


def backlog(record: RunRecord) -> go.Figure | None:
    daily = record.daily
    if not any(daily.get("repair_backlog", ())):
        return None
    figure = new_figure(300, x="day", y="hosts waiting")
    add_curve(figure, daily["day"], *(daily[f"repair_backlog{end}"] for end in ("", "_low", "_high")))
    return figure.update_layout(showlegend=False, yaxis_rangemode="tozero")


def blocked(record: RunRecord) -> go.Figure | None:
    daily, hosts = record.daily, record.whole.fleet.hosts
    shares, stuck = daily.get("host_states.repair.blocked", ()), daily.get("hosts_deadlocked", ())
    if not (any(shares) or any(stuck)):
        return None
    figure = new_figure(300, x="day", y="hosts")
    all_blocked = [share * hosts for share in shares]
    figure.add_scatter(x=daily["day"], y=all_blocked, name="blocked", line_color=colors.MAIN)
    line = {"color": colors.STATES["repair.blocked"], "dash": "dot"}
    figure.add_scatter(x=daily["day"], y=stuck, name="in or behind a deadlock", line=line)
    return figure.update_layout(showlegend=True, yaxis_rangemode="tozero")


def waits(record: RunRecord) -> go.Figure | None:
    causes = {f"part: {plain(part)}": entry for part, entry in record.details.get("part_waits", {}).items()}
    causes |= {words.WAITS[cause]: entry for cause, entry in record.details.get("waits", {}).items()}
    longest_first = sorted(causes.items(), key=lambda cause: -cause[1]["mean"])
    if not (causes := {cause: entry for cause, entry in longest_first if entry["mean"]}):
        return None
    figure = new_figure(300, x="host-hours", y=None)
    add_bars(figure, causes, marker_color=colors.MAIN)
    return figure.update_layout(yaxis_autorange="reversed")


def technicians(record: RunRecord) -> go.Figure | None:
    busy_h = [entry["mean"] for entry in record.details.get("technicians_busy_h", {}).values()]
    if not any(busy_h):
        return None
    clock = WeeklyHours()
    clock.set(0.0, 1)
    passed_h = clock.close(record.whole.run.days * 24)
    figure = new_figure(300, x="hour of the week", y="technicians")

    def add(name: str, hours: list[float], color: str) -> None:
        means = [each / passed if passed else None for each, passed in zip(hours, passed_h, strict=True)]
        labels = [f"{WEEKDAYS[hour // 24].title()} {hour % 24:02}:00" for hour in range(WEEK_H)]
        style = {"marker": {"color": color, "line_width": 0}, "hovertemplate": "%{hovertext}: %{y:.3g}"}
        figure.add_bar(x=list(range(WEEK_H)), y=means, offset=0, name=name, hovertext=labels, **style)

    if on_duty_h := record.details.get("technicians_on_duty_h"):
        add("on duty", [entry["mean"] for entry in on_duty_h.values()], colors.SECOND)
    add("busy", busy_h, colors.MAIN)
    days = {"tickvals": list(range(0, WEEK_H, 24)), "ticktext": [day.title() for day in WEEKDAYS]}
    return figure.update_layout(barmode="overlay", bargap=0, showlegend=True, xaxis=days)


def stock(record: RunRecord) -> go.Figure | None:
    figure = new_figure(300, x="day", y="parts on the shelf")
    for column, levels in record.daily.items():
        if column.startswith("stock."):  # Of a part or of a depot.
            figure.add_scatter(x=record.daily["day"], y=levels, name=plain(column.removeprefix("stock.")))
    return figure.update_layout(showlegend=True, yaxis_rangemode="tozero") if figure.data else None
