"""The jobs of a log, whichever format it had."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


def _no_floats() -> NDArray[np.float64]:
    return np.zeros(0)


def _no_counts() -> NDArray[np.int64]:
    return np.zeros(0, dtype=np.int64)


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
    notes: tuple[str, ...] = ()
    """What the reader left out or assumed, as sentences for a result's warnings."""
