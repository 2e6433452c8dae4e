"""A fault log in any known format to outages, in hours from the start of the log."""

import math
import re
from datetime import UTC, datetime

from fleetsim import text
from fleetsim.readers.dates import read_dates
from fleetsim.readers.fault_trace import read_fault_trace
from fleetsim.readers.numbers import is_number, read_numbers
from fleetsim.readers.outages import FaultLog, Outage, join_overlaps
from fleetsim.readers.table import Table, read_table
from fleetsim.scenario.faults import DateOrder, TimeUnit

_TIMES = ("start", "end")
_UNITS_AN_HOUR = {"seconds": 3600, "minutes": 60, "hours": 1, "days": 1 / 24}
_UNIX_SECONDS = (5e8, 5e9)  # The years 1985 to 2128.

_Columns = list[list[float | None]]


def read_fault_log(
    data: bytes, source: str, time_unit: TimeUnit | None = None, date_order: DateOrder | None = None
) -> FaultLog:
    """The content tells the format, so the file's name does not matter."""
    content = text.decode(data, source)
    if re.match(r"\s*(\{|\[\s*([\[\]{]|$))", content):
        return FaultLog(join_overlaps(read_fault_trace(content, source)))
    table = read_table(content, source, ("host", *_TIMES))
    if not table.lines:
        return FaultLog()
    unit_assumed = False
    if 2 * sum(map(is_number, table.columns["start"])) < len(table.lines):
        hours = _from_first_midnight(read_dates(table, _TIMES, date_order, "replay.date_order"))
    else:
        numbers = read_numbers(table, _TIMES)
        if time_unit in (None, "seconds") and (moments := _as_unix_time(numbers)):
            hours = _from_first_midnight(moments)
        else:
            an_hour, unit_assumed = _UNITS_AN_HOUR[time_unit or "hours"], time_unit is None
            hours = [[None if n is None else n / an_hour for n in column] for column in numbers]
    return FaultLog(join_overlaps(_outages(table, *hours)), unit_assumed)


def _as_unix_time(numbers: _Columns) -> list[list[datetime | None]] | None:
    values = [n for column in numbers for n in column if n is not None]
    for a_second in (1, 1000):
        if _UNIX_SECONDS[0] <= min(values) / a_second and max(values) / a_second <= _UNIX_SECONDS[1]:
            return [
                [None if n is None else datetime.fromtimestamp(n / a_second, UTC) for n in c] for c in numbers
            ]
    return None


def _from_first_midnight(moments: list[list[datetime | None]]) -> _Columns:
    first = min(filter(None, moments[0]), default=datetime.min.replace(tzinfo=UTC))
    origin = first.replace(hour=0, minute=0, second=0, microsecond=0)
    return [
        [None if m is None else (m - origin).total_seconds() / 3600 for m in column] for column in moments
    ]


def _outages(table: Table, starts_h: list[float | None], ends_h: list[float | None]) -> list[Outage]:
    hosts = table.columns["host"]
    if hosts[-1].casefold().rstrip(":") in ("total", "totals", "sum", "grand total"):
        raise table.error(len(hosts) - 1, "host", "looks like a row of totals. Remove it.")
    outages = []
    for row, (host, start_h, end_h) in enumerate(zip(hosts, starts_h, ends_h, strict=True)):
        if not host:
            raise table.error(row, "host", "names no host.")
        if start_h is None or start_h < 0:
            raise table.error(row, "start", "is not a time from 0 up.")
        if end_h is not None and end_h < start_h:
            raise table.error(row, "end", "is before the start.")
        outages.append(Outage(host, start_h, math.inf if end_h is None else end_h))
    return outages
