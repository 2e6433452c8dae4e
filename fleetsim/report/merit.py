"""Which metric says how well each point of a sweep did."""

from collections.abc import Sequence
from typing import NamedTuple

from fleetsim.report.sweep_axes import entry_of
from fleetsim.results.contrasts import differing, sizes_differ, steps_differ
from fleetsim.results.sweep_folder import Row


class Merit(NamedTuple):
    metric: str
    why: str = ""
    """If it is not goodput."""
    sign: int = 1
    """-1 if less is better."""


def merit_of(rows: Sequence[Row]) -> Merit:
    def is_known(metric: str) -> bool:
        return any(entry_of(row, metric) for row in rows)

    if not is_known("goodput"):
        if is_known("slo_attainment"):
            return Merit("slo_attainment", "There are no jobs, so SLO attainment stands in for goodput.")
        return Merit("availability", "There are no jobs, so host availability stands in for goodput.")
    if sizes_differ(rows):
        why = "Job sizes or wiring differ, so fleet goodput stands in for goodput."
        blind = " Step times differ too, and it is blind to a longer healthy step."
        return Merit("fleet_goodput", why + blind if steps_differ(rows) else why)
    if not steps_differ(rows):
        return Merit("goodput")
    if differing(rows, ["finish_days"]) and not differing(rows, ["useful_steps"]):
        why = "Step times differ and the job always finishes, so its finish stands in for goodput."
        return Merit("finish_days", why, sign=-1)
    return Merit("useful_steps", "Step times differ, so useful steps stand in for goodput.")
