"""A metric over two axes of a sweep, with a panel for each setting of the others."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from fleetsim.report import colors, words
from fleetsim.report.metric_words import RATIO
from fleetsim.report.plots import named_ticks, new_figure, plain, spread_out
from fleetsim.report.sweep.axes import Axis, entry_of, hover_text, mean_of, setting_of, settings_of
from fleetsim.report.sweep.sweep_cells import folded
from fleetsim.results.sweep_rows import Row

_MOST_PANELS, _MOST_CELLS = 12, 40_000
_MOST_WRITTEN_ROWS, _Y_TITLE_WIDTH = 12, 20
_LINE_PX, _TICKS_PX = 17, 50


class HeatMap(NamedTuple):
    figure: go.Figure
    wide: bool
    """Whether it needs the page's whole width."""
    note: str
    """What it leaves out, if anything."""


def heat_map(rows: Sequence[Row], axes: Sequence[Axis], metric: str) -> HeatMap | None:
    """The two axes with the most settings span each panel. A cell is one point, never an average: the last
    row with its settings, or a blank if there is none or it lacks the metric.

    None without two axes that vary, without any value, or for points too scattered to form a grid.
    """
    settings = {tuple(axis): own for axis in axes if len(own := settings_of(rows, axis)) > 1}
    if len(settings) < 2:
        return None
    *_, up, across = sorted(settings, key=lambda axis: len(settings[axis]))
    rest = [axis for axis in settings if axis not in (up, across)]
    others = [key for axis in rest for key in axis]
    panels: dict[str, dict[tuple[str, str], Row]] = {}
    for row in sorted(rows, key=lambda row: [settings[axis].index(setting_of(row, axis)) for axis in rest]):
        title = "<br>".join(plain(f"{key}={setting_of(row, [key])}") for key in others)
        panels.setdefault(title, {})[setting_of(row, across), setting_of(row, up)] = row
    titles, xs, ys = spread_out(list(panels), _MOST_PANELS), settings[across], settings[up]
    has_values = any(mean_of(row, metric) is not None for t in titles for row in panels[t].values())
    if not has_values or len(titles) * len(xs) * len(ys) > _MOST_CELLS:
        return None

    columns = 2 if len(titles) == 4 else min(3, len(titles))
    wide = columns > 1 or len(xs) > 6
    room = 12 // columns if wide else 6  # For so many figures side by side.
    written = len(xs) <= room and len(ys) <= _MOST_WRITTEN_ROWS
    figure = _frame(titles, columns, min(320, max(140, 36 * len(ys))), _LINE_PX * len(others))
    keys = [key for axis in settings for key in axis]
    x_title, y_title = "\n".join(across), "\n".join(folded(key, _Y_TITLE_WIDTH) for key in up)
    for number, title in enumerate(titles):
        x, y = _axis_names(number)
        grid = [[panels[title].get((column, line)) for column in xs] for line in ys]
        figure.add_heatmap(**_cells(grid, keys, metric, written=written), xaxis=x, yaxis=y)
        is_lowest, is_first = number + columns >= len(titles), number % columns == 0
        figure.update_xaxes(_axis(x_title if is_lowest else "", xs, 2 * room), selector={"anchor": y})
        figure.update_yaxes(
            _axis(y_title if is_first else "", ys, _MOST_WRITTEN_ROWS),
            showticklabels=is_first,
            selector={"anchor": x},
        )
    figure.update_layout(coloraxis=_color_scale(metric, 1 / math.ceil(len(titles) / columns)))
    note = f"{len(titles)} of the {len(panels):,} panels are drawn, taken evenly."
    return HeatMap(figure, wide, note if len(titles) < len(panels) else "")


def _frame(titles: Sequence[str], columns: int, panel_px: int, title_px: int) -> go.Figure:
    """Empty panels, each under its title."""
    lines, gap_px = math.ceil(len(titles) / columns), title_px + _TICKS_PX
    plot_px = lines * (panel_px + gap_px) - gap_px
    figure = new_figure(plot_px + gap_px + 40, x="", y="").update_layout(margin_t=title_px + 16)
    for number, title in enumerate(titles):
        (line, column), (x, y) = divmod(number, columns), _axis_names(number)
        left, top = column * 1.03 / columns, 1 - line * (panel_px + gap_px) / plot_px
        right, bottom = min(1, left + 1.03 / columns - 0.03), max(0, top - panel_px / plot_px)
        figure.update_layout(
            {
                f"xaxis{x[1:]}": {"domain": [left, right], "anchor": y},
                f"yaxis{y[1:]}": {"domain": [bottom, top], "anchor": x},
            }
        )
        if title:
            place = {"x": left, "y": top, "xanchor": "left", "yanchor": "bottom", "align": "left"}
            figure.add_annotation(text=title, xref="paper", yref="paper", showarrow=False, **place)
    return figure


def _axis_names(panel: int) -> tuple[str, str]:
    return (f"x{panel + 1}", f"y{panel + 1}") if panel else ("x", "y")


def _axis(title: str, settings: Sequence[str], most_ticks: int) -> dict[str, Any]:
    return {
        **named_ticks(settings, most_ticks),
        "title": {"text": plain(title).replace("\n", "<br>"), "standoff": 8, "font_size": 13},
        "ticks": "",
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }


def _color_scale(metric: str, height_share: float) -> dict[str, Any]:
    """One for all panels, beside the first line of them."""
    unit = words.METRICS[metric].unit
    bar = {
        "title_text": None if unit in ("%", RATIO) else unit,
        "tickformat": ".2~%" if unit == "%" else None,
        "thickness": 12,
        "outlinewidth": 0,
        "len": height_share,
        "y": 1,
        "yanchor": "top",
    }
    return {"colorscale": colors.SCALE, "colorbar": bar}


def _cells(
    grid: Sequence[Sequence[Row | None]], keys: Sequence[str], metric: str, *, written: bool
) -> dict[str, Any]:
    unit = words.METRICS[metric].unit
    means = [[mean_of(row, metric) if row else None for row in line] for line in grid]
    hovers = [
        [hover_text(row, keys, [metric]) if row and entry_of(row, metric) else "" for row in line]
        for line in grid
    ]
    cells = {"z": means, "hovertext": hovers, "hoverinfo": "text", "hoverongaps": False}
    if written:
        texts = [["" if mean is None else _figure(mean, unit) for mean in line] for line in means]
        cells |= {"text": texts, "texttemplate": "%{text}", "textfont_size": 12, "xgap": 2, "ygap": 2}
    return {**cells, "coloraxis": "coloraxis"}


def _figure(mean: float, unit: str) -> str:
    """The color scale gives the unit."""
    return plain(words.amount(mean, unit).removesuffix(f" {unit}"))
