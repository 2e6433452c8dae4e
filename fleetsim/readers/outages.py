"""A fault log as typed records."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class FaultLog:
    """A column for each field, by host and then by time, with outages that overlap on one host joined."""

    host_names: tuple[str, ...] = ()
    cause_names: tuple[str, ...] = ("",)
    """The empty name is that of outages with no cause."""
    hosts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """Like `causes`, places among the names."""
    causes: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    start_h: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    end_h: NDArray[np.float64] = field(default_factory=lambda: np.zeros(0))
    """Infinite for an outage that is still open at the end of the log."""
    origin: datetime | None = None
    """Time 0, if the log has dates."""
    unit_assumed: bool = False
    """The times were bare numbers, and were read as hours."""
    notes: tuple[str, ...] = ()
    """What the reader left out, joined or assumed. Each is a sentence that lacks its subject, the file."""

    def __len__(self) -> int:
        return len(self.hosts)
