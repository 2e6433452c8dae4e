"""What a log's reader should know before trusting its fit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fleetsim.models.outage_history import Outages
from fleetsim.studies.calibrate.faults.sample import Sample
from fleetsim.studies.calibrate.faults.stages import FaultModel

Rows = Sequence[Mapping[str, Any]]

_FEW_OUTAGES = 30
_USUALLY_DOWN = 4.0
"""With so many down on average, none is down at 1 moment in 50."""
_OPEN_SHARE = 1 / 3
_MANY_LEMONS = 0.3
_LARGE_EVENT = 0.1
_VAGUE = 3.0


def doubts(sample: Sample, model: FaultModel, causes: Rows) -> Iterator[str]:
    if (count := int(sample.outages.begun.sum())) < _FEW_OUTAGES:
        yield f"With {count} outages, the fit is rough, and can show little beyond a rate and a mean repair."
    elif vague := [row["name"] for row in causes if _is_vague(row) and row["outages"] > _LARGE_EVENT * count]:
        yield (
            f"For {', '.join(vague)}, the log fixes the rate or the repair time only to a factor of "
            f"{_VAGUE:g} or worse. The means of a run then lie far above its medians."
        )
    if (share := model.hazard.hazard().lemon_share) > _MANY_LEMONS:
        yield (
            f"The fit takes {share:.0%} of hosts for lemons. The same would show if --hosts were too large, "
            "or the log covered only part of the fleet."
        )
    yield from _about_open_outages(sample.outages, causes)
    yield from _about_the_clock(sample, model)
    yield from _about_a_large_event(sample)


def _is_vague(cause: Mapping[str, Any]) -> bool:
    estimates = cause["rate_per_1000_host_days"], cause["repair_mean_h"]
    return any(each["high"] > _VAGUE * each["value"] for each in estimates)


def _about_open_outages(outages: Outages, causes: Rows) -> Iterator[str]:
    down_h = np.minimum(outages.end_h, outages.span_h) - np.maximum(outages.start_h, 0)
    retired = "If those hosts were retired, take them out of the log and of --hosts."
    if endless := [row["name"] for row in causes if row["open"] == row["outages"]]:
        yield f"No outage of {', '.join(endless)} has ended, so that repair time is a guess. {retired}"
    elif outages.ended.all() and (usual := down_h.sum() / outages.span_h) > _USUALLY_DOWN:
        yield (
            f"No outage is open at the log's end, though {usual:,.0f} hosts were down on average. If the "
            "export left out the open ones, repairs are longer than fitted."
        )
    elif (open_h := down_h[~outages.ended].sum()) > _OPEN_SHARE * down_h.sum():
        yield (
            f"The outages that are open at the log's end ({(~outages.ended).sum():,}, with any that began "
            f"before it) hold {open_h / down_h.sum():.0%} of the time down, so the longest repairs are a "
            f"guess. {retired}"
        )


def _about_the_clock(sample: Sample, model: FaultModel) -> Iterator[str]:
    outages = sample.outages
    if model.groups is None and outages.fleet_hosts > 1:
        yield (
            "The log's clock is too coarse to tell which hosts failed together, so the scenario has no "
            "batches. Finer times would show them."
        )
    if sample.start_tick_h > sample.tick_h and sample.start_tick_h >= 1:
        yield (
            f"Starts come in steps of {sample.start_tick_h:g} h, and ends are finer. If the starts were "
            f"rounded down, the fitted repairs are about {sample.start_tick_h / 2:g} h too long."
        )
    if (outages.end_h == outages.start_h)[outages.ended].all():
        yield "Every outage ends at the time at which it starts, so the log says nothing of repair times."


def _about_a_large_event(sample: Sample) -> Iterator[str]:
    """It may be spread over hours, as a rolling reboot is."""
    outages = sample.outages
    start_h = np.sort(outages.start_h[outages.begun])
    window_h = min(12.0, outages.span_h / 200)
    counts = np.searchsorted(start_h, start_h + window_h, side="right") - np.arange(len(start_h))
    if counts.max() >= max(_FEW_OUTAGES / 3, _LARGE_EVENT * len(start_h)):
        when = sample.period.spelled(sample.period.from_h + start_h[counts.argmax()])
        yield (
            f"One event, near {when}, has {counts.max():,} of the outages, and weighs heavily on the fit. If "
            "it was planned, or will not recur, take it out of the log."
        )
