"""The charts of the queue and of its cascades. A chart with nothing to show is None."""

from collections.abc import Mapping

import plotly.graph_objects as go

from fleetsim.report import colors
from fleetsim.report.plots import error_bars, new_figure
from fleetsim.results.intervals import Entry
from fleetsim.results.record import RunRecord

_SIZE = "accelerators, up to"


def wait_by_size(record: RunRecord) -> go.Figure | None:
    return _columns(_across(record, "job_sizes", "wait_mean_h"), _SIZE, "mean wait, h")


def goodput_by_size(record: RunRecord) -> go.Figure | None:
    figure = _columns(_across(record, "job_sizes", "goodput"), _SIZE, "goodput")
    return figure and figure.update_layout(yaxis_tickformat=".0%")


def cascade_sizes(record: RunRecord) -> go.Figure | None:
    return _columns(record.details.get("cascade_sizes", {}), "jobs displaced, up to", "cascades")


def branching(record: RunRecord) -> go.Figure | None:
    figure = _columns(
        _across(record, "cascade_generations", "branching_ratio"), "generation", "branching ratio"
    )
    return figure and figure.add_hline(1, line={"dash": "dash", "width": 1})


def _across(record: RunRecord, table: str, name: str) -> dict[str, Entry]:
    return {row: figures[name] for row, figures in record.summary.get(table, {}).items()}


def _columns(entries: Mapping[str, Entry], x: str, y: str) -> go.Figure | None:
    if not any(entry["mean"] for entry in entries.values()):
        return None
    figure = new_figure(300, x, y)
    figure.add_bar(
        x=list(entries),
        y=[entry["mean"] for entry in entries.values()],
        error_y=error_bars(list(entries.values())),
        name="",
        marker_color=colors.MAIN,
    )
    return figure.update_layout(xaxis_type="category")
