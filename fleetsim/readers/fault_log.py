"""A fault log in any known format to outages, in hours from the start of the log."""

import math
import re

from fleetsim import text
from fleetsim.readers.fault_trace import read_fault_trace
from fleetsim.readers.outages import FaultLog, Outage, join_overlaps
from fleetsim.readers.table import Table, read_table, refuse_totals
from fleetsim.readers.times import read_times
from fleetsim.scenario.faults import DateOrder, TimeUnit

_TIMES = ("start", "end")
_HOST_LIST = re.compile(r".*\[\d+[-,][\d,-]+\].*|[\w.-]+(,[\w.-]+)+")


def read_fault_log(
    data: bytes, source: str, time_unit: TimeUnit | None = None, date_order: DateOrder | None = None
) -> FaultLog:
    """The content tells the format, so the file's name does not matter."""
    content = text.decode(data, source)
    if re.match(r"\s*(\{|\[\s*([\[\]{]|$))", content):
        return join_overlaps(read_fault_trace(content, source))
    table = read_table(content, source, ("host", *_TIMES))
    if not table.lines:
        return FaultLog()
    for row, cell in enumerate(table.columns["end"]):
        if cell.casefold() in ("null", "none", "nat", "nan", "n/a", "na", "unknown", "-"):
            raise table.error(row, "end", "is no time. For an outage that never ended, leave it empty.")
    times = read_times(table, _TIMES, "replay", time_unit, date_order, usual_unit="hours")
    starts_h, ends_h = (column.tolist() for column in times.columns_h)
    return join_overlaps(_outages(table, starts_h, ends_h), times.unit_assumed)


def _outages(table: Table, starts_h: list[float], ends_h: list[float]) -> list[Outage]:
    refuse_totals(table, "host")
    hosts = table.columns["host"]
    outages = []
    for row, (host, start_h, end_h) in enumerate(zip(hosts, starts_h, ends_h, strict=True)):
        if not host:
            raise table.error(row, "host", "names no host.")
        if _HOST_LIST.fullmatch(host):
            raise table.error(row, "host", "names several hosts. Give each a row of its own.")
        if math.isnan(start_h) or start_h < 0:
            raise table.error(row, "start", "is not a time from 0 up.")
        if end_h < start_h:
            raise table.error(row, "end", "is before the start.")
        name = host.lower() if host.isascii() else host  # Host names ignore case.
        outages.append(Outage(name, start_h, math.inf if math.isnan(end_h) else end_h))
    return outages
