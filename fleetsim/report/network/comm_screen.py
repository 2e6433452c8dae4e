"""The answer of `comm` on one screen."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from fleetsim.report.terminal import new_table, plain_text, warning_lines


def comm_screen(answer: Mapping[str, Any]) -> RenderableType:
    figures = Table.grid(Column(style="dim"), Column(), padding=(0, 2))
    figures.add_row("Communication takes", f"{_span(answer['comm_slowdown'], 1, '')} times as long")
    figures.add_row("The job takes", f"{_span(answer['job_slowdown'], 1, '')} times as long")
    figures.add_row("Communication was", f"{_span(answer['comm_fraction'], 100, '%')} of the run")
    if not answer["gradients"]:
        return figures
    numbers = (Column(heading, justify="right", no_wrap=True) for heading in ("share", "healthy step"))
    table = new_table(*numbers, Column("override", overflow="fold"))
    for row in answer["gradients"]:
        share, step = f"{100 * row['comm_fraction']:.4g}%", f"{row['step_mean_s']:.4g} s"
        table.add_row(share, step, plain_text(row["override"]))
    return Group(figures, Text(), table, *warning_lines(answer["warnings"]))


def _span(ends: Mapping[str, float], scale: float, unit: str) -> str:
    return " to ".join(dict.fromkeys(f"{scale * ends[end]:.4g}{unit}" for end in ("low", "high")))
