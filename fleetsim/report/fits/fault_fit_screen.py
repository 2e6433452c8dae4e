"""The fit of a fault log as one screen of text."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column
from rich.text import Text

from fleetsim.report.fits import fault_fit_words as said
from fleetsim.report.terminal import new_table, plain_text, warning_lines


def fault_fit_screen(summary: said.Summary) -> RenderableType:
    misses = [plain_text(miss, "yellow") for miss in summary["check"]["misses"]]
    return Group(
        Text(said.scope(summary), "bold"),
        *_lines(said.causes(summary)),
        *_lines(said.ingredients(summary)),
        *warning_lines(summary["warnings"]),
        *_lines(said.check(summary)),
        *_lines(said.back_test(summary)),
        *([Text(), *misses] if misses else []),
    )


def _lines(grid: said.Grid) -> Iterator[RenderableType]:
    table = new_table(
        *(
            Column(title, justify="right" if place in grid.numeric else "left", overflow="fold")
            for place, title in enumerate(grid.header)
        )
    )
    for row in grid.rows:
        table.add_row(*(plain_text(cell, "yellow" if cell == said.MISS else "") for cell in row))
    yield Text()
    if grid.rows:
        yield table
    if grid.note:
        yield Text(grid.note, "dim")
