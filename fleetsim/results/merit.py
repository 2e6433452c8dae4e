"""Which metric ranks the points of a sweep or a comparison."""

from collections.abc import Sequence
from typing import NamedTuple

from fleetsim.results.contrasts import sizes_differ, steps_differ
from fleetsim.results.differences import direction_of
from fleetsim.results.sweep_rows import Row


class Merit(NamedTuple):
    metric: str
    why: str = ""
    """If it is not goodput."""

    @property
    def sign(self) -> int:
        """-1 if less is better."""
        return direction_of(self.metric)


def merit_of(rows: Sequence[Row]) -> Merit:
    done = [row["metrics"] for row in rows if row["metrics"]]

    def all_have(metric: str) -> bool:
        return bool(done) and all(metrics[metric]["mean"] is not None for metrics in done)

    if not all_have("goodput"):
        why = "Not every point has jobs, so {} stands in for goodput."
        if all_have("slo_attainment"):
            return Merit("slo_attainment", why.format("SLO attainment"))
        return Merit("availability", why.format("host availability"))
    if sizes_differ(rows):
        why = "Job sizes differ, so fleet goodput stands in for goodput."
        blind = " Step times differ too, and it is blind to a longer healthy step."
        return Merit("fleet_goodput", why + blind if steps_differ(rows) else why)
    if not steps_differ(rows):
        return Merit("goodput")
    if all_have("finish_days"):  # Jobs that finish all keep the same steps.
        why = "Step times differ and the job always finishes, so its finish stands in for goodput."
        return Merit("finish_days", why)
    return Merit("useful_steps", "Step times differ, so useful steps stand in for goodput.")
