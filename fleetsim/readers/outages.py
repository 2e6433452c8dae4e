"""A fault log as typed records."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Outage(NamedTuple):
    host: str
    start_h: float
    end_h: float
    """Infinite for an outage that is still open at the end of the log."""


@dataclass(frozen=True)
class FaultLog:
    """Outages by host and then by time, with those that overlap on one host joined."""

    outages: tuple[Outage, ...] = ()
    unit_assumed: bool = False
    """The times were bare numbers, and were read as hours."""

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(outage.host for outage in self.outages))


def join_overlaps(outages: Iterable[Outage]) -> tuple[Outage, ...]:
    """One that starts as another ends is a fault of its own, unless it is the same row again."""
    joined: list[Outage] = []
    for outage in sorted(set(outages)):
        if joined and joined[-1].host == outage.host and outage.start_h < joined[-1].end_h:
            joined[-1] = joined[-1]._replace(end_h=max(joined[-1].end_h, outage.end_h))
        else:
            joined.append(outage)
    return tuple(joined)
