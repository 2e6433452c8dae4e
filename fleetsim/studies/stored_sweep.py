"""A sweep into its folder, from the first point or from where an earlier command stopped."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from fleetsim.errors import SimulationError
from fleetsim.results.sweep_folder import SweepFolder, with_version_caveat
from fleetsim.results.sweep_rows import Row
from fleetsim.studies import sweeps
from fleetsim.studies.healthy import healthy_of
from fleetsim.studies.inputs import Prepared


def complete(
    folder: SweepFolder,
    points: Sequence[sweeps.Point],
    run: Callable[[Sequence[Prepared]], None],
    page_of: Callable[[Sequence[Row]], str],
) -> list[Row]:
    """`run` gets the points that the folder lacks, which may be none, and puts them there."""
    with folder.held():
        if runs := sweeps.pending(points, folder):
            folder.announce([_planned(point) for point in points])
        run(runs)
        rows = with_version_caveat(sweeps.rows_in(folder, points))
        folder.close(rows, page_of(rows))
    return rows


def _planned(point: sweeps.Point) -> dict[str, Any]:
    healthy = None
    with suppress(SimulationError):  # The point then fails when it runs, and says why.
        healthy = healthy_of(point.prepared)
    return {"fingerprint": point.prepared.fingerprint, "overrides": point.overrides, "healthy": healthy}
