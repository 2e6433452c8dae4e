"""A fault log as typed records."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Outage(NamedTuple):
    host: str
    start_h: float
    end_h: float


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


def join_overlaps(outages: Iterable[Outage], unit_assumed: bool = False) -> FaultLog:
    """One that starts as another ends is a fault of its own, unless it is the same row again."""
    joined: list[Outage] = []
    for outage in sorted(set(outages)):
        if joined and joined[-1].host == outage.host and outage.start_h < joined[-1].end_h:
            joined[-1] = joined[-1]._replace(end_h=max(joined[-1].end_h, outage.end_h))
        else:
            joined.append(outage)
    if not joined:
        return FaultLog()
    hosts, start_h, end_h = zip(*joined, strict=True)
    names, places = np.unique(hosts, return_inverse=True)
    columns = places, np.zeros_like(places), np.array(start_h), np.array(end_h)
    return FaultLog(tuple(names.tolist()), ("",), *columns, unit_assumed=unit_assumed)
