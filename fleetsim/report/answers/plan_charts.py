"""What each choice that a plan tried costs, against the service that it gives."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from fleetsim.report import colors, words
from fleetsim.report.answers import difference_words, plan_view
from fleetsim.report.plots import error_bars, new_figure, plain

_NEAR = 9
_LOOKS = {
    "fails": (colors.LIMIT, "x-thin-open"),
    "undecided": (colors.OTHER, "circle-open"),
    "too close": (colors.HEAT, "diamond-open"),
    "not confirmed": (colors.HEAT, "circle-open"),
    "meets": (colors.MAIN, "circle"),
    "chosen": (colors.GOOD, "star"),
}


def figures(document: Mapping[str, Any]) -> dict[str, go.Figure]:
    """For each requirement, all that was tried, and what the decision turned on."""
    views = {"all": document["tried"], "near": plan_view.nearest(document, _NEAR)}
    return {
        f"{view}_{number}": _trade_off(document, rows, number)
        for number in range(len(document["requirements"]) or 1)
        for view, rows in views.items()
    }


def _trade_off(document: Mapping[str, Any], rows: Sequence[Any], number: int) -> go.Figure:
    """The first key stands in for a missing price, and the objective for a missing requirement."""
    extra, key = plan_view.extra_of(document), next(iter(rows[0]["overrides"]))
    requirement = document["requirements"][number] if document["requirements"] else None
    by_price = extra if requirement else None
    x_title = plan_view.extra_label(document, by_price) if by_price else key
    y_name = requirement["metric"] if requirement else extra or "availability"
    y_title = plan_view.level_label(requirement) if requirement else plan_view.extra_label(document, y_name)

    def x_of(row: Any) -> Any:
        if by_price:
            return row["extra"][by_price]["mean"]
        value = row["overrides"][key]
        return value if type(value) in (int, float) else plain(words.setting(value))

    def y_of(row: Any) -> Any:
        if requirement is None:
            return row["extra"].get(y_name) or row["metrics"][y_name]
        return plan_view.level_of(row, number)

    figure = new_figure(
        380, x=plain(x_title), y=plain(y_title.replace(", in ", "\nin ")).replace("\n", "<br>")
    )
    for verdict, (color, symbol) in _LOOKS.items():
        if own := [row for row in rows if row["verdict"] == verdict]:
            figure.add_scatter(
                x=list(map(x_of, own)),
                y=[y_of(row)["mean"] for row in own],
                error_y={**error_bars(list(map(y_of, own))), "color": colors.SECOND, "width": 0},
                name=verdict,
                mode="markers",
                marker={
                    "color": color,
                    "symbol": symbol,
                    "size": 14 if verdict == "chosen" else 8,
                    "line_width": 1.5 * ("open" in symbol),
                },
                hovertext=[
                    f"{plain(difference_words.settings(row['overrides']))}<br>{row['replicates']} replicates"
                    for row in own
                ],
                hoverinfo="text+y",
            )
    levels = [level for row in rows if (level := y_of(row)["mean"]) is not None]
    if requirement:
        figure.add_hline(requirement["limit"], line={"color": colors.LIMIT, "dash": "dash", "width": 1})
        levels.append(requirement["limit"])
    if levels and (room := 0.15 * (max(levels) - min(levels))):  # Whiskers from 4 replicates would fill it.
        figure.update_yaxes(range=[min(levels) - room, max(levels) + room])
    figure.update_xaxes(_format_of(by_price))
    return figure.update_yaxes(_format_of(y_name)).update_layout(showlegend=True)


def _format_of(name: str | None) -> dict[str, str]:
    unit = words.metric_of(name).unit if name else ""
    return {"%": {"tickformat": ".2~%"}, "$": {"tickformat": "$,.3~r"}, "": {}, "ratio": {}}.get(
        unit, {"ticksuffix": f" {unit} "}
    )
