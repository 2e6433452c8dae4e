"""A fault log in any known format to outages, in hours from the start of the log."""

from collections.abc import Mapping

from fleetsim import text
from fleetsim.errors import InputError
from fleetsim.readers.documents import starts_as_json
from fleetsim.readers.fault_rows import join_rows
from fleetsim.readers.fault_table import read_fault_csv
from fleetsim.readers.fault_titles import Settings
from fleetsim.readers.fault_trace import read_fault_trace
from fleetsim.readers.outages import FaultLog
from fleetsim.readers.sacctmgr_events import ADJOINING_H, read_events
from fleetsim.readers.sacctmgr_table import find_event_header
from fleetsim.scenario.faults import DateOrder, TimeUnit

MOST_ROWS = 5_000_000


def read_fault_log(
    data: bytes,
    source: str,
    time_unit: TimeUnit | None = None,
    date_order: DateOrder | None = None,
    columns: Mapping[str, str] | None = None,
    section: str = "replay",
) -> FaultLog:
    """The content tells the format, so the file's name does not matter.

    `columns` maps host, start, end and cause to the file's titles. Messages name the settings of `section`.
    """
    settings = Settings(time_unit, date_order, columns or {}, section)
    content = text.decode(data, source)
    if not content or content.isspace():
        raise InputError(f"{source}: is empty.")
    if starts_as_json(content):
        _check_size(content.count('"event_type"'), "events", source)
        return join_rows(read_fault_trace(content, source, settings))
    _check_size(content.count("\n") - 1, "rows", source)
    if header := find_event_header(content):
        return join_rows(read_events(header, content, source, settings), ADJOINING_H)
    return join_rows(read_fault_csv(content, source, settings))


def _check_size(count: int, noun: str, source: str) -> None:
    if count > MOST_ROWS:
        raise InputError(
            f"{source}: has more than the limit of {MOST_ROWS:,} {noun}. Export a shorter period."
        )
