"""The jobs of a log that a fit can use, and the period over which all submissions were logged."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fleetsim.errors import InputError
from fleetsim.models.arrays import Floats
from fleetsim.models.duration_bins import tick_of
from fleetsim.readers.job_records import History, JobLog

Counts = NDArray[np.int64]

_LEAST_JOBS = 10
_LEAST_SPAN_H = 1.0
_BY_CHANCE = 1e-3


@dataclass(frozen=True, eq=False)
class Sample:
    """In order of submission. Time 0 is a Monday at midnight, as in a run."""

    submit_h: Floats
    run_h: Floats
    sizes: Counts
    unfinished: NDArray[np.bool_]
    failed_jobs: Counts
    failed_at_h: Floats
    from_h: float
    to_h: float
    tick_h: float
    """Of the log's clock."""
    notes: tuple[str, ...]

    @property
    def days(self) -> float:
        return (self.to_h - self.from_h) / 24

    @property
    def whole_days(self) -> range:
        return range(math.ceil(self.from_h / 24), math.floor(self.to_h / 24))

    @cached_property
    def hour_edges_h(self) -> Floats:
        """Those of the clock's hours, cut to the period."""
        edges_h = np.arange(math.floor(self.from_h), math.ceil(self.to_h) + 1, dtype=np.float64)
        return edges_h.clip(self.from_h, self.to_h)

    def by_day_and_hour(self, times_h: Floats) -> Floats:
        """A row of 24 counts for each whole day."""
        days = self.whole_days
        counts = np.bincount(times_h.astype(np.int64), minlength=24 * days.stop)
        return counts[24 * days.start : 24 * days.stop].reshape(-1, 24).astype(np.float64)


def sample_of(log: JobLog, history: History, source: str) -> Sample:
    if len(log.ids) < _LEAST_JOBS:
        problem = f"{source}: a fit needs {_LEAST_JOBS} jobs or more, and this log has {len(log.ids)}."
        raise InputError(" ".join([problem, *log.notes]))
    first = _carried_over(log, history)
    submit_h = log.submit_h[first:] + (24 * history.origin.weekday() if history.origin else 0)
    if (span_h := float(submit_h[-1] - submit_h[0])) < _LEAST_SPAN_H:
        raise InputError(
            f"{source}: its jobs were all submitted within an hour, so it shows no rate of arrivals. "
            "Use a longer period, or check --time-unit."
        )
    if not log.run_h[first:].any():
        raise InputError(f"{source}: all its run times are 0.")
    notes = []
    if first:
        notes.append(
            f"The log seems to hold only the long ones among its earliest jobs, as when sacct lists those "
            f"that were under way at its start. The first {first:,}, submitted before any job had ended, "
            "are left out."
        )
    if len(np.unique(log.priorities)) > 1:
        notes.append("The log's priorities are not fitted: all classes have the same.")
    tick_h, own = tick_of(submit_h), history.failed_jobs >= first
    return Sample(
        submit_h=submit_h,
        run_h=log.run_h[first:],
        sizes=log.accelerators[first:],
        unfinished=history.unfinished[first:],
        failed_jobs=history.failed_jobs[own] - first,
        failed_at_h=history.failed_at_h[own],
        from_h=float(submit_h[0]),
        # The last job stands for the gap after it, or for the rest of its tick.
        to_h=float(submit_h[-1]) + max(tick_h, span_h / (len(submit_h) - 1)),
        tick_h=tick_h,
        notes=tuple(notes),
    )


def _carried_over(log: JobLog, history: History) -> int:
    """How many of the first jobs may be in the log only because they lasted into its period.

    That period began before any job ended. Submissions until then are suspect if they are far too sparse.
    """
    from scipy.special import pdtr

    submit_h, ended_h = log.submit_h, float(history.first_end_h.min())
    early = int(np.searchsorted(submit_h, ended_h))
    later, later_h = len(submit_h) - early, submit_h[-1] - ended_h
    if later < _LEAST_JOBS or min(later_h, ended_h - submit_h[0]) < _LEAST_SPAN_H:
        return 0
    return early if pdtr(early, later / later_h * (ended_h - submit_h[0])) < _BY_CHANCE else 0
