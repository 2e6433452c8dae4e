"""A sweep as one screen of text."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Column
from rich.text import Text

from fleetsim.report import words
from fleetsim.report.sweep import sweep_cells, sweep_view
from fleetsim.report.terminal import new_table, plain_text, warning_lines
from fleetsim.results.contrasts import varied_keys
from fleetsim.results.sweep_rows import Row

_MOST_WARNINGS = 6


def sweep_screen(rows: Sequence[Row]) -> RenderableType:
    rows, _ = sweep_view.by_field(sweep_view.with_every_metric(rows))
    keys, columns = varied_keys(rows), sweep_cells.metric_columns(rows)
    table = new_table(
        Column("#", justify="right", no_wrap=True, min_width=len(str(len(rows)))),
        *(Column(plain_text(sweep_cells.folded(key)), overflow="fold") for key in keys),
        *(Column(header, justify="right", overflow="fold") for header in columns),
    )
    for number, row in enumerate(rows, start=1):
        settings = [plain_text(words.setting(row["overrides"][key])) for key in keys]
        table.add_row(str(number), *settings, *(cells[number - 1] for cells in columns.values()))
    warnings = sweep_view.warnings(rows)
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"{len(warnings) - _MOST_WARNINGS} more are in the report."]
    note = Text("Means over replicates, +- the 95% margin. The full table has every metric.", "dim")
    failures = [
        plain_text(f"Point {n} failed: {r['error']}", "red") for n, r in enumerate(rows, 1) if r["error"]
    ]
    return Group(table, note, *warning_lines(warnings), *failures)
