"""The rows of a fault log, in any format, joined into outages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from fleetsim.readers.labels import Labels
from fleetsim.readers.numbers import Floats
from fleetsim.readers.outages import FaultLog

LATEST_H = 1000 * 365.25 * 24

Numbers = Sequence[int] | NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class FaultRows:
    hosts: Labels
    causes: Labels
    start_h: Floats
    end_h: Floats
    numbers: NDArray[np.int64]
    """Where each row is in the file, counted in `counted_in`."""
    notes: Sequence[str] = ()
    origin: datetime | None = None
    unit_assumed: bool = False
    counted_in: str = "line"


def note(numbers: Numbers, noun: str, what: str, fate: str, counted_in: str = "line") -> list[str]:
    """A note for `FaultLog.notes` on the rows at `numbers`, if there are any."""
    if not len(numbers):
        return []
    first = f"{counted_in} {np.min(numbers)}"
    if len(numbers) == 1:
        return [f"has 1 {noun} {what} ({first}): {fate}."]
    return [f"has {len(numbers):,} {noun}s {what} (first: {first}): {fate}."]


def join_rows(rows: FaultRows, adjoining_h: float | None = None) -> FaultLog:
    """Rows of one host that overlap are one outage, with the cause of the first.

    One that starts as another ends is a fault of its own, unless `adjoining_h` gives a gap to bridge.
    """
    if not len(rows.start_h):
        return FaultLog(notes=tuple(rows.notes))
    hosts = rows.hosts.renamed(_host_name).take(np.arange(len(rows.start_h)))
    causes = rows.causes.renamed(_cause_name).merged(str.casefold)
    order = np.lexsort((rows.end_h, rows.start_h, hosts.places))
    stale = _closed_elsewhere(rows, hosts, causes, order)
    notes = [
        *rows.notes,
        *_case_note(rows.hosts, hosts),
        *note(
            rows.numbers[order[stale]], "open outage", "that another row ends", "ended there", rows.counted_in
        ),
    ]
    order = order[~stale]
    host, start_h, end_h = hosts.places[order], rows.start_h[order], rows.end_h[order]
    down_until_h = _running_most(end_h, host)

    # These compare each row but the first with those before it.
    same_host = host[1:] == host[:-1]
    repeats = same_host & (start_h[1:] == start_h[:-1]) & (end_h[1:] == end_h[:-1])
    overlaps = same_host & ~repeats & (start_h[1:] < down_until_h[:-1])
    in_open = overlaps & np.isinf(down_until_h[:-1])
    adjoins = np.zeros_like(same_host)
    if adjoining_h is not None:
        adjoins = same_host & ~repeats & ~overlaps & (start_h[1:] <= down_until_h[:-1] + adjoining_h)

    for joined, what, fate in (
        (repeats, "with the host and times of another", "counted once"),
        (overlaps & ~in_open, "overlapping an earlier one of the same host", "joined to it"),
        (adjoins, "starting as an earlier one of the same host ends", "joined to it"),
        (
            in_open,
            "after one of the same host that never ends",
            "joined to it. If the host came back, give that one its end",
        ),
    ):
        notes += note(rows.numbers[order[1:][joined]], "outage", what, fate, rows.counted_in)
    firsts = np.flatnonzero(np.append(True, ~(repeats | overlaps | adjoins)))
    causes = causes.take(order[firsts])
    return FaultLog(
        host_names=hosts.names,
        cause_names=causes.names,
        hosts=host[firsts],
        causes=causes.places,
        start_h=start_h[firsts],
        end_h=np.maximum.reduceat(end_h, firsts),
        origin=rows.origin,
        unit_assumed=rows.unit_assumed,
        notes=tuple(notes),
    )


def _closed_elsewhere(
    rows: FaultRows, hosts: Labels, causes: Labels, order: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """In `order`, the open rows that also stand with an end, as when a later export follows an earlier."""
    host, start_h = hosts.places[order], rows.start_h[order]
    starts = np.cumsum(np.append(True, (host[1:] != host[:-1]) | (start_h[1:] != start_h[:-1])))
    faults, is_open = starts * len(causes.names) + causes.places[order], np.isinf(rows.end_h[order])
    return is_open & np.isin(faults, faults[~is_open])


def _case_note(written: Labels, hosts: Labels) -> list[str]:
    if len(written.names) == len(hosts.names):
        return []
    twice = next(name for name, count in Counter(map(_host_name, written.names)).items() if count > 1)
    return [f"writes hosts such as '{twice}' in more than one letter case: each was read as one host."]


def _host_name(name: str) -> str:
    """Host names ignore case. Others may be of a foreign code page, where lowering would merge them."""
    return name.lower() if name.isascii() else name


def _cause_name(name: str) -> str:
    return " ".join(name.split())


def _running_most(values: Floats, groups: NDArray[np.int64]) -> Floats:
    """The largest value so far in each of the sorted `groups`. It works on ranks, which add exactly."""
    distinct, ranks = np.unique(values, return_inverse=True)
    floors = groups * len(distinct)
    most: Floats = distinct[np.maximum.accumulate(floors + ranks) - floors]
    return most
