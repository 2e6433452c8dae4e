"""The rate of submissions, and its cycles."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fleetsim.models.arrays import Floats
from fleetsim.models.arrival_cycles import LEAST_DAYS_FOR_WEEKDAYS, daily_cycle, weekly_cycle
from fleetsim.models.steps import Steps
from fleetsim.readers.job_records import History
from fleetsim.scenario.factors import WeeklyCycle
from fleetsim.sim.hosts.arrivals import Swing
from fleetsim.studies.calibrate.jobs.sample import Sample

_LONG_WEEKEND_DAYS = 4
_NOTABLE_GAP_SHARE = 0.1
_MISSING_JOBS = 20


def fit_arrivals(sample: Sample) -> dict[str, Any]:
    """`jobs_per_day` is the mean over a whole week, whichever days the log covers."""
    counts = sample.by_day_and_hour(sample.submit_h)
    fitted = {
        "by_hour": daily_cycle(counts) if sample.tick_h <= 1 else None,
        "by_weekday": weekly_cycle(counts.sum(axis=1), sample.whole_days.start % 7),
    }
    cycles = {key: None if factors is None else factors.round(3).tolist() for key, factors in fitted.items()}
    days = weights_by_hour(sample, WeeklyCycle.model_validate(cycles)).sum() / 24
    return {"jobs_per_day": float(len(sample.submit_h) / days), **cycles}


def weights_by_hour(sample: Sample, cycle: WeeklyCycle) -> Floats:
    """For each hour of the period, the hours at the plain rate that it is worth."""
    edges_h = sample.hour_edges_h
    return np.diff(edges_h) * Swing(Steps(), cycle.calendar).at_each(edges_h[:-1])


def doubts_about_arrivals(arrivals: dict[str, Any], sample: Sample, history: History) -> Iterator[str]:
    if len(sample.whole_days) < LEAST_DAYS_FOR_WEEKDAYS:
        yield (
            f"The log covers {sample.days:.1f} days. That is too few to show a weekly cycle, and its rate "
            "may not be that of a whole week."
        )
    gap_days = float(np.diff(sample.submit_h).max()) / 24
    share = gap_days / sample.days
    if gap_days > _LONG_WEEKEND_DAYS and share > max(
        _NOTABLE_GAP_SHARE, _MISSING_JOBS / len(sample.submit_h)
    ):
        yield (
            f"No job was submitted for {gap_days:,.1f} days on end, {share:.0%} of the period. If that is a "
            "hole in the log or a stray date, the rate is too low by that share."
        )
    if not arrivals["by_hour"] and not arrivals["by_weekday"]:
        return
    if history.origin is None:
        yield "The log has no dates, so its time 0 counts as a Monday at midnight in the cycles."
    elif history.origin.tzinfo:
        yield f"The cycles keep the time of {history.origin.tzname()}. Give any shifts in that time too."
