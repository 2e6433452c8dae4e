"""The jobs of a log, whichever format it had."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray


def _no_floats() -> NDArray[np.float64]:
    return np.zeros(0)


def _no_counts() -> NDArray[np.int64]:
    return np.zeros(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class History:
    """What became of the jobs on the cluster that logged them. A replay uses none of it."""

    start_h: NDArray[np.float64]
    """Of each job's first attempt. Where the log has no starts, its submission."""
    first_end_h: NDArray[np.float64]
    """When that attempt ended."""
    unfinished: NDArray[np.bool_]
    """Still running, or waiting to run again: the job needs more than its run time."""
    hosts: NDArray[np.int64]
    """0 where the log does not tell."""
    failed_jobs: NDArray[np.int64]
    """The job's place in the log, for each attempt that ended in NODE_FAIL."""
    failed_at_h: NDArray[np.float64]
    """When it did. NaN where the log has no starts."""
    hides_attempts: bool
    """It is sacct output in which no job has two attempts, as without -D."""
    origin: datetime | None
    """Time 0, if the log has dates."""


@dataclass(frozen=True, eq=False)
class JobLog:
    """A column for each field, in order of submission. Times are hours, and time 0 is the log's start."""

    ids: list[str] = field(default_factory=list)
    lines: NDArray[np.int64] = field(default_factory=_no_counts)
    """Where each job first appears in the file."""
    submit_h: NDArray[np.float64] = field(default_factory=_no_floats)
    run_h: NDArray[np.float64] = field(default_factory=_no_floats)
    accelerators: NDArray[np.int64] = field(default_factory=_no_counts)
    priorities: NDArray[np.int64] = field(default_factory=_no_counts)
    """Added to that of the jobs' class."""
    history: History | None = None
    notes: tuple[str, ...] = ()
    """What the reader left out or assumed, as sentences for a result's warnings."""
