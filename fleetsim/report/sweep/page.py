"""A sweep as one HTML page."""

from collections.abc import Sequence

from fleetsim.report.pages import render
from fleetsim.report.sweep import sweep_view
from fleetsim.report.sweep.parts import sweep_parts
from fleetsim.results.contrasts import varied_keys
from fleetsim.results.sweep_rows import Row


def sweep_page(rows: Sequence[Row], warnings: Sequence[str] = ()) -> str:
    """`warnings` are of the sweep as a whole, and come before those of its points."""
    sweep, keys = sweep_parts(sweep_view.with_every_metric(rows)), ", ".join(varied_keys(rows))
    return render(
        "sweep.html",
        sweep.figures,
        title=f"A sweep over {keys}" if keys else "A sweep",
        warnings=[*warnings, *sweep_view.warnings(sweep.rows)],
        sweep=sweep,
    )
