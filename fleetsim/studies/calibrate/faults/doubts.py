"""What a log's reader should know before trusting its fit, and where the fit misses."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fleetsim.studies.calibrate.faults.sample import Sample
from fleetsim.studies.calibrate.faults.stages import FaultModel

Rows = Sequence[Mapping[str, Any]]

_FEW_OUTAGES = 30
_USUALLY_DOWN = 4.0
"""With so many down on average, none is down at 1 moment in 50."""
_OPEN_SHARE = 1 / 3
_MANY_LEMONS = 0.3
_LARGE_EVENT = 0.1
_EDGE_PERCENTILE, _FAR = 10, 0.2


def doubts(sample: Sample, model: FaultModel) -> Iterator[str]:
    outages, groups = sample.outages, model.groups
    count = int(outages.begun.sum())
    if count < _FEW_OUTAGES:
        yield f"With {count} outages, the fit is rough, and can show little beyond a rate and a mean repair."
    down_h = np.minimum(outages.end_h, outages.span_h) - np.maximum(outages.start_h, 0)
    if outages.ended.all() and (usual := down_h.sum() / outages.span_h) > _USUALLY_DOWN:
        yield (
            f"No outage is open at the log's end, though {usual:,.0f} hosts were down on average. If the "
            "export left out the open ones, repairs are longer than fitted."
        )
    elif (open_h := down_h[~outages.ended].sum()) > _OPEN_SHARE * down_h.sum():
        yield (
            f"Outages that are still open hold {open_h / down_h.sum():.0%} of the time down, so the longest "
            "repairs are a guess. If those hosts were retired, take them out of the log and of --hosts."
        )
    if model.hazard.hazard().lemon_share > _MANY_LEMONS:
        yield (
            f"The fit takes {model.hazard.hazard().lemon_share:.0%} of hosts for lemons. The same would show "
            "if --hosts were too large, or the log covered only part of the fleet."
        )
    if groups is None and outages.fleet_hosts > 1:
        yield (
            "The log's clock is too coarse to tell which hosts failed together, so the scenario has no "
            "batches. Finer times would show them."
        )
    elif groups and groups.sizes.max() >= max(_FEW_OUTAGES / 3, _LARGE_EVENT * count):
        when = sample.period.spelled(sample.period.from_h + groups.start_h[groups.sizes.argmax()])
        yield (
            f"One event, at {when}, took {groups.sizes.max():,} hosts, and weighs heavily on the fit. If it "
            "was planned, or will not recur, take it out of the log."
        )


def misses(rows: Rows, back_test: Rows) -> Iterator[str]:
    if outside := [row for row in rows if not row["inside"]]:
        yield f"The model misses the log on {_listed(outside)}."
    if far := [row for row in rows if row["inside"] and _is_at_the_edge(row)]:
        yield (
            f"The log is within the range but near its edge on {_listed(far)}. For those, plan on the range "
            "and not on the median."
        )
    if outside := [row for row in back_test if not row["inside"]]:
        yield (
            f"Fitted to the first half, it misses the second on {_listed(outside)}. The fleet may have "
            "changed: to fit recent months alone, set --start."
        )


def _is_at_the_edge(row: Mapping[str, Any]) -> bool:
    is_rare = min(row["percentile"], 100 - row["percentile"]) < _EDGE_PERCENTILE
    return bool(is_rare and abs(row["median"] - row["log"]) > _FAR * row["log"])


def _listed(rows: Rows) -> str:
    def figure(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    return "; ".join(f"{r['label']} (log {figure(r['log'])}, model {figure(r['median'])})" for r in rows)
