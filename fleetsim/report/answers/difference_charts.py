"""Charts of paired differences."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from fleetsim.report import colors, words
from fleetsim.report.answers import difference_words
from fleetsim.report.plots import add_bars, error_bars, new_figure, plain
from fleetsim.results.differences import BETTER, CANNOT_TELL, WORSE

_COLORS = {BETTER: colors.GOOD, WORSE: colors.LIMIT, CANNOT_TELL: colors.SECOND}
_LABEL_WIDTH = 34


def differences(labels: Sequence[str], entries: Sequence[Any], name: str) -> go.Figure:
    """A bar for each, colored by its verdict."""
    metric = words.metric_of(name)
    ticks = [list(map(plain, textwrap.wrap(label, _LABEL_WIDTH, max_lines=3))) for label in labels]
    row_px = 12 + 15 * max(map(len, ticks))
    figure = new_figure(110 + row_px * len(labels), x=plain(difference_words.axis_title(metric)), y=None)
    figure.add_bar(
        x=[entry["mean"] for entry in entries],
        y=list(range(len(labels))),
        error_x={**error_bars(entries), "color": "#22282f"},
        orientation="h",
        marker_color=[_COLORS.get(entry["verdict"], colors.MAIN) for entry in entries],
        hovertext=[
            f"{difference_words.change(entry['mean'], metric.unit)}: {difference_words.verdict(entry)}"
            for entry in entries
        ],
        hoverinfo="text",
    )
    figure.update_xaxes(zeroline=True, tickformat="+.3~%" if metric.unit == "%" else None)
    texts = ["<br>".join(lines) for lines in ticks]
    return figure.update_yaxes(
        tickvals=list(range(len(labels))), ticktext=texts, range=[len(labels) - 0.5, -0.5]
    )


def losses(entries: Mapping[str, Any]) -> go.Figure | None:
    if not entries:
        return None
    figure = new_figure(110 + 27 * len(entries), x="share of the time that jobs asked for", y=None)
    add_bars(figure, entries, name="", marker_color=colors.MAIN)
    return figure.update_layout(xaxis_tickformat=".2~%", yaxis_autorange="reversed")
