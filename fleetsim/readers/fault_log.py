"""A fault log in any known format to outages, in hours from the start of the log."""

import math
import re
from datetime import UTC, datetime, timedelta

from fleetsim import text
from fleetsim.readers.dates import read_dates
from fleetsim.readers.fault_trace import read_fault_trace
from fleetsim.readers.numbers import is_number, read_numbers
from fleetsim.readers.outages import FaultLog, Outage, join_overlaps
from fleetsim.readers.table import Table, read_table
from fleetsim.scenario.faults import DateOrder, TimeUnit

_TIMES = ("start", "end")
_UNITS_AN_HOUR = {"seconds": 3600, "minutes": 60, "hours": 1, "days": 1 / 24}
_PACKED_DATE = re.compile(r"20\d\d(0[1-9]|1[0-2])[0-3]\d(\d\d){0,3}")
_HOST_LIST = re.compile(r".*\[\d+[-,][\d,-]+\].*|[\w.-]+(,[\w.-]+)+")
_YEARS = (datetime(1985, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC))
_UNIX = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCHS: tuple[tuple[tuple[TimeUnit | None, ...], datetime, timedelta], ...] = (
    ((None, "seconds"), _UNIX, timedelta(seconds=1)),
    ((None,), _UNIX, timedelta(milliseconds=1)),
    (("days",), datetime(1899, 12, 30, tzinfo=UTC), timedelta(days=1)),  # A spreadsheet's serial dates
)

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
    for row, cell in enumerate(table.columns["end"]):
        if cell.casefold() in ("null", "none", "nat", "nan", "n/a", "na", "unknown", "-"):
            raise table.error(row, "end", "is no time. For an outage that never ended, leave it empty.")
    unit_assumed = False
    if 2 * sum(map(is_number, table.columns["start"])) < len(table.lines):
        hours = _from_first_midnight(read_dates(table, _TIMES, date_order, "replay.date_order"))
    else:
        numbers = read_numbers(table, _TIMES)
        if time_unit is None and all(map(_PACKED_DATE.fullmatch, table.columns["start"])):
            raise table.error(
                0,
                "start",
                "could be a date or a count. Write dates as 2024-03-30 14:05, or set replay.time_unit.",
            )
        if moments := _as_dates(numbers, time_unit):
            hours = _from_first_midnight(moments)
        else:
            an_hour, unit_assumed = _UNITS_AN_HOUR[time_unit or "hours"], time_unit is None
            hours = [[None if n is None else n / an_hour for n in column] for column in numbers]
    return FaultLog(join_overlaps(_outages(table, *hours)), unit_assumed)


def _as_dates(numbers: _Columns, unit: TimeUnit | None) -> list[list[datetime | None]] | None:
    """Numbers so large that they must count from an epoch, and not from the start of the log."""
    values = [n for column in numbers for n in column if n is not None]
    for units, epoch, tick in _EPOCHS:
        low, high = ((year - epoch) / tick for year in _YEARS)
        if unit in units and low <= min(values) and max(values) <= high:
            return [[None if n is None else epoch + n * tick for n in column] for column in numbers]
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
        if _HOST_LIST.fullmatch(host):
            raise table.error(row, "host", "names several hosts. Give each a row of its own.")
        if start_h is None or start_h < 0:
            raise table.error(row, "start", "is not a time from 0 up.")
        if end_h is not None and end_h < start_h:
            raise table.error(row, "end", "is before the start.")
        name = host.lower() if host.isascii() else host  # Host names ignore case.
        outages.append(Outage(name, start_h, math.inf if end_h is None else end_h))
    return outages
